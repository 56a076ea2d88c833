// What a Model holds, kept out of the public header.
#pragma once

#include "runtime/api/internals.h"
#include "runtime/api/targets.h"
#include "runtime/base/forks.h"
#include "runtime/tuning/saved_tuning.h"

namespace sbcformer {

struct Model::State {
  State(const TensorSource& tensors, std::string_view target_name, Precision chosen_precision,
        const std::filesystem::path& profile);
  ~State();

  Variant variant;
  std::vector<std::string> labels;
  bool has_own_labels;
  std::string remark;
  std::unique_ptr<const Taught> taught;
  Precision precision;
  Target target;
  SavedTuning saved;
  TunedTable kernels;
  Program program;
  std::unique_ptr<const Backend> backend;
  Birth birth;
};

}  // namespace sbcformer
