// One picture of a camera or a video.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "apps/tasks/dates.h"

namespace sbcformer::tasks {

struct Frame {
  std::uint64_t index = 0;  // Among all that arrived.
  WallTime time;            // When its last byte was read, or by a recording's own clock.
  double seconds = 0;       // Since the first frame, on a steady clock.
  std::vector<std::uint8_t> bytes;
  std::string damage;  // If this is set, there are no bytes.
};

}  // namespace sbcformer::tasks
