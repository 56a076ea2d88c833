#include "apps/tasks/video/ffmpeg_source.h"

#include <thread>

namespace sbcformer::tasks {

FfmpegSource::FfmpegSource(FfmpegInput input, const Sampling& sampling)
    : input_(std::move(input)), sampling_(sampling), stall_(sampling.timeout) {}

std::optional<Frame> FfmpegSource::next(Listener& listener) {
  if (!run_ && since_loss_.milliseconds() < pause_ms_) {
    std::this_thread::sleep_for(kLongestWait);
    return std::nullopt;
  }
  if (!run_) {
    run_.emplace(input_, sampling_.gap);
    stall_ = StallTimer(sampling_.timeout);
  }
  const auto before = std::chrono::steady_clock::now();
  std::optional<Frame> frame = run_->next(kLongestWait);
  stall_.count_silence(std::chrono::steady_clock::now() - before);
  if (std::exchange(frames, earlier_frames_ + run_->frames()) < frames) stall_.hear_frame();
  if (frame) return timed(std::move(*frame), listener);
  return run_->exit_status() || stall_.has_run_out() ? end_run(listener) : std::nullopt;
}

std::optional<Frame> FfmpegSource::timed(Frame frame, Listener& listener) {
  if (std::exchange(pause_ms_, 0) > 0) listener.say(input_.name + " is sending again");
  frame.index += earlier_frames_;
  if (!last_taken_) since_first_ = {};
  if (input_.is_live) {
    run_->take_complaints();  // They would not be why it stops.
    frame.seconds = since_first_.milliseconds() / 1000;
    frame.time = std::chrono::system_clock::now();
    // These piled up while we were busy.
    if (last_taken_ && frame.seconds - *last_taken_ < sampling_.gap / 3) return std::nullopt;
  } else {
    if (!input_.began) input_.began = std::chrono::system_clock::now();
    frame.time = *input_.began + std::chrono::round<WallTime::duration>(Seconds(frame.seconds));
  }
  last_taken_ = frame.seconds;
  return frame;
}

std::optional<Frame> FfmpegSource::end_run(Listener& listener) {
  constexpr double kLongestPauseMs = 10'000;
  const std::optional<int> status = run_->exit_status();
  const std::string complaints = run_->take_complaints();
  run_.reset();
  const std::string reason = !status               ? stall_.explanation("it")
                             : !complaints.empty() ? "ffmpeg says: " + complaints
                             : status != 0 ? fmt::format("ffmpeg ended with status {}", *status)
                             : last_taken_ ? "the stream ended"
                                           : "it has no frames";
  if (!last_taken_ || (!input_.is_live && status != 0)) throw Error("{}: {}", input_.name, reason);
  if (!input_.is_live) {
    ended = true;
    if (complaints.empty()) return std::nullopt;
    return Frame{.index = frames, .damage = "some frames before it are damaged; " + reason};
  }
  if (pause_ms_ == 0) listener.say(fmt::format("{}: {}; trying again", input_.name, reason));
  pause_ms_ = std::clamp(2 * pause_ms_, 500.0, kLongestPauseMs);
  since_loss_ = {};
  earlier_frames_ = frames;
  return std::nullopt;
}

}  // namespace sbcformer::tasks
