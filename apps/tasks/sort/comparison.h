// What differs between a shot and its neighbours from the same camera.
#pragma once

#include <functional>
#include <optional>
#include <span>

#include "apps/tasks/motion/namer.h"
#include "apps/tasks/motion/regions.h"

namespace sbcformer::tasks {

// A photo, or a frame of a video.
struct Shot {
  // Throws Error.
  explicit Shot(Bytes encoded);

  Size whole;
  Detail detail;
  std::optional<double> seconds;  // On the camera's clock.
  // Lends its bytes for a moment. Dozens of large photos would not fit in a board's memory.
  std::function<void(const std::function<void(Bytes)>&)> lend;

  [[nodiscard]] Sighting look(Namer& namer, const Box& square) const;
  [[nodiscard]] Box middle() const;
  [[nodiscard]] Picture overview() const;
};

// Shots in their order, with nulls for those that are no neighbours.
using Shots = std::span<const Shot* const>;

class Comparison {
 public:
  static constexpr int kReach = 24;  // The furthest neighbour on each side.

  Comparison(Shots shots, std::size_t index);

  // How many neighbours show the same place.
  [[nodiscard]] std::size_t neighbours() const { return same_place_.size(); }
  // Whether what has not changed can be taken for the background.
  [[nodiscard]] bool outlasts_a_burst() const;

  struct Witnesses {
    std::vector<const Shot*> differing;  // Up to three that differ there, from most to least.
    bool are_unanimous = false;          // Nearly all neighbours differ.
  };
  [[nodiscard]] Witnesses witnesses_of(const Region& region) const;

  const Shot& shot;
  std::vector<Region> regions;  // The largest few.
  int changed_cells = 0;

 private:
  void add(const Shot* other);
  void vote(std::size_t needed);

  std::vector<std::pair<const Shot*, Flags>> same_place_;
};

}  // namespace sbcformer::tasks
