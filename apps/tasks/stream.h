// Takes frames from standard input, and chooses which to classify and when.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "apps/tasks/batch.h"
#include "apps/tasks/frame.h"

namespace sbcformer::tasks {

struct StreamCounts {
  std::uint64_t classified = 0;
  std::uint64_t damaged = 0;
  std::uint64_t dropped = 0;
  std::uint64_t attachments = 0;
  std::string stall;  // A message, if the source fell silent.
};

struct Pacing {
  bool live = false;              // Always takes the newest frame.
  double fps = 0;                 // Zero for no pacing.
  std::optional<double> timeout;  // In seconds. Zero for none; without one, by the stream's pace.
};

// Throws Error unless there is something to read. From then on, SIGINT, SIGTERM and a closed
// standard output end predict_frames rather than the process.
void prepare_stream();

// `sink` gets one frame at a time, on another thread, so that a camera is never kept waiting.
StreamCounts predict_frames(Context& context, const Pacing& pacing,
                            const std::function<void(const Frame&, const Prediction&)>& sink);

}  // namespace sbcformer::tasks
