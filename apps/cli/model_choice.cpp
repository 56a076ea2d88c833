#include "apps/cli/model_choice.h"

#include <fmt/core.h>

#include <filesystem>
#include <nlohmann/json.hpp>
#include <set>

#include "apps/cli/escape.h"
#include "apps/cli/labels_file.h"

namespace sbcformer::cli {

FoundModel find_model(const Options& options) {
  return options.model.empty() ? find_default_model() : FoundModel{options.model};
}

namespace {

ChosenModel load(const Options& options) {
  if (!options.variant.empty()) {
    return {Model::from_formula(variant_named(options.variant), options.target, options.precision,
                                options.profile),
            "formula weights"};
  }
  const auto [file, source] = find_model(options);
  ChosenModel chosen{Model::load(file, options.target, options.precision, options.profile),
                     file.stem().string()};
  chosen.file = file;
  chosen.source = source;
  if (file.filename() == kStarterFile) {
    chosen.caveat =
        "This starter knows only 17 plant classes and is not an ImageNet model; "
        "--model FILE loads another.";
  }
  return chosen;
}

}  // namespace

ChosenModel choose_model(const Options& options) {
  ChosenModel chosen = load(options);
  static std::set<std::string> said;  // A command may load its file once for each precision.
  for (const std::string& line : {chosen.model->remark(), chosen.model->profile_warning()}) {
    if (!line.empty() && said.insert(line).second) print_message(line);
  }
  return chosen;
}

std::vector<std::string> choose_labels(const Model& model, const Options& options) {
  if (options.labels.empty()) return model.labels();
  return read_labels(options.labels, model.labels().size());
}

int requested_threads(const Options& options) {
  return options.threads_given ? options.threads : 0;
}

int context_threads(const Model& model, const Options& options) {
  return options.threads_given ? options.threads : model.default_threads();
}

std::string describe(const ChosenModel& chosen, const Options& options) {
  const Model& model = *chosen.model;
  const int threads = context_threads(model, options);
  return fmt::format("{} (SBCFormer-{}, {} classes) on {}, {}, {} thread{}{}",
                     for_terminal(chosen.name), model.variant().name, model.labels().size(),
                     model.target(), name_of(model.precision()), threads, threads == 1 ? "" : "s",
                     model.profile().empty() ? "" : ", tuned");
}

Json settings_report(const Model& model, const Options& options) {
  return {{"variant", model.variant().name},
          {"target", model.target()},
          {"precision", name_of(options.precision)},
          {"threads", context_threads(model, options)},
          {"profile", model.profile().empty() ? Json() : Json(model.profile())}};
}

}  // namespace sbcformer::cli
