#include "apps/tasks/fit/training_set.h"

#include <algorithm>

#include "apps/tasks/fit/scenes.h"

namespace sbcformer::tasks {
namespace {

constexpr std::size_t kHoldOutEvery = 5;

}  // namespace

void TrainingSet::add(const Prediction& prediction, std::size_t label) {
  const auto [entry, is_new] = photos_.try_emplace(
      prediction.embedding, Photo{prediction.path, prediction.sketch, prediction.taken, label});
  Photo& photo = entry->second;
  if (!is_new && photo.last_label == label) {
    ++duplicates_;
    return;
  }
  if (!is_new) {
    listener_.say(prediction.path + " is the same photo as " + photo.path +
                  ", in another class; remove one of them");
    photo.last_label = label;
    photo.in_two_classes = true;
  }
  classes_[label].emplace_back(entry);
}

TrainingSet::Split TrainingSet::split(int threads) const {
  std::vector<Sketches> sketches(classes_.size());
  std::vector<Times> times(classes_.size());
  for (std::size_t label = 0; label < classes_.size(); ++label) {
    for (const auto& entry : classes_[label]) {
      sketches[label].push_back(&*entry->second.sketch);
      times[label].push_back(entry->second.taken);
    }
  }
  const auto scenes_by_class = find_scenes(sketches, threads, times);
  Split split;
  for (std::size_t label = 0; label < classes_.size(); ++label) {
    const std::vector<std::size_t>& scenes = scenes_by_class[label];
    const std::size_t count = std::ranges::max(scenes) + 1;
    std::vector<std::size_t> sizes(count);
    std::vector<bool> in_two_classes(count);
    for (std::size_t i = 0; i < scenes.size(); ++i) {
      ++sizes[scenes[i]];
      if (classes_[label][i]->second.in_two_classes) in_two_classes[scenes[i]] = true;
    }
    // A class of two to four scenes gives its last, and a class of one gives none.
    const std::size_t every = std::clamp<std::size_t>(count, 2, kHoldOutEvery);
    for (std::size_t i = 0; i < scenes.size(); ++i) {
      const std::size_t scene = scenes[i];
      split.examples.push_back({classes_[label][i]->first, label,
                                (scene + 1) % every == 0 && !in_two_classes[scene], sizes[scene],
                                scene});
    }
    split.scenes += count;
  }
  return split;
}

}  // namespace sbcformer::tasks
