// Follows regions from frame to frame.
#pragma once

#include <list>
#include <span>

#include "apps/tasks/motion/regions.h"

namespace sbcformer::tasks {

// In cells and seconds.
struct Track {
  std::uint64_t serial = 0;
  Region region;  // As last seen.
  Point place;
  Point velocity;
  double born = 0;
  double seen = 0;
  double moved = 0;    // When something last stirred in it.
  double settled = 0;  // When it came to `anchor`, near which it has stayed.
  Point anchor;
  int frames = 1;
  bool has_travelled = false;
  bool is_offshoot = false;  // It began beside a visitor, and may be only a part of that.
  bool is_crowded = false;   // It shares its region with another.
  bool is_visitor = false;   // For the caller to set. Visitors are kept for longer.
  bool is_over = false;      // Likewise, or lost. The next update drops it.
};

class Tracker {
 public:
  void update(std::span<const Region> regions, double seconds);

  std::list<Track> tracks;

 private:
  [[nodiscard]] std::vector<Track*> owners_of(std::span<const Region> regions, double seconds);
  void start(const Region& region, double seconds);

  std::uint64_t serials_ = 0;
  double last_ = 0;  // The time of the frame before.
};

}  // namespace sbcformer::tasks
