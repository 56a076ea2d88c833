// Finds what a video shows, from a sample of its frames.
#pragma once

#include "apps/tasks/dates.h"
#include "apps/tasks/sort/finder.h"

namespace sbcformer::tasks {

struct VideoFinding {
  Finding finding;
  std::optional<WallTime> created;
  std::string damage;  // What ffmpeg said of a video that it could still read, or empty.
};

// `check` is called often, and may throw to end it. Throws Error.
VideoFinding find_in_video(const std::filesystem::path& file, Finder& finder,
                           const std::function<void()>& check);

}  // namespace sbcformer::tasks
