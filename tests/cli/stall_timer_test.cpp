#include "apps/cli/stall_timer.h"

#include <gtest/gtest.h>

namespace sbcformer::cli {
namespace {

using namespace std::chrono_literals;

StallTimer after_frames(int frames, StallTimer::Duration gap, std::optional<double> seconds = {}) {
  StallTimer timer(seconds);
  timer.count_silence(1min);  // The camera starts.
  for (int frame = 1; frame <= frames; ++frame) {
    timer.count_silence(gap);
    timer.hear_input(frame);
  }
  return timer;
}

TEST(StallTimer, FollowsThePaceOnceItShows) {
  EXPECT_EQ(after_frames(2, 33ms).left(), 30min);
  EXPECT_EQ(after_frames(3, 33ms).left(), 15s);
  EXPECT_EQ(after_frames(3, 5min).left(), 50min);
}

TEST(StallTimer, KeepsToAChosenLimit) {
  EXPECT_TRUE(after_frames(0, 0s, 30).has_run_out());
  EXPECT_EQ(after_frames(3, 20s, 30).left(), 30s);
  EXPECT_EQ(after_frames(3, 1s, 0).left(), std::nullopt);
}

}  // namespace
}  // namespace sbcformer::cli
