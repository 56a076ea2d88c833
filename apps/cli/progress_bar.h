// Bars made of text, and a progress line for standard error when that is a terminal.
#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "apps/cli/stopwatch.h"

namespace sbcformer::cli {

std::string bar(double fraction);

class ProgressBar {
 public:
  explicit ProgressBar(std::span<const std::string> paths);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { clear(); }

  // Call before printing anything else.
  void clear() const;
  void show(std::size_t done) const;

 private:
  std::size_t total_;  // Zero without a terminal, where counting would be wasted.
  Stopwatch stopwatch_;
};

}  // namespace sbcformer::cli
