// Sorts one photo or video, and says what became of it.
#pragma once

#include <nlohmann/json.hpp>

#include "apps/tasks/inputs.h"
#include "apps/tasks/sort/finder.h"
#include "apps/tasks/sort/gallery.h"
#include "apps/tasks/sort/options.h"
#include "apps/tasks/sort/shelves.h"
#include "apps/tasks/subjects.h"

namespace sbcformer::tasks {

struct SortItem {
  Input input;  // Its error is set when a step fails.
  std::optional<Shot> shot;
  Json row;
  std::string remark;
  double certainty = 0;
  Gallery::Thumbnail thumbnail;
};

// Threads may share it. Its arguments must outlive it.
class Sorter {
 public:
  Sorter(const ChosenModel& chosen, const SortOptions& options);

  // Makes its row, and the shot that its neighbours need.
  static void prepare(SortItem& item);
  // `check` is called often, and may throw to end it. Throws ShelvingFailure too.
  void sort(SortItem& item, Shots shots, std::size_t index, Finder& finder,
            const std::function<void()>& check);

 private:
  void shelve(SortItem& item, const Finding& finding);

  const ChosenModel& chosen_;
  const SortOptions& options_;
  Shelves shelves_;
  Subjects subjects_;
};

}  // namespace sbcformer::tasks
