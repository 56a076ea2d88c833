#include "apps/tasks/stream.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <deque>
#include <future>
#include <system_error>

#include "apps/tasks/stall_timer.h"
#include "apps/tasks/stream_events.h"
#include "runtime/base/error.h"
#include "runtime/image/format.h"
#include "runtime/image/frame_reader.h"

namespace sbcformer::tasks {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr std::size_t kReadBytes = 1 << 16;  // What a pipe holds.
// A camera that has gone should not be noticed only at the next turn of a slow --fps.
constexpr auto kLongestLastWait = 2s;

Error unreadable() {
  return Error("cannot read standard input: {}", std::generic_category().message(errno));
}

bool input_is_a_file() {
  struct stat status{};
  return fstat(STDIN_FILENO, &status) == 0 && S_ISREG(status.st_mode);
}

std::optional<Clock::duration> sooner(std::optional<Clock::duration> one,
                                      std::optional<Clock::duration> other) {
  return one && other ? std::min(one, other) : one ? one : other;
}

// Returns false for a damaged frame.
using FrameHandler = std::function<bool(const Frame&)>;

class Stream {
 public:
  Stream(const Pacing& pacing, const FrameHandler& handler)
      : handler_(handler),
        // Pacing a pipe without dropping frames would leave a camera ever further ahead.
        live_(pacing.live || (pacing.fps > 0 && !input_is_a_file())),
        period_(std::chrono::round<Clock::duration>(Seconds(pacing.fps > 0 ? 1 / pacing.fps : 0))),
        stall_(input_is_a_file() ? 0 : pacing.timeout) {}

  StreamCounts run() {
    while (!ended_ || !waiting_.empty() || work_.valid()) {
      const bool wants_input = !ended_ && (live_ || waiting_.empty());
      const Clock::time_point before = Clock::now();
      const StreamEvents events =
          wait_for_events(wants_input, sooner(delay(), wants_input ? stall_.left() : std::nullopt));
      if (events.stop) break;
      if (wants_input) stall_.count_silence(Clock::now() - before);
      if (events.work_done) finish_work();
      if (events.input) read_input();
      if (wants_input && !ended_ && stall_.has_run_out()) {
        counts_.stall = stall_.explanation("standard input");
        end_input();
      }
      if (ended_ && live_ && delay() > kLongestLastWait) waiting_.clear();
      if (const auto left = delay(); left && *left <= 0s) start_work();
    }
    if (work_.valid()) finish_work();
    if (ended_ && waiting_.empty() && counts_.classified == 0 && counts_.stall.empty())
      explain_lack_of_frames();
    counts_.dropped = frames_ - counts_.classified - counts_.damaged;
    counts_.attachments = reader_.attachments();
    return counts_;
  }

 private:
  // Until the next frame's turn, if there is a frame and the last one is done.
  [[nodiscard]] std::optional<Clock::duration> delay() const {
    if (waiting_.empty() || work_.valid()) return std::nullopt;
    return waiting_.front().damage.empty() ? turn_ - Clock::now() : 0s;
  }

  void explain_lack_of_frames() const {
    // Even after damaged frames: in a long video, some bytes look like a JPEG's start by chance.
    if (!reader_.container().empty()) throw needs_ffmpeg(reader_.container());
    if (frames_ == 0) throw Error("standard input ended without an image or an MJPEG frame");
  }

  void read_input() {
    const ssize_t count = read(STDIN_FILENO, chunk_.data(), chunk_.size());
    if (count < 0 && errno == EAGAIN) return;
    if (count < 0) throw unreadable();
    if (count == 0) return end_input();
    reader_.feed(std::span(chunk_).first(count));
  }

  void end_input() {
    ended_ = true;
    reader_.finish();
  }

  void arrive(Bytes bytes, std::string_view damage) {
    stall_.hear_frame();
    const std::uint64_t index = frames_++;
    const Clock::time_point now = Clock::now();
    if (index == 0) first_arrival_ = now;
    if (!damage.empty()) ++counts_.damaged;
    if (live_ && !waiting_.empty()) {
      if (!damage.empty()) return;  // It must not displace a whole frame.
      waiting_.clear();
    }
    waiting_.push_back({index,
                        std::chrono::system_clock::now(),
                        Seconds(now - first_arrival_).count(),
                        {bytes.begin(), bytes.end()},
                        std::string(damage)});
  }

  void start_work() {
    current_ = std::move(waiting_.front());
    waiting_.pop_front();
    started_ = Clock::now();
    work_ = std::async(std::launch::async, [this] {
      const std::shared_ptr<void> at_exit(nullptr, [](void*) { announce_work_done(); });
      return handler_(current_);
    });
  }

  void finish_work() try {
    if (work_.get()) {
      ++counts_.classified;
      // Waking a little late does not shift the later turns, and a stall brings no burst.
      turn_ = (started_ - turn_ < period_ / 10 ? turn_ : started_) + period_;
    } else if (current_.damage.empty()) {
      ++counts_.damaged;
    }
  } catch (const Error&) {
    if (!wait_for_events(false, 0s).stop) throw;  // Else the results' reader has just left.
  }

  const FrameHandler& handler_;
  bool live_;
  Clock::duration period_;
  StallTimer stall_;
  Clock::time_point first_arrival_;
  Clock::time_point started_;
  Clock::time_point turn_ = Clock::now() - period_;
  std::vector<std::uint8_t> chunk_ = std::vector<std::uint8_t>(kReadBytes);
  FrameReader reader_{std::bind_front(&Stream::arrive, this)};
  bool ended_ = false;
  std::uint64_t frames_ = 0;
  StreamCounts counts_;
  std::deque<Frame> waiting_;  // One frame if live, else at most those of one read.
  Frame current_;
  std::future<bool> work_;  // Last, so that it is waited for before the rest is destroyed.
};

}  // namespace

void prepare_stream() {
  if (fcntl(STDIN_FILENO, F_GETFD) < 0) throw unreadable();
  if (isatty(STDIN_FILENO) != 0) {
    throw Error("standard input is a terminal; pipe an image or a camera's MJPEG into it");
  }
  watch_stream_events();
}

StreamCounts predict_frames(Context& context, const Pacing& pacing,
                            const std::function<void(const Frame&, const Prediction&)>& sink) {
  const FrameHandler handler = [&](const Frame& frame) {
    Prediction prediction{.error = frame.damage};
    try {
      if (frame.damage.empty()) {
        const std::span logits = context.run_encoded(frame.bytes);
        prediction.logits.assign(logits.begin(), logits.end());
        prediction.unknown = context.unknown();
      }
    } catch (const Exception& error) {
      prediction.error = error.what();
    }
    sink(frame, prediction);
    return prediction.error.empty();
  };
  return Stream(pacing, handler).run();
}

}  // namespace sbcformer::tasks
