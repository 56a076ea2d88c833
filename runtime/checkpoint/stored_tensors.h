// Where a model file of any format keeps its tensors, and the reading of their values.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "runtime/base/read_only_file.h"
#include "runtime/checkpoint/tensor_source.h"

namespace sbcformer {

struct StoredTensor {
  std::string dtype;  // As safetensors spells it.
  Shape shape;
  std::uint64_t elements = 0;
  // From its first value to its last: in `inflated` if there is one, else in the file.
  std::uint64_t offset = 0;
  std::uint64_t bytes = 0;
  std::shared_ptr<const std::string> inflated;
  Shape strides;  // In elements. None for row-major order.
  // Why it cannot be read, which is no error unless the network needs it.
  std::string problem;
};

struct ModelContents {
  std::unordered_map<std::string, StoredTensor> tensors;
  std::vector<std::string> labels;
  std::string remark;
  std::string taught;
};

// Zero for a type that cannot be read.
std::uint64_t element_bytes_of(std::string_view dtype);

std::unique_ptr<TensorSource> read_from(ReadOnlyFile file, ModelContents contents);

}  // namespace sbcformer
