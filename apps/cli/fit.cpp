// sbcformer fit: a new head for a model, learnt from a folder with one subfolder a class.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <future>
#include <nlohmann/json.hpp>
#include <set>

#include "apps/cli/batch.h"
#include "apps/cli/class_folders.h"
#include "apps/cli/commands.h"
#include "apps/cli/escape.h"
#include "apps/cli/fit/training_set.h"
#include "apps/cli/inputs.h"
#include "apps/cli/model_choice.h"
#include "apps/cli/output.h"
#include "apps/cli/output_guard.h"
#include "apps/cli/stopwatch.h"
#include "runtime/error.h"
#include "runtime/model/model_file.h"
#include "runtime/save_model.h"

namespace sbcformer::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMaxNewClasses = 20'000;  // The solver then takes about 1 GiB.

// Refuses all that can be seen without reading a photo.
std::vector<std::string> new_labels(const fs::path& root) {
  const std::vector<std::string> names = class_names(root);
  std::vector<std::string> labels;
  for (std::set<std::string> seen; const std::string& name : names) {
    if (seen.insert(composed(name)).second) labels.push_back(composed(name));
  }
  if (labels.size() == 1) {
    throw Error("{}: '{}' is the only class; there must be at least two subfolders, one a class",
                root.string(), labels[0]);
  }
  if (labels.size() > kMaxNewClasses) {
    throw Error("{}: {} classes are too many; the limit is {}", root.string(), labels.size(),
                kMaxNewClasses);
  }
  for (const std::string& name : names) {
    const std::string folder = (root / name).string();
    if (!is_utf8(name)) throw Error("{}: a class's name must be UTF-8; rename the folder", folder);
    Inputs inputs({&folder, 1});
    Input first{.skipped = true};
    while (first.skipped) first = inputs.next().value_or(Input{});
    if (first.path == folder) throw Error("{}: {}; each class needs photos", folder, first.error);
  }
  constexpr std::array kSplits{"test", "val", "valid", "validation"};
  if (std::ranges::count(labels, "train") > 0 &&
      std::ranges::find_first_of(labels, kSplits) != labels.end()) {
    print_message(
        fmt::format("'train' is taken as a class; did you mean {}?", (root / "train").string()));
  }
  return labels;
}

BatchCounts embed(const std::shared_ptr<const Model>& model, const ClassFolders& folders,
                  int threads, const std::shared_future<void>& backbone_saved, TrainingSet& set) {
  const auto add = [&](const Prediction& prediction) {
    // A disk that has failed need not wait for the other photos.
    if (backbone_saved.wait_for(std::chrono::seconds(0)) == std::future_status::ready) {
      backbone_saved.get();
    }
    if (prediction.error.empty()) set.add(prediction, folders.class_of(prediction.path));
  };
  const BatchCounts counts = predict_all(model, folders.paths(), threads, Keep::kEmbedding, add);
  for (const std::string& folder : folders.paths()) {
    if (set.images(folders.class_of(folder)) == 0) {
      throw Error("{}: none of this class's photos could be read", folder);
    }
  }
  return counts;
}

struct Score {
  std::size_t images = 0;
  std::size_t held_out = 0;
  std::size_t right = 0;
  std::size_t scene_sizes = 0;  // Summed over the photos that are held out.

  // With Wilson's 95% interval, which stays honest for a handful of photos. The photos of a scene
  // are right or wrong together, so they count as Kish's effective number of trials.
  [[nodiscard]] Json report() const {
    constexpr double kZ = 1.96;
    const auto photos = static_cast<double>(held_out);
    const double trials = photos * photos / static_cast<double>(scene_sizes);
    const double share = static_cast<double>(right) / photos;
    const double middle = share * trials + kZ * kZ / 2;
    const double reach = kZ * std::sqrt(share * (1 - share) * trials + kZ * kZ / 4);
    const auto known = [&](double value) {
      return held_out > 0 ? Json(std::clamp(value, 0.0, 1.0)) : Json();
    };
    return {{"images", images},
            {"held_out", held_out},
            {"right", right},
            {"top1", known(share)},
            {"top1_low", known((middle - reach) / (trials + kZ * kZ))},
            {"top1_high", known((middle + reach) / (trials + kZ * kZ))}};
  }
};

Json scores_report(std::span<const Example> examples, std::span<const std::size_t> guesses,
                   std::span<const std::string> labels) {
  Score all;
  std::vector<Score> by_class(labels.size());
  for (const Example& example : examples) {
    const bool is_right = example.held_out && guesses[all.held_out] == example.label;
    for (Score* score : {&all, &by_class[example.label]}) {
      ++score->images;
      if (example.held_out) ++score->held_out;
      if (example.held_out) score->scene_sizes += example.scene_size;
      if (is_right) ++score->right;
    }
  }
  Json report = all.report();
  for (std::size_t i = 0; i < labels.size(); ++i) {
    report["by_class"].emplace_back(Json{{"label", labels[i]}}).update(by_class[i].report());
  }
  return report;
}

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
  const std::vector<std::string> labels = new_labels(options.folder);
  const ClassFolders folders(options.folder, labels, /*named=*/true);
  const ChosenModel chosen = choose_model(options);
  const std::unique_ptr<TensorSource> backbone = open_model_file(chosen.file);
  check_output(options.output, OutputKind::kModel, {chosen.file});
  AtomicFile output(options.output);
  ModelWriter writer(output, *backbone, labels);
  if (options.format == Format::kText) print_line(describe(chosen, options));

  const Stopwatch stopwatch;
  // An SD card can take as long over the backbone as the processor does over the photos.
  const std::shared_future<void> backbone_saved =
      std::async(output.draft_is_unnamed() ? std::launch::async : std::launch::deferred,
                 [&] { writer.write_backbone(); });
  TrainingSet set(labels.size());
  const BatchCounts counts =
      embed(chosen.model, folders, requested_threads(options), backbone_saved, set);
  const double embedded_ms = stopwatch.milliseconds();
  const auto [examples, scenes] = set.split(options.threads);
  const LearntHead head = learn_head(examples, labels.size(), options.threads);
  const double learnt_ms = stopwatch.milliseconds();
  backbone_saved.get();
  writer.commit_with_head(head.weight, head.bias);
  const double written_ms = stopwatch.milliseconds();

  Json report = scores_report(examples, head.held_out_guesses, labels);
  report.update({{"classes", labels.size()},
                 {"duplicates", set.duplicates()},
                 {"failed", counts.failed},
                 {"skipped", counts.skipped + folders.skipped()},
                 {"scenes", scenes},
                 {"output", options.output},
                 {"embed_ms", embedded_ms},
                 {"learn_ms", learnt_ms - embedded_ms},
                 {"write_ms", written_ms - learnt_ms}});
  report.update(settings_report(*chosen.model, options));
  print_report(options.format, report, print_as_text, print_as_csv);
  return counts.failed == 0 ? ExitStatus::kSuccess : ExitStatus::kFailure;
}

}  // namespace sbcformer::cli
