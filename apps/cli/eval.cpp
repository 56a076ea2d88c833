// sbcformer eval: accuracy and speed on a folder with one subfolder a class.
#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "apps/cli/model_choice.h"
#include "apps/cli/output.h"
#include "apps/cli/terminal.h"
#include "apps/tasks/eval/evaluation.h"

namespace sbcformer::cli {
namespace {

void print_as_text(const Json& report) {
  const auto number = [&](const char* key) { return report[key].get<double>(); };
  print_line(fmt::format("{} evaluated and {} failed in {} of the classes, matched by {}",
                         number("images"), number("failed"), number("classes"),
                         report["matched_by"].get<std::string>()));
  if (report["skipped"] > 0) print_line(fmt::format("{} skipped", number("skipped")));
  if (report["images"] == 0) return;
  const auto print_share = [&](const char* key, const char* title, const char* of = "images") {
    print_line(fmt::format("{:7.2f}%  {}  {} ({:.0f})", 100 * number(key), bar(number(key)), title,
                           number(key) * number(of)));
  };
  print_share("top1", "top-1");
  print_share("top5", "top-5");
  if (report.contains("agreement")) print_share("agreement", "same top-1 as fp32");
  if (report["unknown_images"] > 0) {
    print_share("kept", "kept as known");
    print_share("set_aside", "of unknown/ set aside", "unknown_images");
  }
  print_line(fmt::format("{:.1f} images/s (decode {:.1f} ms, network {:.1f} ms)",
                         number("images_per_second"), number("decode_ms"), number("network_ms")));
}

void print_as_csv(const Json& report) {
  CsvTable().print_row(report);
}

}  // namespace

ExitStatus eval(const Options& options) {
  const ChosenModel chosen = choose_model_for_photos(options);
  Terminal terminal(heading_for(chosen, options));
  Evaluation evaluation(chosen, options.folder, options.report, terminal);
  const Json report = evaluation.measure();
  print_report(options.format, report, print_as_text, print_as_csv);
  evaluation.write_page(report);
  return report["failed"] == 0 ? ExitStatus::kSuccess : ExitStatus::kFailure;
}

}  // namespace sbcformer::cli
