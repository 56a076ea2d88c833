// The embeddings of a folder's distinct photos, with some of each class held out.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "apps/tasks/batch.h"
#include "apps/tasks/fit/logistic_regression.h"

namespace sbcformer::tasks {

class TrainingSet {
 public:
  TrainingSet(std::size_t classes, Listener& listener) : listener_(listener), classes_(classes) {}

  // Call it class by class. A copy within a class is dropped; one across classes gets a message.
  void add(const Prediction& prediction, std::size_t label);

  [[nodiscard]] std::size_t images(std::size_t label) const { return classes_[label].size(); }
  [[nodiscard]] std::size_t duplicates() const { return duplicates_; }

  struct Split {
    std::vector<Example> examples;  // They point into this set.
    std::size_t scenes = 0;
  };
  // Holds out whole scenes.
  [[nodiscard]] Split split(int threads) const;

 private:
  struct Photo {
    std::string path;
    std::optional<Sketch> sketch;
    std::optional<std::chrono::sys_seconds> taken;
    std::size_t last_label = 0;
    bool in_two_classes = false;
  };
  // Equal embeddings mean equal pixels, whatever the files' names and metadata.
  using Photos = std::map<std::vector<float>, Photo>;

  Listener& listener_;
  Photos photos_;
  std::vector<std::vector<Photos::const_iterator>> classes_;
  std::size_t duplicates_ = 0;
};

}  // namespace sbcformer::tasks
