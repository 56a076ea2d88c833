// Opens a model file of any format that we read.
#pragma once

#include <filesystem>
#include <memory>

#include "runtime/model/tensor_source.h"

namespace sbcformer {

// Throws Error.
std::unique_ptr<TensorSource> open_model_file(const std::filesystem::path& file);

}  // namespace sbcformer
