#include "apps/tasks/watch/identity.h"

namespace sbcformer::tasks {
namespace {

// Likenesses, below those of motion/namer.h.
constexpr double kSameAnimal = 0.6;  // One animal in two poses mostly has more.
constexpr double kSameKind = 0.4;    // Two of one kind have about this much,
constexpr double kUnrelated = 0.25;  // and an animal and its background less.

bool is_unchanged(const Track& track, const Sighting& now, const Sighting& before) {
  return now.likeness(before) >
         (track.has_travelled && track.region.is_solid() ? kSurelySame : kSameThings);
}

// It lay here as a part of the background, before it got up.
bool has_left(const Sighting& visitor, const Sighting& now, const Sighting& before) {
  return before.likeness(visitor) > std::max(kSameKind, now.likeness(visitor) + 0.15);
}

}  // namespace

Identity::Holds Identity::check(const Track& track, const Sighting& sighting,
                                std::span<const Sighting* const> visitors, Namer& namer) {
  const Holds holds = !fullest_            ? check_arrival(track, sighting, visitors, namer)
                      : track.is_resting() ? check_at_rest(track, sighting, namer)
                                           : Holds::kVisitor;
  if (holds != Holds::kVisitor) return holds;
  if (is_stale_ && !relit_) relit_ = sighting;
  const int to_beat =
      !fullest_ ? 0 : most_changed_ * (sighting.likeness(*fullest_) < kSameKind ? 2 : 1);
  if (!track.is_crowded && track.region.changed > to_beat) {
    most_changed_ = track.region.changed;
    fullest_ = sighting;
  }
  return holds;
}

void Identity::note_new_light() {
  is_stale_ = true;
  relit_.reset();
}

Identity::Holds Identity::check_arrival(const Track& track, const Sighting& sighting,
                                        std::span<const Sighting* const> visitors,
                                        Namer& namer) const {
  const auto was_here = [&](const Box& other) { return gap_between(other, track.region.box) < 0; };
  if (std::ranges::any_of(earlier.visitors, was_here)) return Holds::kVisitor;
  const Sighting before = namer.look(earlier.frame->bytes, sighting.square);
  if (is_unchanged(track, sighting, before)) return Holds::kNothingNew;
  const bool is_left = track.parent != 0 && track.is_resting() &&
                       std::ranges::any_of(visitors, [&](const Sighting* visitor) {
                         return has_left(*visitor, sighting, before);
                       });
  return is_left ? Holds::kGround : Holds::kVisitor;
}

Identity::Holds Identity::check_at_rest(const Track& track, const Sighting& sighting,
                                        Namer& namer) const {
  if (relit_ && sighting.likeness(*relit_) < kSameAnimal) return Holds::kGround;
  const double likeness = sighting.likeness(*fullest_);
  const bool has_faded = 3 * track.region.changed < 2 * most_changed_;
  if (likeness >= kSameAnimal && !has_faded) return Holds::kVisitor;
  const Sighting before = namer.look(earlier.frame->bytes, sighting.square);
  if (track.region.is_vacated || is_unchanged(track, sighting, before) ||
      has_left(*fullest_, sighting, before))
    return Holds::kGround;
  if (likeness >= (has_faded ? kSameKind : kUnrelated)) return Holds::kVisitor;
  return is_stale_ || !track.region.is_solid() ? Holds::kGround : Holds::kAnother;
}

}  // namespace sbcformer::tasks
