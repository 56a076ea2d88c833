// Follows regions from frame to frame.
#pragma once

#include <list>
#include <span>

#include "apps/tasks/motion/regions.h"

namespace sbcformer::tasks {

// In cells and seconds.
struct Track {
  static constexpr double kToRest = 0.5;  // Without a stir.

  std::uint64_t serial = 0;
  std::uint64_t parent =
      0;          // Of an offshoot: the track beside which it began, and may be a part of.
  Region region;  // As last seen.
  Point place;
  Point velocity;
  double born = 0;
  double seen = 0;
  double moved = 0;    // When something last stirred in it.
  double settled = 0;  // When it came to `anchor`, near which it has stayed.
  Point anchor;
  int frames = 1;
  bool has_stirred = false;  // Unlike a patch that only the light has changed.
  bool has_travelled = false;
  bool is_crowded = false;  // It shares its region with another.
  bool is_visitor = false;  // For the caller to set. Visitors are kept for longer.
  bool is_over = false;     // Likewise, or lost. The next update drops it.

  [[nodiscard]] bool is_resting() const { return seen > moved + kToRest; }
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
