#include "apps/cli/terminal.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cmath>
#include <cstdint>
#include <cstdio>

#include "apps/cli/output.h"
#include "apps/tasks/inputs.h"

namespace sbcformer::cli {

std::string bar(double fraction) {
  constexpr int kWidth = 24;
  const long filled = std::lround(fraction * kWidth);
  std::string cells;
  for (int cell = 0; cell < kWidth; ++cell) cells += cell < filled ? "█" : "·";
  return cells;
}

std::string heading_for(const ChosenModel& chosen, const Options& options) {
  return options.format == Format::kText ? describe(chosen) : "";
}

void Terminal::say(std::string_view message) {
  pause();
  print_message(message);
}

void Terminal::begin(std::span<const std::string> paths) {
  if (!heading_.empty()) print_line(heading_);
  total_ = isatty(STDERR_FILENO) != 0 ? count_inputs(paths, SIZE_MAX, with_videos_) : 0;
  stopwatch_ = {};
}

void Terminal::pause() {
  if (total_ > 1) std::fputs("\r\x1b[K", stderr);
}

void Terminal::advance(std::size_t done) {
  if (done == 0 || done >= total_) return;
  const auto images = static_cast<double>(done);
  const auto total = static_cast<double>(total_);
  const double rate = images * 1000 / stopwatch_.milliseconds();
  fmt::print(stderr, "{} {}/{}, {:.1f} images/s, {:.0f} s left", bar(images / total), done, total_,
             rate, (total - images) / rate);
}

}  // namespace sbcformer::cli
