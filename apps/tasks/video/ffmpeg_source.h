// Any video that ffmpeg reads. A camera that has once sent frames is opened again if it stops.
#pragma once

#include "apps/tasks/stall_timer.h"
#include "apps/tasks/stopwatch.h"
#include "apps/tasks/video/ffmpeg_run.h"
#include "apps/tasks/video/frame_source.h"

namespace sbcformer::tasks {

class FfmpegSource final : public FrameSource {
 public:
  FfmpegSource(FfmpegInput input, const Sampling& sampling);

  // A recording's last frame is only a report of its damage, if it has any.
  std::optional<Frame> next(Listener& listener) override;

 private:
  std::optional<Frame> timed(Frame frame, Listener& listener);
  std::optional<Frame> end_run(Listener& listener);

  FfmpegInput input_;
  Sampling sampling_;
  std::optional<FfmpegRun> run_;
  StallTimer stall_;
  std::uint64_t earlier_frames_ = 0;  // Of the runs before.
  std::optional<double> last_taken_;
  Stopwatch since_first_;
  Stopwatch since_loss_;
  double pause_ms_ = 0;  // Before the next run. Zero unless the camera is lost.
};

}  // namespace sbcformer::tasks
