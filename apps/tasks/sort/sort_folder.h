// `sbcformer sort`: from a camera's card to one folder for each label.
#pragma once

#include <functional>
#include <map>

#include "apps/tasks/batch.h"
#include "apps/tasks/sort/options.h"

namespace sbcformer::tasks {

struct SortCounts : BatchCounts {
  std::size_t already_there = 0;
  std::map<std::string, std::size_t> by_label;
};

// `sink` gets a row for each photo and video, in order, on the caller's thread. Throws Error.
SortCounts sort_folder(const ChosenModel& chosen, const SortOptions& options, Listener& listener,
                       const std::function<void(const Json& row)>& sink);

}  // namespace sbcformer::tasks
