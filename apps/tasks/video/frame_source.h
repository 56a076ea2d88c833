// The frames of a camera or a recording, thinned to a rate and with their times.
#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>

#include "apps/tasks/frame.h"
#include "apps/tasks/listener.h"

namespace sbcformer::tasks {

struct Sampling {
  double gap = 0;                 // The least seconds between two frames that are handed over.
  double source_fps = 0;          // For a recording without a clock. Zero if unknown.
  std::optional<double> timeout;  // As StallTimer takes it.
};

class FrameSource {
 public:
  // So that the caller can look for a request to stop.
  static constexpr std::chrono::milliseconds kLongestWait{100};

  virtual ~FrameSource() = default;

  // None if there is none yet. Throws Error if the source fails for good.
  virtual std::optional<Frame> next(Listener& listener) = 0;

  bool ended = false;
  std::uint64_t frames = 0;  // With those that were passed over.
};

// Takes "-", a file, a device or an address. Throws Error.
std::unique_ptr<FrameSource> open_source(const std::string& name, const Sampling& sampling,
                                         Listener& listener);

}  // namespace sbcformer::tasks
