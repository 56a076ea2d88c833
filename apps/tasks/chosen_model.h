// A loaded model with the settings that a job runs it under, and how to introduce it.
#pragma once

#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "runtime/api/default_model.h"
#include "runtime/api/internals.h"

namespace sbcformer::tasks {

using Json = nlohmann::ordered_json;

struct ChosenModel {
  std::shared_ptr<const Model> model;
  std::filesystem::path file;     // Empty for formula weights.
  std::filesystem::path profile;  // As Model::load takes it.
  // Zero means all cores, of which one image takes no more than the model's default_threads().
  int threads = 0;
  std::vector<std::string> renamed;   // The user's names for its classes, if any.
  std::filesystem::path labels_file;  // Where those came from, if from a file.
  ModelSource source = ModelSource::kOption;

  [[nodiscard]] std::string name() const {
    return file.empty() ? "formula weights" : file.stem().string();
  }
  [[nodiscard]] const std::vector<std::string>& labels() const {
    return renamed.empty() ? model->labels() : renamed;
  }
  [[nodiscard]] int threads_for_one() const {
    return threads > 0 ? threads : model->default_threads();
  }
  [[nodiscard]] int threads_for_all() const;
};

// Such as "plants-xs (SBCFormer-XS, 17 classes) on avx2, fp32, 4 threads".
std::string describe(const ChosenModel& chosen);

// On one line, in ASCII. What is not UTF-8 becomes the replacement character.
std::string json_text(const Json& value);

// The keys that every report has: what ran, where and how.
Json settings_report(const ChosenModel& chosen);

}  // namespace sbcformer::tasks
