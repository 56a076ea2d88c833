// Shows a job's messages and, if standard error is a terminal, its progress.
#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "apps/cli/commands.h"
#include "apps/tasks/listener.h"
#include "apps/tasks/stopwatch.h"

namespace sbcformer::cli {

std::string bar(double fraction);

class Terminal final : public Listener {
 public:
  // Unless empty, the heading goes to standard output as the job begins.
  explicit Terminal(std::string heading = "", bool with_videos = false)
      : heading_(std::move(heading)), with_videos_(with_videos) {}
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;
  ~Terminal() override { pause(); }

  void say(std::string_view message) override;
  void begin(std::span<const std::string> paths) override;
  void pause() override;
  void advance(std::size_t done) override;

 private:
  std::string heading_;
  bool with_videos_;
  std::size_t total_ = 0;  // Zero without a terminal, where counting would be wasted.
  Stopwatch stopwatch_;
};

// Only text has one.
std::string heading_for(const ChosenModel& chosen, const Options& options);

}  // namespace sbcformer::cli
