#include "apps/tasks/exported.h"

#include <deque>
#include <nlohmann/json.hpp>

#include "apps/tasks/eval/evaluation.h"
#include "apps/tasks/fit/fit_head.h"
#include "apps/tasks/fit/scenes.h"
#include "apps/tasks/inputs.h"
#include "apps/tasks/sort/sort_folder.h"
#include "apps/tasks/watch/watch.h"
#include "runtime/cpu/cores.h"

namespace sbcformer::tasks::exported {
namespace {

ChosenModel chosen_by(const Settings& settings) {
  const std::shared_ptr<const Model> borrowed(std::shared_ptr<void>(), settings.model);
  return {borrowed, settings.file, settings.profile, settings.threads, settings.renamed};
}

}  // namespace

std::pair<std::filesystem::path, std::string_view> default_model() {
  const FoundModel found = find_default_model();
  return {found.file, caveat_of(found.source)};
}

std::vector<Answer> classify(const Settings& settings, const std::string& path, std::size_t top,
                             Listener& listener) {
  std::vector<Answer> answers;
  const auto keep = [&](const Prediction& prediction) {
    Answer& answer = answers.emplace_back(Answer{prediction.path, prediction.error});
    if (answer.error.empty()) answer.top = top_classes(prediction.logits, top);
    answer.unknown = prediction.unknown;
  };
  predict_all(chosen_by(settings), {&path, 1}, Keep::kLogitsOnly, listener, keep);
  return answers;
}

std::string fit(const Settings& settings, const std::filesystem::path& folder,
                const std::filesystem::path& output, Listener& listener) {
  return json_text(fit_head(chosen_by(settings), folder, output, listener));
}

std::string evaluate(const Settings& settings, const std::filesystem::path& folder,
                     const std::filesystem::path& page, Listener& listener) {
  const ChosenModel chosen = chosen_by(settings);
  Evaluation evaluation(chosen, folder, page, listener);
  const Json report = evaluation.measure();
  evaluation.write_page(report);
  return json_text(report);
}

std::vector<Row> sort(const Settings& settings, const SortOptions& options, Listener& listener) {
  std::vector<Row> rows;
  sort_folder(chosen_by(settings), options, listener, [&](const Json& row) {
    const Json& destination = row["destination"];
    rows.push_back({json_text(row), row["input"].get<std::string>(),
                    destination.is_null() ? "" : destination.get<std::string>()});
  });
  return rows;
}

Watching::Watching(const Settings& settings, const WatchOptions& options, Listener& listener)
    : watch_(std::make_unique<Watch>(chosen_by(settings), options, listener)) {}

Watching::~Watching() = default;

std::optional<std::vector<std::string>> Watching::step(bool stop, Listener& listener) {
  if (stop) watch_->stop();
  if (watch_->is_over()) {
    if (const std::string& failure = watch_->outcome().failure; !failure.empty())
      throw Error("{}", failure);
    return std::nullopt;
  }
  std::vector<std::string> events;
  for (const Json& event : watch_->step(listener)) events.push_back(json_text(event));
  return events;
}

std::vector<FoundPhoto> find_photos(const std::string& folder, bool by_class, Listener& listener) {
  std::vector<std::string> paths{folder};
  std::vector<std::string> labels;
  std::optional<ClassFolders> classes;
  if (by_class) {
    Subfolders subfolders(folder, listener);
    subfolders.keep_classes_to_learn(listener);
    labels = subfolders.as_labels();
    paths = classes.emplace(subfolders, labels, /*named=*/true).paths();
  }
  std::vector<FoundPhoto> photos;
  for (Inputs inputs(paths); const std::optional<Input> input = inputs.next();) {
    if (input->skipped) {
      listener.say(input->path + ": skipped: " + input->error);
    } else {
      photos.push_back(
          {input->path, classes ? labels[classes->class_of(input->path)] : "", input->error});
    }
    listener.advance(photos.size());
  }
  return photos;
}

std::vector<std::vector<std::size_t>> find_scenes(std::span<const std::string_view> classes) {
  std::deque<Sketch> all;
  std::vector<Sketches> by_class;
  for (std::string_view bytes : classes) {
    Sketches& sketches = by_class.emplace_back();
    for (Sketch::Cells cells; bytes.size() >= cells.size(); bytes.remove_prefix(cells.size())) {
      std::copy_n(bytes.begin(), cells.size(), cells.begin());
      sketches.push_back(&all.emplace_back(cells));
    }
  }
  return tasks::find_scenes(by_class, available_cores());
}

}  // namespace sbcformer::tasks::exported
