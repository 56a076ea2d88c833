// Finds what a picture shows, with the help of other frames from the same camera.
#pragma once

#include <functional>
#include <optional>
#include <span>

#include "apps/tasks/motion/cell_maps.h"
#include "apps/tasks/motion/namer.h"

namespace sbcformer::tasks {

// A photo, or a frame of a video.
struct Shot {
  // Throws Error.
  explicit Shot(Bytes encoded);

  Size whole;
  Detail detail;
  std::optional<double> seconds;  // On the camera's clock.
  // Lends its bytes for a moment. A dozen large photos would not fit in a board's memory.
  std::function<void(const std::function<void(Bytes)>&)> lend;

  [[nodiscard]] Sighting look(Namer& namer, const Box& square) const;
  [[nodiscard]] Picture overview() const;
};

struct Finding {
  enum class Kind { kEmpty, kWholeFrame, kChange };

  Kind kind = Kind::kEmpty;
  Sighting sighting;       // If it is empty, there is only a crop, which shows the whole frame.
  int stray_cells = 0;     // That have changed in an empty one.
  std::optional<Box> box;  // Of the change, in pixels.

  // To choose among a video's frames.
  [[nodiscard]] std::tuple<bool, bool, double> rank() const;
};

class Finder {
 public:
  // The neighbours on each side that a shot is compared with.
  static constexpr int kReach = 6;

  Finder(const ChosenModel& chosen, bool wants_pictures)
      : namer_(chosen, 1),
        knows_looks_(Internals::knows_looks(*chosen.model)),
        wants_pictures_(wants_pictures) {}

  // `others` are its neighbours, the furthest first. Throws Error.
  Finding find(const Shot& shot, std::span<const Shot* const> others);
  // Only what differs from them, which takes no run of the network if nothing does.
  std::optional<Finding> find_change(const Shot& shot, std::span<const Shot* const> others);

 private:
  struct Comparison;

  std::optional<Finding> name_change(const Shot& shot, const Comparison& comparison);
  Sighting look_at_all(const Shot& shot);

  Namer namer_;
  bool knows_looks_;
  bool wants_pictures_;  // Of the empty frames.
};

// Of the shot at `index`, the furthest first. Nulls are left out.
std::vector<const Shot*> neighbours_of(std::span<const Shot* const> shots, std::size_t index);

}  // namespace sbcformer::tasks
