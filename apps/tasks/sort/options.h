// What `sort` is asked to do. Only standard types, since Python fills it in too.
#pragma once

#include <filesystem>

namespace sbcformer::tasks {

struct SortOptions {
  std::filesystem::path folder;
  std::filesystem::path into;
  std::filesystem::path report;  // Empty for none.
  bool link = false;
  double threshold = 0;  // Below this probability, a photo is unknown.
};

}  // namespace sbcformer::tasks
