// Tells, by the network's embeddings, whether a track holds a visitor, and still the same one.
#pragma once

#include <memory>
#include <optional>
#include <span>

#include "apps/tasks/frame.h"
#include "apps/tasks/motion/namer.h"
#include "apps/tasks/watch/tracker.h"

namespace sbcformer::tasks {

// A frame from before a track began, to hold its crops against.
struct Earlier {
  std::shared_ptr<const Frame> frame;
  std::vector<Box> visitors;  // In cells.
};

class Identity {
 public:
  enum class Holds {
    kVisitor,
    kNothingNew,  // Branches, shadows and the camera's own changes leave the same things in a crop.
    kGround,      // What was there has left, and the background under it is wrong.
    kAnother,     // The visitor has given way to something else.
  };

  explicit Identity(Earlier before) : earlier(std::move(before)) {}

  // `visitors` are the fullest looks at all that are in view.
  Holds check(const Track& track, const Sighting& sighting,
              std::span<const Sighting* const> visitors, Namer& namer);
  // The background under the track is now of another light.
  void note_new_light();
  // Null before it holds a visitor.
  [[nodiscard]] const Sighting* fullest() const { return fullest_ ? &*fullest_ : nullptr; }

  Earlier earlier;

 private:
  [[nodiscard]] Holds check_arrival(const Track& track, const Sighting& sighting,
                                    std::span<const Sighting* const> visitors, Namer& namer) const;
  [[nodiscard]] Holds check_at_rest(const Track& track, const Sighting& sighting,
                                    Namer& namer) const;

  std::optional<Sighting> fullest_;  // The look that showed most of it,
  int most_changed_ = 0;             // with this many cells.
  bool is_stale_ = false;
  std::optional<Sighting> relit_;  // The first look in the new light.
};

}  // namespace sbcformer::tasks
