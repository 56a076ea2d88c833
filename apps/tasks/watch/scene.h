// Turns a fixed camera's frames into the comings and goings of visitors.
#pragma once

#include <deque>
#include <map>

#include "apps/tasks/motion/background.h"
#include "apps/tasks/watch/evidence.h"
#include "apps/tasks/watch/identity.h"
#include "apps/tasks/watch/tracker.h"

namespace sbcformer::tasks {

struct Visit {
  std::uint64_t id = 0;
  Look look;                          // The best so far.
  double arrived = 0;                 // In the frames' seconds.
  std::shared_ptr<const Frame> last;  // Set once it has gone: the last frame that showed it,
  Box last_box;                       // and where.
};

class Scene {
 public:
  Scene(const ChosenModel& chosen, const Interest& interest)
      : interest_(interest), namer_(chosen, chosen.threads) {}

  // These give the visits that begin or end. `cells` is the frame, reduced.
  std::vector<Visit> see(const std::shared_ptr<const Frame>& frame, const Picture& cells);
  // Ends all visits, and forgets the background.
  std::vector<Visit> close();

 private:
  struct Record {
    Identity identity;
    Evidence evidence;
    std::uint64_t id = 0;  // Zero until it is reported.
    double next_look = 0;
    double last_look = 0;
    int dismissals = 0;  // How often the network saw nothing new in it.
    bool is_ground = false;
    std::shared_ptr<const Frame> last;
  };

  Record& record_of(const Track& track);
  void begin(const Picture& cells, double seconds);
  void remember(const std::shared_ptr<const Frame>& frame);
  [[nodiscard]] Box in_pixels(const Track& track) const;
  [[nodiscard]] bool is_due(const Track& track, const Record& record) const;
  void look_at(Track& track, Record& record);
  void report(const Track& track, Record& record, std::vector<Visit>& visits);
  [[nodiscard]] std::optional<Learning> learning_under(Track& track, const Record& record) const;

  const Interest& interest_;
  Namer namer_;
  std::uint64_t ids_ = 0;

  Size whole_;
  Size grid_;
  std::vector<Box> zones_;    // In pixels.
  std::vector<Box> ignored_;  // In cells.
  std::optional<Background> background_;
  std::vector<Patch> patches_;
  Tracker tracker_;
  std::map<std::uint64_t, Record> records_;  // By the tracks' serials.
  std::deque<Earlier> earlier_;
  std::shared_ptr<const Frame> frame_;
  double began_ = 0;
  double now_ = 0;
  double step_ = 0;  // Since the frame before.
};

}  // namespace sbcformer::tasks
