// Sleeps until something happens that a stream of frames has to act on.
#pragma once

#include <chrono>
#include <optional>

namespace sbcformer::tasks {

struct StreamEvents {
  bool stop = false;  // SIGINT, SIGTERM, SIGHUP, or nobody reads standard output any more.
  bool input = false;
  bool work_done = false;
};

// Call once, before the rest. The signals then no longer end the process at once.
void watch_stream_events();

StreamEvents wait_for_events(bool wants_input, std::optional<std::chrono::nanoseconds> timeout);

// From any thread.
void announce_work_done();

}  // namespace sbcformer::tasks
