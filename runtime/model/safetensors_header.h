// The JSON table of contents at the start of a safetensors file.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "runtime/model/tensor_source.h"

namespace sbcformer {

// They bound the memory that a damaged file can cost. L's header is 0.1 MiB and three levels deep.
inline constexpr std::uint64_t kMaxHeaderBytes = 8 << 20;
inline constexpr int kMaxHeaderNesting = 8;

// It rises only when an earlier reader would give wrong answers. Files need not carry it.
inline constexpr const char* kFormatKey = "sbcformer_format";
inline constexpr int kFormatVersion = 1;

struct StoredTensor {
  std::string dtype;
  Shape shape;
  std::uint64_t elements = 0;
  std::uint64_t offset = 0;  // From the end of the header.
  std::uint64_t bytes = 0;
};

struct SafetensorsHeader {
  std::unordered_map<std::string, StoredTensor> tensors;
  std::vector<std::string> labels;
};

// Every tensor of the result lies within the `data_bytes` that follow the header. Throws Error.
SafetensorsHeader parse_safetensors_header(std::string_view text, std::uint64_t data_bytes);

}  // namespace sbcformer
