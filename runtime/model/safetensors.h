// Model files in the safetensors format.
#pragma once

#include <filesystem>
#include <memory>

#include "runtime/model/tensor_source.h"

namespace sbcformer {

// Reads and checks the header, and keeps the file open. F32, F16 and BF16 tensors can be read;
// others may be present. Throws an Error that gives the cause, without the file's name.
std::unique_ptr<TensorSource> open_safetensors(const std::filesystem::path& file);

}  // namespace sbcformer
