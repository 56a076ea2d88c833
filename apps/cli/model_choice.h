// Which model the options ask for, and how to introduce it.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "apps/cli/commands.h"
#include "apps/cli/output.h"
#include "runtime/model.h"

namespace sbcformer::cli {

struct ChosenModel {
  std::shared_ptr<const Model> model;
  std::string name;
  std::string caveat;  // Keeps the starter from being taken for an ImageNet model; else empty.
  std::filesystem::path file;  // Empty for formula weights.
  ModelSource source = ModelSource::kOption;
};

FoundModel find_model(const Options& options);

ChosenModel choose_model(const Options& options);

// Those of --labels, else the model's own.
std::vector<std::string> choose_labels(const Model& model, const Options& options);

// That of --threads, else zero, which a Context and predict_all take for their default.
int requested_threads(const Options& options);
// How many threads then work on one image.
int context_threads(const Model& model, const Options& options);

// Such as "plants-xs (SBCFormer-XS, 17 classes) on avx2, fp32, 4 threads".
std::string describe(const ChosenModel& chosen, const Options& options);

// The keys that begin a report: what ran, where and how.
Json settings_report(const Model& model, const Options& options);

}  // namespace sbcformer::cli
