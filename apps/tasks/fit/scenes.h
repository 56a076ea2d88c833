// Groups a class's near copies and the frames of one scene. On both sides of a split, they would be
// recognised rather than classified.
#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "runtime/image/sketch.h"

namespace sbcformer::tasks {

using Sketches = std::vector<const Sketch*>;
using Times = std::vector<std::optional<std::chrono::sys_seconds>>;

// The scene of each photo, by class. A class's scenes count from zero, in the order of their first
// photos. Photos that were taken within moments are a burst, and one scene however they look.
std::vector<std::vector<std::size_t>> find_scenes(std::span<const Sketches> classes, int threads,
                                                  std::span<const Times> times = {});

}  // namespace sbcformer::tasks
