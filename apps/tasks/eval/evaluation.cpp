#include "apps/tasks/eval/evaluation.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "apps/tasks/eval/agreement.h"
#include "apps/tasks/eval/report.h"
#include "apps/tasks/label_folders.h"
#include "apps/tasks/output_guard.h"
#include "apps/tasks/stopwatch.h"

namespace sbcformer::tasks {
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
  std::size_t kept = 0;
  double decode_ms = 0;
  double network_ms = 0;

  void add(const Prediction& prediction, std::size_t true_class) {
    const std::ptrdiff_t ahead = classes_ahead(prediction.logits, true_class);
    ++images;
    if (ahead < 1) ++top1;
    if (ahead < 5) ++top5;
    if (!prediction.unknown) ++kept;
    decode_ms += prediction.decode_ms;
    network_ms += prediction.network_ms;
  }

  [[nodiscard]] Json per_image(auto total) const {
    return images > 0 ? Json(static_cast<double>(total) / static_cast<double>(images)) : Json();
  }
};

const ChosenModel& with_classes(const ChosenModel& chosen) {
  if (chosen.labels().size() == 1)
    throw Error("the model has a single logit, and eval needs two classes or more");
  return chosen;  // NOLINT(bugprone-return-const-ref-from-parameter): it only passes through.
}

bool has_names(const ChosenModel& chosen) {
  return Internals::has_own_labels(*chosen.model) || !chosen.renamed.empty();
}

// The subfolder "unknown", unless it can be one of the classes.
std::optional<std::string> take_strangers(Subfolders& subfolders, const ChosenModel& chosen) {
  const bool goes_by_order =
      !has_names(chosen) && subfolders.names.size() == chosen.labels().size();
  if (goes_by_order || subfolders.names.size() == 1 ||
      std::ranges::count(chosen.labels(), kUnknownLabel, loosely) > 0) {
    return std::nullopt;
  }
  return subfolders.take_unknown();
}

std::optional<Agreement> agreement_with_fp32(const ChosenModel& chosen, Listener& listener) {
  if (chosen.model->precision() == Precision::kFp32) return std::nullopt;
  // Some targets are for int8 alone.
  const auto model = Model::load(chosen.file, "auto", Precision::kFp32, chosen.profile);
  const std::string& warning = model->profile_warning();
  if (!warning.empty() && warning != chosen.model->profile_warning()) listener.say(warning);
  return std::make_optional<Agreement>(model, chosen.threads);
}

}  // namespace

Evaluation::Evaluation(const ChosenModel& chosen, const std::filesystem::path& folder,
                       const std::filesystem::path& page, Listener& listener)
    : chosen_(with_classes(chosen)),
      listener_(listener),
      subfolders_(folder, listener),
      strangers_(take_strangers(subfolders_, chosen)),
      folders_(subfolders_, chosen.labels(), has_names(chosen)) {
  check_output(page, OutputKind::kReport, {chosen.file, chosen.labels_file});
  if (!page.empty()) page_.emplace(page);
  if (!folders_.matched_by_name()) {
    listener.say("no subfolder is named after a label, so they are taken in sorted order");
  }
}

Json Evaluation::measure() {
  std::optional<Agreement> agreement = agreement_with_fp32(chosen_, listener_);
  Tally tally;
  Tally strangers;
  std::vector<std::string> paths = folders_.paths();
  if (strangers_) paths.push_back(*strangers_);
  const auto count = [&](const Prediction& prediction) {
    if (!prediction.error.empty()) return;
    if (strangers_ && prediction.path.starts_with(*strangers_ + '/'))
      return strangers.add(prediction, 0);
    const std::size_t true_class = folders_.class_of(prediction.path);
    tally.add(prediction, true_class);
    if (page_) confusion_.add(prediction, true_class);
    if (agreement) agreement->add(prediction);
  };
  const Subjects subjects(subfolders_.root);
  const Stopwatch stopwatch;
  const BatchCounts counts =
      predict_all(chosen_, paths, agreement || page_ ? Keep::kCrop : Keep::kLogitsOnly, listener_,
                  count, &subjects);
  const double own_ms = stopwatch.milliseconds() - (agreement ? agreement->milliseconds() : 0);

  Json report{{"images", tally.images},
              {"top1", tally.per_image(tally.top1)},
              {"top5", tally.per_image(tally.top5)}};
  if (agreement) report["agreement"] = tally.per_image(agreement->catch_up());
  report.update({{"failed", counts.failed},
                 {"classes", folders_.paths().size()},
                 {"matched_by", folders_.matched_by_name() ? "name" : "order"},
                 {"images_per_second", static_cast<double>(counts.done) * 1000 / own_ms},
                 {"decode_ms", tally.per_image(tally.decode_ms)},
                 {"network_ms", tally.per_image(tally.network_ms)}});
  report.update(settings_report(chosen_));
  report["skipped"] = counts.skipped + subfolders_.skipped;
  report.update({{"kept", tally.per_image(tally.kept)},
                 {"unknown_images", strangers.images},
                 {"set_aside", strangers.per_image(strangers.images - strangers.kept)}});
  return report;
}

void Evaluation::write_page(const Json& report) {
  if (!page_) return;
  page_->write(report_page(
      {subfolders_.root.string(), describe(chosen_), chosen_.labels(), report, confusion_}));
  listener_.about_to_commit();
  page_->commit();
}

}  // namespace sbcformer::tasks
