// One run of the ffmpeg program, which decodes a video and sends some of its frames as PPM images.
#pragma once

#include <deque>

#include "apps/tasks/child_process.h"
#include "apps/tasks/frame.h"
#include "apps/tasks/video/ffmpeg_input.h"

namespace sbcformer::tasks {

// Everything throws Error.
class FfmpegRun {
 public:
  // `gap` is the least seconds between two frames that are sent. `input` must outlive it.
  FfmpegRun(const FfmpegInput& input, double gap);

  // With its index and its seconds. None if none is whole after this long.
  std::optional<Frame> next(std::chrono::milliseconds longest);

  // Set once all frames have been taken.
  [[nodiscard]] std::optional<int> exit_status() const { return exit_status_; }
  [[nodiscard]] std::uint64_t frames() const { return frames_; }
  // Its last few errors since the last call, or empty.
  std::string take_complaints();

 private:
  struct Stamp {
    std::uint64_t index;
    std::int64_t microseconds;
  };

  bool read_picture();
  void read_stamps();
  void read_complaints();

  const FfmpegInput& input_;
  Pipe pictures_;
  Pipe errors_;
  Pipe stamps_;
  std::optional<ChildProcess> process_;
  std::optional<int> exit_status_;

  std::vector<std::uint8_t> picture_;
  std::size_t received_ = 0;
  bool has_header_ = false;

  std::string stamp_text_;
  std::int64_t last_stamp_ = 0;
  std::optional<std::int64_t> first_stamp_;
  std::deque<Stamp> seen_;  // Those that may yet be kept.
  std::deque<Stamp> kept_;
  std::uint64_t frames_ = 0;

  std::string error_text_;
  std::deque<std::string> complaints_;
};

}  // namespace sbcformer::tasks
