#include "runtime/model/model_file.h"

#include "runtime/model/safetensors.h"

namespace sbcformer {

std::unique_ptr<TensorSource> open_model_file(const std::filesystem::path& file) {
  return open_safetensors(file);
}

}  // namespace sbcformer
