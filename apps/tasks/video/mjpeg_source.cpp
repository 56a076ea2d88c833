#include "apps/tasks/video/mjpeg_source.h"

#include <poll.h>

namespace sbcformer::tasks {
namespace {

constexpr std::size_t kReadBytes = 1 << 16;
constexpr double kAssumedFps = 10;
// A pipe is held back this long, to see whether its frames come faster than a camera's.
constexpr double kTrialSeconds = 1;
constexpr std::size_t kMostFramesInTrial = 75;

}  // namespace

MjpegSource::MjpegSource(Descriptor input, std::string name, const Sampling& sampling,
                         std::optional<WallTime> began)
    : input_(std::move(input)),
      name_(std::move(name)),
      sampling_(sampling),
      began_(began),
      stall_(began ? 0 : sampling.timeout),
      chunk_(kReadBytes) {}

std::optional<Frame> MjpegSource::next(Listener& listener) {
  if (!input_ended_ && (waiting_.empty() || !has_clock_)) read_some();
  if (!has_clock_) choose_clock(listener);
  if (std::optional<Frame> frame = has_clock_ ? take_waiting() : std::nullopt) return frame;
  if (input_ended_) explain_end();
  ended = input_ended_;
  return std::nullopt;
}

void MjpegSource::read_some() {
  pollfd file{input_.get(), POLLIN};
  const auto before = std::chrono::steady_clock::now();
  const bool ready = poll(&file, 1, kLongestWait.count()) > 0;
  stall_.count_silence(std::chrono::steady_clock::now() - before);
  const ssize_t count = ready ? read(input_.get(), chunk_.data(), chunk_.size()) : -1;
  if (ready && count < 0 && errno != EAGAIN && errno != EINTR)
    throw system_failure("cannot read " + name_);
  if (count > 0) reader_.feed(std::span(chunk_).first(count));
  input_ended_ = count == 0 || stall_.has_run_out();
  if (count == 0) reader_.finish();
}

void MjpegSource::arrive(Bytes bytes, std::string_view damage) {
  stall_.hear_frame();
  if (frames == 0) since_first_ = {};
  waiting_.push_back({frames++,
                      std::chrono::system_clock::now(),
                      since_first_.milliseconds() / 1000,
                      {bytes.begin(), bytes.end()},
                      std::string(damage)});
}

void MjpegSource::choose_clock(Listener& listener) {
  if (frames == 0) return;
  has_clock_ = since_first_.milliseconds() > 1000 * kTrialSeconds && !began_;
  if (has_clock_ || !(began_ || input_ended_ || frames > kMostFramesInTrial)) return;
  has_clock_ = true;
  sampling_.source_fps = kAssumedFps;
  listener.say(fmt::format(
      "{} is a recording without a clock; taking {} frames a second, unless --source-fps says more",
      name_, kAssumedFps));
}

// Frames that piled up while we were busy arrive together, so most of them are passed over.
std::optional<Frame> MjpegSource::take_waiting() {
  while (!waiting_.empty()) {
    Frame frame = std::move(waiting_.front());
    waiting_.pop_front();
    if (sampling_.source_fps > 0)
      frame.seconds = static_cast<double>(frame.index) / sampling_.source_fps;
    if (began_)
      frame.time = *began_ + std::chrono::round<WallTime::duration>(Seconds(frame.seconds));
    if (!frame.damage.empty()) return frame;
    if (last_taken_ && frame.seconds - *last_taken_ < sampling_.gap) continue;
    last_taken_ = frame.seconds;
    return frame;
  }
  return std::nullopt;
}

void MjpegSource::explain_end() const {
  if (stall_.has_run_out()) throw Error("{}", stall_.explanation(name_));
  if (!last_taken_ && !reader_.container().empty()) {
    throw Error("{} is {} video; give its file's name or its address as the source", name_,
                reader_.container());
  }
  if (frames == 0) throw Error("{} ended without a frame of Motion JPEG", name_);
}

}  // namespace sbcformer::tasks
