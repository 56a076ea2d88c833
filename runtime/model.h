// Model, with what only the project's own tools need of it.
#pragma once

#include <string_view>

#include "runtime/include/sbcformer/sbcformer.hpp"
#include "runtime/model/tensor_source.h"
#include "runtime/model/variant.h"
#include "runtime/precision.h"

namespace sbcformer {

inline constexpr std::string_view kStarterFile = "plants-xs.safetensors";

// In order of precedence.
enum class ModelSource { kOption, kVariable, kUser, kStarter };

struct FoundModel {
  std::filesystem::path file;
  ModelSource source = ModelSource::kOption;
};

// What default_model_file() gives, and why.
FoundModel find_default_model();
// Where `convert --default` puts a model. Empty without a home folder.
std::filesystem::path user_default_file();

}  // namespace sbcformer
