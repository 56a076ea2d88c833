// Bare Motion JPEG from a file or a pipe. It has no clock of its own.
#pragma once

#include <deque>

#include "apps/tasks/descriptor.h"
#include "apps/tasks/stall_timer.h"
#include "apps/tasks/stopwatch.h"
#include "apps/tasks/video/frame_source.h"
#include "runtime/image/frame_reader.h"

namespace sbcformer::tasks {

class MjpegSource final : public FrameSource {
 public:
  // A file has a time at which it `began`, and a pipe has none.
  MjpegSource(Descriptor input, std::string name, const Sampling& sampling,
              std::optional<WallTime> began);

  std::optional<Frame> next(Listener& listener) override;

 private:
  void read_some();
  void arrive(Bytes bytes, std::string_view damage);
  void choose_clock(Listener& listener);
  std::optional<Frame> take_waiting();
  void explain_end() const;

  Descriptor input_;
  std::string name_;
  Sampling sampling_;
  std::optional<WallTime> began_;
  StallTimer stall_;
  bool has_clock_ = sampling_.source_fps > 0;
  bool input_ended_ = false;
  Stopwatch since_first_;
  std::optional<double> last_taken_;
  std::deque<Frame> waiting_;
  std::vector<std::uint8_t> chunk_;
  FrameReader reader_{std::bind_front(&MjpegSource::arrive, this)};
};

}  // namespace sbcformer::tasks
