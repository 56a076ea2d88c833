// sbcformer eval: accuracy and speed on a folder with one subfolder a class.
#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <optional>

#include "apps/cli/agreement.h"
#include "apps/cli/batch.h"
#include "apps/cli/class_folders.h"
#include "apps/cli/commands.h"
#include "apps/cli/eval/report.h"
#include "apps/cli/model_choice.h"
#include "apps/cli/output.h"
#include "apps/cli/output_guard.h"
#include "apps/cli/progress_bar.h"
#include "apps/cli/stopwatch.h"
#include "runtime/atomic_file.h"

namespace sbcformer::cli {
namespace {

// How many classes `classify` lists before this one: the lower index wins a tie.
std::ptrdiff_t classes_ahead(std::span<const float> logits, std::size_t index) {
  const float own = logits[index];
  return std::ranges::count_if(logits, [&](float logit) { return logit > own; }) +
         std::ranges::count(logits.first(index), own);
}

struct Tally {
  std::size_t images = 0;
  std::size_t top1 = 0;
  std::size_t top5 = 0;
  double decode_ms = 0;
  double network_ms = 0;

  void add(const Prediction& prediction, std::size_t true_class) {
    const std::ptrdiff_t ahead = classes_ahead(prediction.logits, true_class);
    ++images;
    if (ahead < 1) ++top1;
    if (ahead < 5) ++top5;
    decode_ms += prediction.decode_ms;
    network_ms += prediction.network_ms;
  }

  [[nodiscard]] Json per_image(auto total) const {
    return images > 0 ? Json(static_cast<double>(total) / static_cast<double>(images)) : Json();
  }
};

std::optional<Agreement> agreement_with_fp32(Options options) {
  if (options.precision == Precision::kFp32) return std::nullopt;
  options.precision = Precision::kFp32;
  options.target = "auto";  // Some targets are for int8 alone.
  return std::make_optional<Agreement>(choose_model(options).model, requested_threads(options));
}

Json measure(const std::shared_ptr<const Model>& model, const ClassFolders& folders,
             const Options& options, Confusion& confusion) {
  const bool reports = !options.report.empty();
  std::optional<Agreement> agreement = agreement_with_fp32(options);
  Tally tally;
  const auto count = [&](const Prediction& prediction) {
    if (!prediction.error.empty()) return;
    const std::size_t true_class = folders.class_of(prediction.path);
    tally.add(prediction, true_class);
    if (reports) confusion.add(prediction, true_class);
    if (agreement) agreement->add(prediction);
  };
  const Stopwatch stopwatch;
  const BatchCounts counts =
      predict_all(model, folders.paths(), requested_threads(options),
                  agreement || reports ? Keep::kCrop : Keep::kLogitsOnly, count);
  const double own_ms = stopwatch.milliseconds() - (agreement ? agreement->milliseconds() : 0);

  Json report{{"images", tally.images},
              {"top1", tally.per_image(tally.top1)},
              {"top5", tally.per_image(tally.top5)}};
  if (agreement) report["agreement"] = tally.per_image(agreement->catch_up());
  report.update({{"failed", counts.failed},
                 {"classes", folders.paths().size()},
                 {"matched_by", folders.matched_by_name() ? "name" : "order"},
                 {"images_per_second", static_cast<double>(tally.images) * 1000 / own_ms},
                 {"decode_ms", tally.per_image(tally.decode_ms)},
                 {"network_ms", tally.per_image(tally.network_ms)}});
  report.update(settings_report(*model, options));
  report["skipped"] = counts.skipped + folders.skipped();
  return report;
}

void print_as_text(const Json& report) {
  const auto number = [&](const char* key) { return report[key].get<double>(); };
  print_line(fmt::format("{} evaluated and {} failed in {} of the classes, matched by {}",
                         number("images"), number("failed"), number("classes"),
                         report["matched_by"].get<std::string>()));
  if (report["skipped"] > 0) print_line(fmt::format("{} skipped", number("skipped")));
  if (report["images"] == 0) return;
  const auto print_share = [&](const char* key, const char* title) {
    print_line(fmt::format("{:7.2f}%  {}  {} ({:.0f})", 100 * number(key), bar(number(key)), title,
                           number(key) * number("images")));
  };
  print_share("top1", "top-1");
  print_share("top5", "top-5");
  if (report.contains("agreement")) print_share("agreement", "same top-1 as fp32");
  print_line(fmt::format("{:.1f} images/s (decode {:.1f} ms, network {:.1f} ms)",
                         number("images_per_second"), number("decode_ms"), number("network_ms")));
}

void print_as_csv(const Json& report) {
  CsvTable().print_row(report);
}

}  // namespace

ExitStatus eval(const Options& options) {
  const ChosenModel chosen = choose_model(options);
  const std::vector<std::string> labels = choose_labels(*chosen.model, options);
  if (labels.size() == 1)
    throw Error("the model has a single logit, and eval needs two classes or more");
  const ClassFolders folders(options.folder, labels,
                             chosen.model->has_own_labels() || !options.labels.empty());
  check_output(options.report, OutputKind::kReport, {chosen.file, options.labels});
  std::optional<AtomicFile> page;
  if (!options.report.empty()) page.emplace(options.report);
  if (options.format == Format::kText) print_line(describe(chosen, options));
  if (!folders.matched_by_name()) {
    print_message("no subfolder is named after a label, so they are taken in sorted order");
  }
  Confusion confusion;
  const Json report = measure(chosen.model, folders, options, confusion);
  print_report(options.format, report, print_as_text, print_as_csv);
  if (page) {
    page->write(
        report_page({options.folder, describe(chosen, options), labels, report, confusion}));
    page->commit();
  }
  return report["failed"] == 0 ? ExitStatus::kSuccess : ExitStatus::kFailure;
}

}  // namespace sbcformer::cli
