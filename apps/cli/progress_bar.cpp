#include "apps/cli/progress_bar.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cmath>
#include <cstdint>
#include <cstdio>

#include "apps/cli/inputs.h"

namespace sbcformer::cli {

std::string bar(double fraction) {
  constexpr int kWidth = 24;
  const long filled = std::lround(fraction * kWidth);
  std::string cells;
  for (int cell = 0; cell < kWidth; ++cell) cells += cell < filled ? "█" : "·";
  return cells;
}

ProgressBar::ProgressBar(std::span<const std::string> paths)
    : total_(isatty(STDERR_FILENO) != 0 ? count_inputs(paths, SIZE_MAX) : 0) {}

void ProgressBar::clear() const {
  if (total_ > 1) std::fputs("\r\x1b[K", stderr);
}

void ProgressBar::show(std::size_t done) const {
  if (done == 0 || done >= total_) return;
  const auto images = static_cast<double>(done);
  const auto total = static_cast<double>(total_);
  const double rate = images * 1000 / stopwatch_.milliseconds();
  fmt::print(stderr, "{} {}/{}, {:.1f} images/s, {:.0f} s left", bar(images / total), done, total_,
             rate, (total - images) / rate);
}

}  // namespace sbcformer::cli
