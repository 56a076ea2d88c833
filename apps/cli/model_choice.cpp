#include "apps/cli/model_choice.h"

#include <fmt/core.h>

#include <cstdlib>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "apps/cli/escape.h"
#include "apps/cli/labels_file.h"
#include "runtime/error.h"

namespace sbcformer::cli {

namespace fs = std::filesystem;

fs::path model_file(const Options& options) {
  if (!options.model.empty()) return options.model;
  const char* variable = std::getenv("SBCFORMER_MODEL");
  if (variable != nullptr && *variable != '\0') return variable;

  fs::path starter = fs::read_symlink("/proc/self/exe").replace_filename(SBCFORMER_STARTER);
  if (!fs::exists(starter)) {
    throw Error("no model: pass --model FILE, set SBCFORMER_MODEL, or copy the starter to {}",
                starter.string());
  }
  return starter;
}

namespace {

ChosenModel load(const Options& options) {
  if (!options.variant.empty()) {
    return {Model::from_formula(variant_named(options.variant), options.target, options.precision,
                                options.profile),
            "formula weights"};
  }
  const fs::path file = model_file(options);
  ChosenModel chosen{Model::load(file, options.target, options.precision, options.profile),
                     file.stem().string()};
  if (file.filename() == SBCFORMER_STARTER) {
    chosen.caveat =
        "This starter knows only 17 plant classes and is not an ImageNet model; "
        "--model FILE loads another.";
  }
  return chosen;
}

}  // namespace

ChosenModel choose_model(const Options& options) {
  ChosenModel chosen = load(options);
  if (!chosen.model->profile_warning().empty()) print_message(chosen.model->profile_warning());
  return chosen;
}

std::vector<std::string> choose_labels(const Model& model, const Options& options) {
  if (options.labels.empty()) return model.labels();
  return read_labels(options.labels, model.labels().size());
}

std::string describe(const ChosenModel& chosen, const Options& options) {
  const Model& model = *chosen.model;
  return fmt::format("{} (SBCFormer-{}, {} classes) on {}, {}, {} thread{}",
                     for_terminal(chosen.name), model.variant().name, model.labels().size(),
                     model.target(), name_of(model.precision()), options.threads,
                     options.threads == 1 ? "" : "s");
}

Json settings_report(const Model& model, const Options& options) {
  return {{"variant", model.variant().name},
          {"target", model.target()},
          {"precision", name_of(options.precision)},
          {"threads", options.threads}};
}

}  // namespace sbcformer::cli
