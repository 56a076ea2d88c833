// Takes frames from standard input, and chooses which to classify and when.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "apps/cli/commands.h"

namespace sbcformer::cli {

struct Frame {
  std::uint64_t index = 0;                     // Among all that arrived.
  std::chrono::system_clock::time_point time;  // When its last byte was read.
  double seconds = 0;                          // Since the first frame, on a steady clock.
  std::vector<std::uint8_t> bytes;
  std::string damage;  // If this is set, there are no bytes.
};

struct StreamCounts {
  std::uint64_t classified = 0;
  std::uint64_t damaged = 0;
  std::uint64_t dropped = 0;
  std::uint64_t attachments = 0;
  std::string stall;  // A message, if the source fell silent.
};

// Returns false for a damaged frame.
using FrameHandler = std::function<bool(const Frame&)>;

// Throws Error unless there is something to read. From then on, SIGINT, SIGTERM and a closed
// standard output end read_stream rather than the process.
void prepare_stream();

// `handler` gets one frame at a time, on another thread, so that a camera is never kept waiting.
StreamCounts read_stream(const Options& options, const FrameHandler& handler);

}  // namespace sbcformer::cli
