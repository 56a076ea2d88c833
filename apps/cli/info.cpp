// sbcformer info: describes this build, this machine and the model.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "apps/cli/commands.h"
#include "apps/cli/model_choice.h"
#include "apps/cli/output.h"
#include "apps/tasks/escape.h"
#include "runtime/api/targets.h"
#include "runtime/base/error.h"
#include "runtime/cpu/cores.h"

namespace sbcformer::cli {
namespace {

constexpr std::size_t kLabelsShown = 20;

// Its name in JSON, and the reason in words.
std::pair<const char*, const char*> explain(ModelSource source) {
  switch (source) {
    case ModelSource::kOption:
      return {"option", "--model names it"};
    case ModelSource::kVariable:
      return {"variable", "SBCFORMER_MODEL names it"};
    case ModelSource::kUser:
      return {"user", "'convert --default' installed it; delete it to go back to the starter"};
    case ModelSource::kStarter:
      break;
  }
  return {"starter", "no other is named, and 'convert --default' has installed none"};
}

// The rest of the report matters most when the model does not load.
Json model_report(const Options& options) try {
  const ChosenModel chosen = choose_model(options);
  const Model& model = *chosen.model;
  const auto [source, reason] = explain(chosen.source);
  Json report{{"name", chosen.name()},
              {"variant", model.variant_name()},
              {"classes", model.labels().size()},
              {"target", model.target()},
              {"profile", model.profile().empty() ? Json() : Json(model.profile())},
              {"threads", model.default_threads()},
              {"multiply_adds", Internals::multiply_adds(model)},
              {"packed_bytes", Internals::packed_bytes(model)},
              {"labels", model.labels()},
              {"file", chosen.file.string()},
              {"source", source},
              {"reason", reason}};
  if (const auto caveat = caveat_of(chosen.source); !caveat.empty()) report["caveat"] = caveat;
  return report;
} catch (const Error& error) {
  return {{"error", error.what()}};
}

Json target_reports(Precision precision) {
  Json reports = Json::array();
  for (const TargetStatus& target : targets(precision)) {
    reports.push_back({{"name", target.name},
                       {"gpu", target.is_gpu},
                       {"usable", target.usable},
                       {"detail", target.detail}});
  }
  return reports;
}

std::string text_of(const Json& string) {
  return for_terminal(string.get<std::string>());
}

void print_model_as_text(const Json& model) {
  print_line(fmt::format("\nModel {}: SBCFormer-{}, {} classes", text_of(model["name"]),
                         text_of(model["variant"]), model["classes"].get<int>()));
  print_line(fmt::format("  From {}, since {}", text_of(model["file"]), text_of(model["reason"])));
  if (model.contains("caveat")) print_line("  " + text_of(model["caveat"]));
  print_line(fmt::format("  {:.0f} M multiply-adds an image, {:.1f} MiB packed for {}",
                         model["multiply_adds"].get<double>() / 1e6,
                         model["packed_bytes"].get<double>() / (1 << 20),
                         text_of(model["target"])));
  print_line(model["profile"].is_null()
                 ? "  Not tuned for this machine; 'sbcformer tune' does that"
                 : fmt::format("  Tuned by {}, with threads={}", text_of(model["profile"]),
                               model["threads"].get<int>()));
  std::vector<std::string> labels = model["labels"];
  if (labels.size() > kLabelsShown) {
    labels[kLabelsShown] = fmt::format("and {} more", labels.size() - kLabelsShown);
    labels.resize(kLabelsShown + 1);
  }
  print_line(for_terminal(fmt::format("  Labels: {}", fmt::join(labels, ", "))));
}

void print_as_text(const Json& report) {
  print_line(fmt::format("sbcformer {}\nDefault target: {}\nDefault threads: {}\n\nTargets",
                         text_of(report["version"]), text_of(report["default_target"]),
                         report["default_threads"].get<int>()));
  for (const Json& target : report["targets"]) {
    const std::string detail = text_of(target["detail"]);
    print_line(fmt::format("  {:8}{}{}{}", text_of(target["name"]),
                           target["usable"].get<bool>() ? "usable" : "not usable",
                           detail.empty() ? "" : ": ", detail));
  }
  if (!report["model"].contains("error")) print_model_as_text(report["model"]);
}

// A row for each value, under its JSON pointer.
void print_as_csv(const Json& report) {
  CsvTable table;
  const Json values = report.flatten();
  for (const auto& item : values.items()) {
    table.print_row({{"key", item.key()}, {"value", item.value()}});
  }
}

}  // namespace

ExitStatus info(const Options& options) {
  const Json report{{"version", SBCFORMER_VERSION},
                    {"default_target", best_cpu_target(options.precision)},
                    {"default_threads", available_cores()},
                    {"targets", target_reports(options.precision)},
                    {"model", model_report(options)}};
  print_report(options.format, report, print_as_text, print_as_csv);
  if (!report["model"].contains("error")) return ExitStatus::kSuccess;
  print_message(report["model"]["error"].get<std::string>());
  return ExitStatus::kFailure;
}

}  // namespace sbcformer::cli
