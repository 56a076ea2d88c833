// Which model is taken when none is named.
#pragma once

#include <filesystem>
#include <string_view>

namespace sbcformer {

inline constexpr std::string_view kStarterFile = "general-xs.safetensors";

// In order of precedence.
enum class ModelSource { kOption, kVariable, kUser, kStarter };

struct FoundModel {
  std::filesystem::path file;
  ModelSource source = ModelSource::kOption;
};

// What to tell whoever will rely on the answers. Empty unless they have named no model.
constexpr std::string_view caveat_of(ModelSource source) {
  if (source != ModelSource::kStarter) return "";
  return "using the starter, general-xs, which is small and often wrong; for the authors' far "
         "better model, see general-xs.md or run './run imagenet'";
}

// What default_model_file() gives, and why.
FoundModel find_default_model();
// Where `convert --default` puts a model. Empty without a home folder.
std::filesystem::path user_default_file();

}  // namespace sbcformer
