#include "apps/tasks/stream_events.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <system_error>

namespace sbcformer::tasks {
namespace {

// The last frame cannot be printed while the reader of a full pipe is stuck.
constexpr unsigned kSecondsToStop = 5;

int stop_event = -1;
int done_event = -1;

void request_stop(int /*signal*/) {
  eventfd_write(stop_event, 1);
  alarm(kSecondsToStop);
}

}  // namespace

void watch_stream_events() {
  stop_event = eventfd(0, EFD_CLOEXEC);
  done_event = eventfd(0, EFD_CLOEXEC);
  if (done_event < 0) throw std::system_error(errno, std::generic_category(), "eventfd");
  std::signal(SIGINT, request_stop);
  std::signal(SIGTERM, request_stop);
  if (std::signal(SIGHUP, request_stop) == SIG_IGN) std::signal(SIGHUP, SIG_IGN);  // Under nohup.
  std::signal(SIGPIPE, SIG_IGN);
}

StreamEvents wait_for_events(bool wants_input, std::optional<std::chrono::nanoseconds> timeout) {
  std::array<pollfd, 4> files{{{stop_event, POLLIN},
                               {STDOUT_FILENO, 0},
                               {wants_input ? STDIN_FILENO : -1, POLLIN},
                               {done_event, POLLIN}}};
  const int milliseconds =
      timeout ? std::max<int>(std::chrono::ceil<std::chrono::milliseconds>(*timeout).count(), 0)
              : -1;
  while (poll(files.data(), files.size(), milliseconds) < 0) {
    if (errno != EINTR) throw std::system_error(errno, std::generic_category(), "poll");
  }
  const auto [stop, output, input, done] = files;
  eventfd_t count = 0;
  return {.stop = stop.revents != 0 || output.revents != 0,
          .input = input.revents != 0,
          .work_done = done.revents != 0 && eventfd_read(done_event, &count) == 0};
}

void announce_work_done() {
  eventfd_write(done_event, 1);
}

}  // namespace sbcformer::tasks
