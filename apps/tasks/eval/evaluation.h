// Accuracy and speed on a folder with one subfolder a class.
#pragma once

#include <optional>

#include "apps/tasks/class_folders.h"
#include "apps/tasks/eval/confusion.h"
#include "runtime/base/atomic_file.h"

namespace sbcformer::tasks {

// Everything throws Error. Its arguments must outlive it.
class Evaluation {
 public:
  // Refuses all that can be seen without reading a photo. `page` may be empty.
  Evaluation(const ChosenModel& chosen, const std::filesystem::path& folder,
             const std::filesystem::path& page, Listener& listener);

  // What `sbcformer eval --format json` prints.
  Json measure();
  // The page that shows the mistakes, if one was asked for.
  void write_page(const Json& report);

 private:
  const ChosenModel& chosen_;
  Listener& listener_;
  Subfolders subfolders_;
  std::optional<std::string> strangers_;  // The folder of photos that are of no class.
  ClassFolders folders_;
  Confusion confusion_;
  std::optional<AtomicFile> page_;
};

}  // namespace sbcformer::tasks
