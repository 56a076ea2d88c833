// `sbcformer watch`: from a camera or a recording to one event for each visitor.
#pragma once

#include <deque>
#include <map>

#include "apps/tasks/stopwatch.h"
#include "apps/tasks/video/frame_source.h"
#include "apps/tasks/watch/outbox.h"
#include "apps/tasks/watch/picture_store.h"
#include "apps/tasks/watch/scene.h"

namespace sbcformer::tasks {

class Watch {
 public:
  // Throws Error for all that can be seen without a frame.
  Watch(ChosenModel chosen, const WatchOptions& options, Listener& listener);

  // Works for a moment, and gives the events of it. Call it until is_over().
  std::vector<Json> step(Listener& listener);
  // The next steps end the visits, and wait only briefly for the receivers.
  void stop();
  [[nodiscard]] bool is_over() const { return is_over_; }

  struct Outcome {
    std::uint64_t frames = 0;
    std::uint64_t visits = 0;
    std::uint64_t damaged = 0;
    std::uint64_t unsaved = 0;
    std::uint64_t undelivered = 0;
    std::string failure;  // Why it ended early, or empty.
  };
  [[nodiscard]] const Outcome& outcome() const { return outcome_; }

 private:
  struct Present {
    Verdict verdict;
    bool was_cut_off = false;
    std::uint64_t frame = 0;  // Of its pictures.
    std::optional<PictureStore::Saved> saved;
  };

  std::vector<Visit> read_frame(Listener& listener);
  void note_damage(const Frame& frame, std::string_view damage, Listener& listener);
  Json announce(const Visit& visit, Listener& listener);
  void save(const Visit& visit, Present& present, Listener& listener);
  void wait_for_receivers(Listener& listener);

  ChosenModel chosen_;
  Interest interest_;
  Scene scene_;
  std::unique_ptr<FrameSource> source_;  // Null once it has ended.
  std::optional<PictureStore> store_;
  std::deque<Outbox> outboxes_;
  std::map<std::uint64_t, Present> present_;
  std::string last_label_;
  Stopwatch since_frame_;
  std::optional<Stopwatch> since_stop_;
  bool is_over_ = false;
  Outcome outcome_;
};

}  // namespace sbcformer::tasks
