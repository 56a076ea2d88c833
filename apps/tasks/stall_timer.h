// Tells when a source that keeps its pipe open has stopped sending, so that a service can restart.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

namespace sbcformer::tasks {

class StallTimer {
 public:
  using Duration = std::chrono::steady_clock::duration;

  // Zero seconds never run out. Without any, the limit follows the stream's own pace.
  explicit StallTimer(std::optional<double> seconds) : chosen_(seconds) {}

  // Only time spent waiting for the source counts, not time for which it was kept waiting.
  void count_silence(Duration waited) {
    // To oversleep so far, the process must have been suspended, and probably its source too.
    const bool was_suspended = silence_ + waited > limit() + std::chrono::seconds(1);
    silence_ = was_suspended ? Duration() : silence_ + waited;
  }

  // Other bytes may be only a server's signs of life.
  void hear_frame() {
    // How long a camera takes to start says nothing of its pace.
    if (frames_++ > 0) longest_silence_ = std::max(longest_silence_, silence_);
    silence_ = {};
  }

  [[nodiscard]] std::optional<Duration> left() const {
    if (chosen_ == 0) return std::nullopt;
    return limit() - silence_;
  }

  [[nodiscard]] bool has_run_out() const { return chosen_ != 0 && silence_ >= limit(); }

  [[nodiscard]] std::string explanation(std::string_view source) const {
    return fmt::format(
        "timed out: {} has sent no frame for {:.4g} s; --timeout SECONDS sets the "
        "limit, and 0 waits for ever",
        source, Seconds(limit()).count());
  }

 private:
  using Seconds = std::chrono::duration<double>;

  [[nodiscard]] Duration limit() const {
    using namespace std::chrono_literals;
    constexpr std::uint64_t kFramesThatShowPace = 3;
    if (chosen_) return std::chrono::round<Duration>(Seconds(*chosen_));
    return std::max<Duration>(10 * longest_silence_, frames_ < kFramesThatShowPace ? 90s : 15s);
  }

  std::optional<double> chosen_;
  Duration silence_{};
  Duration longest_silence_{};
  std::uint64_t frames_ = 0;
};

}  // namespace sbcformer::tasks
