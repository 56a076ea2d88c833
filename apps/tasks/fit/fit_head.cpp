#include "apps/tasks/fit/fit_head.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <future>
#include <nlohmann/json.hpp>

#include "apps/tasks/class_folders.h"
#include "apps/tasks/fit/advice.h"
#include "apps/tasks/fit/teaching.h"
#include "apps/tasks/fit/training_set.h"
#include "apps/tasks/output_guard.h"
#include "apps/tasks/save_model.h"
#include "apps/tasks/stopwatch.h"
#include "runtime/checkpoint/model_file.h"

namespace sbcformer::tasks {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMaxNewClasses = 20'000;  // The solver then takes about 1 GiB.

// Refuses all that can be seen without reading a photo.
std::vector<std::string> new_labels(const Subfolders& subfolders, Listener& listener) {
  const fs::path& root = subfolders.root;
  if (subfolders.names.size() > kMaxNewClasses) {
    throw Error("{}: {} classes are too many; the limit is {}", root.string(),
                subfolders.names.size(), kMaxNewClasses);
  }
  std::vector<std::string> labels = subfolders.as_labels();
  if (labels.size() == 1) {
    throw Error("{}: '{}' is the only class; there must be at least two subfolders, one a class",
                root.string(), labels[0]);
  }
  constexpr std::array kSplits{"test", "val", "valid", "validation"};
  if (std::ranges::count(labels, "train") > 0 &&
      std::ranges::find_first_of(labels, kSplits) != labels.end()) {
    listener.say(
        fmt::format("'train' is taken as a class; did you mean {}?", (root / "train").string()));
  }
  return labels;
}

BatchCounts embed(const ChosenModel& chosen, const ClassFolders& folders, const Subjects& subjects,
                  Listener& listener, const std::shared_future<void>& backbone_saved,
                  TrainingSet& set) {
  const auto add = [&](const Prediction& prediction) {
    // A disk that has failed need not wait for the other photos.
    if (backbone_saved.wait_for(std::chrono::seconds(0)) == std::future_status::ready) {
      backbone_saved.get();
    }
    if (prediction.error.empty()) set.add(prediction, folders.class_of(prediction.path));
  };
  const BatchCounts counts =
      predict_all(chosen, folders.paths(), Keep::kEmbedding, listener, add, &subjects);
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

}  // namespace

Json fit_head(const ChosenModel& chosen, const fs::path& folder, const fs::path& file,
              Listener& listener) {
  Subfolders subfolders(folder, listener);
  subfolders.keep_classes_to_learn(listener);
  const std::vector<std::string> labels = new_labels(subfolders, listener);
  const ClassFolders folders(subfolders, labels, /*named=*/true);
  const std::unique_ptr<TensorSource> backbone = open_model_file(chosen.file);
  check_output(file, OutputKind::kModel, {chosen.file});
  AtomicFile output(file);
  std::optional<Taught> taught;
  if (std::ssize(labels) <= Taught::kMostRows)
    taught = untaught(*chosen.model, *backbone, labels.size());
  ModelWriter writer(output, *backbone, labels, taught ? taught->text() : "");

  const Stopwatch stopwatch;
  // An SD card can take as long over the backbone as the processor does over the photos. A
  // draft that has a name, as on FAT and NFS, waits, since a kill would leave it behind.
  const std::shared_future<void> backbone_saved =
      std::async(output.draft_is_unnamed() ? std::launch::async : std::launch::deferred,
                 [&] { writer.write_backbone(); });
  TrainingSet set(labels.size(), listener);
  const BatchCounts counts =
      embed(chosen, folders, Subjects(folder), listener, backbone_saved, set);
  const double embedded_ms = stopwatch.milliseconds();
  const auto [examples, scenes] = set.split(chosen.threads_for_all());
  const LearntHead head = learn_head(examples, labels.size(), chosen.threads_for_all());
  if (taught) teach(*taught, examples);
  const double learnt_ms = stopwatch.milliseconds();
  backbone_saved.get();
  listener.about_to_commit();
  writer.commit_with_head(head.weight, head.bias, taught ? taught->text() : "");
  const double written_ms = stopwatch.milliseconds();

  Json report = scores_report(examples, head.held_out_guesses, labels);
  report.update({{"classes", labels.size()},
                 {"duplicates", set.duplicates()},
                 {"failed", counts.failed},
                 {"skipped", counts.skipped + subfolders.skipped},
                 {"scenes", scenes},
                 {"output", file.string()},
                 {"embed_ms", embedded_ms},
                 {"learn_ms", learnt_ms - embedded_ms},
                 {"write_ms", written_ms - learnt_ms}});
  report.update(settings_report(chosen));
  report["advice"] = advice_for(report, chosen);
  return report;
}

}  // namespace sbcformer::tasks
