// Writes model files.
#pragma once

#include <span>
#include <string>

#include "runtime/base/atomic_file.h"
#include "runtime/checkpoint/tensor_source.h"

namespace sbcformer {

// A file is a header, then the F32 values of the tensors of `table` in its order. Labels must be
// UTF-8; without any, the last tensor gives the number of classes. All of these throw Error.
std::string safetensors_header(std::span<const TensorSpec> table,
                               std::span<const std::string> labels, std::string_view taught = {});
void write_values(AtomicFile& file, std::span<const float> values);

// Copies values from `source` a piece at a time.
void write_tensors(AtomicFile& file, std::span<const TensorSpec> tensors,
                   const TensorSource& source);

}  // namespace sbcformer
