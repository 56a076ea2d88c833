// Writes model files.
#pragma once

#include <span>
#include <string>

#include "runtime/atomic_file.h"
#include "runtime/model/tensor_source.h"

namespace sbcformer {

// Copies the tensors of `table` from `source` as F32, a piece at a time, and commits the file.
// Labels must be UTF-8, and there may be none. Throws Error.
void write_safetensors(AtomicFile& file, std::span<const TensorSpec> table,
                       const TensorSource& source, std::span<const std::string> labels);

}  // namespace sbcformer
