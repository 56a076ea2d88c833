// sbcformer fit: a new head for a model, learnt from a folder with one subfolder a class.
#include <fmt/core.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "apps/cli/model_choice.h"
#include "apps/cli/output.h"
#include "apps/cli/terminal.h"
#include "apps/tasks/escape.h"
#include "apps/tasks/fit/fit_head.h"

namespace sbcformer::cli {
namespace {

void print_score(const Json& score, std::string_view name) {
  const auto percent = [&](const char* key) { return 100 * score[key].get<double>(); };
  std::string accuracy = "unknown";
  if (score["held_out"] > 0) {
    accuracy = fmt::format("{:.1f}%{:>12}", percent("top1"),
                           fmt::format("{:.0f} to {:.0f}%", std::floor(percent("top1_low") + 1e-9),
                                       std::ceil(percent("top1_high") - 1e-9)));
  }
  print_line(fmt::format("{:>7}{:>10}{:>7}{:>22}  {}", score["images"].dump(),
                         score["held_out"].dump(), score["right"].dump(), accuracy, name));
}

void print_as_text(const Json& report) {
  print_line(" Photos  Held out  Right  Accuracy      Likely  Class");
  for (const Json& score : report["by_class"]) {
    print_score(score, for_terminal(score["label"].get<std::string>()));
  }
  print_score(report, "(all classes)");
  if (report["duplicates"] > 0 || report["failed"] > 0) {
    print_line(fmt::format("Left out: {} duplicated and {} unreadable", report["duplicates"].dump(),
                           report["failed"].dump()));
  }
  if (report["skipped"] > 0) print_line(fmt::format("Skipped: {}", report["skipped"].dump()));
  if (report["scenes"] < report["images"]) {
    print_line(fmt::format(
        "Near copies and frames of one scene were held out together: there are {} scenes",
        report["scenes"].dump()));
  }
  print_line(fmt::format("Learnt from all {} photos, and wrote {}", report["images"].dump(),
                         for_terminal(report["output"].get<std::string>())));
  if (!report["advice"].empty()) print_line("To do better:");
  for (const Json& step : report["advice"])
    print_line("  " + for_terminal(step.get<std::string>()));
}

void print_as_csv(const Json& report) {
  CsvTable table;
  for (const Json& score : report["by_class"]) table.print_row(score);
  Json all = report["by_class"][0];  // The last row has the totals, and no label.
  for (const auto& item : all.items()) item.value() = report.value(item.key(), Json());
  table.print_row(all);
}

}  // namespace

ExitStatus fit(const Options& options) {
  const ChosenModel chosen = choose_model_for_photos(options);
  Terminal terminal(heading_for(chosen, options));
  const Json report = fit_head(chosen, options.folder, options.output, terminal);
  print_report(options.format, report, print_as_text, print_as_csv);
  return report["failed"] == 0 ? ExitStatus::kSuccess : ExitStatus::kFailure;
}

}  // namespace sbcformer::cli
