#include "apps/cli/fit/training_set.h"

#include <algorithm>

#include "apps/cli/output.h"

namespace sbcformer::cli {
namespace {

constexpr std::size_t kHoldOutEvery = 5;

}  // namespace

void TrainingSet::add(const Prediction& prediction, std::size_t label) {
  const auto [entry, is_new] =
      photos_.try_emplace(prediction.embedding, Photo{prediction.path, label});
  Photo& photo = entry->second;
  if (!is_new && photo.last_label == label) {
    ++duplicates_;
    return;
  }
  if (!is_new) {
    print_message(prediction.path + " is the same photo as " + photo.path +
                  ", in another class; remove one of them");
    photo.last_label = label;
    photo.in_two_classes = true;
  }
  classes_[label].emplace_back(entry);
}

std::vector<Example> TrainingSet::examples() const {
  std::vector<Example> examples;
  for (std::size_t label = 0; label < classes_.size(); ++label) {
    // A class of two to four gives its last photo, and a class of one gives none.
    const std::size_t every = std::clamp<std::size_t>(images(label), 2, kHoldOutEvery);
    for (std::size_t i = 0; i < images(label); ++i) {
      const auto& [embedding, photo] = *classes_[label][i];
      examples.push_back({embedding, label, (i + 1) % every == 0 && !photo.in_two_classes});
    }
  }
  return examples;
}

}  // namespace sbcformer::cli
