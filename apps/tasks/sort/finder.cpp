#include "apps/tasks/sort/finder.h"

#include "apps/tasks/class_folders.h"
#include "apps/tasks/label_folders.h"

namespace sbcformer::tasks {

Finder::Finder(const ChosenModel& chosen, bool wants_pictures)
    : namer_(chosen, 1),
      knows_looks_(Internals::knows_looks(*chosen.model)),
      wants_pictures_(wants_pictures),
      empty_class_(std::ranges::find(chosen.labels(), kEmptyLabel, loosely) -
                   chosen.labels().begin()) {}

// Most of any crop is background, so that class says little of what else is in it.
Finder::Named Finder::name(const Shot& shot, const Box& square) {
  Named named{shot.look(namer_, square)};
  if (named.sighting.top.index == empty_class_)
    named.is_background = std::exchange(named.sighting.familiarity, 0) >= 1;
  return named;
}

// The middle, and the two ends of a frame that is longer than it.
Finder::Named Finder::name_all(const Shot& shot) {
  const Box frame = all_of(shot.whole);
  const Box middle = shot.middle();
  Named best = name(shot, middle);
  if (long_side(frame) < middle.width * 6 / 5) return best;
  // The middle is where people aim, and what `fit` learns from.
  const double to_beat = best.sighting.is_known() ? 1.25 * best.sighting.familiarity : 1;
  for (const Point end : {Point{0, 0}, Point{1.0 * frame.width, 1.0 * frame.height}}) {
    Named named = name(shot, placed({middle.width, middle.height}, end, frame));
    if (named.sighting.familiarity >= std::max(to_beat, best.sighting.familiarity))
      best = std::move(named);
  }
  return best;
}

// Whether the change is no animal of this shot's.
bool Finder::is_explained(const Comparison& comparison, const Region& region,
                          const Sighting& sighting) {
  constexpr double kClearly = 0.15;
  const auto [others, are_unanimous] = comparison.witnesses_of(region);
  if (region.is_vacated && !are_unanimous) return true;
  std::optional<Sighting> own_place;
  return std::ranges::all_of(others, [&](const Shot* other) {
    // Leaves have moved, or the camera's clock has.
    const Sighting theirs = other->look(namer_, sighting.square);
    if (sighting.likeness(theirs) > (region.is_solid() ? kSurelySame : kSameThings)) return true;
    if (are_unanimous) return false;
    // The animal is the neighbour's, if ours is the crop that looks like the place.
    if (!own_place) own_place = comparison.shot.look(namer_, other->middle());
    const double to_beat = theirs.likeness(*own_place) + kClearly;
    return sighting.likeness(*own_place) > to_beat &&
           sighting.likeness(other->look(namer_, other->middle())) > to_beat;
  });
}

std::optional<Finding> Finder::find_change(const Comparison& comparison) {
  const Shot& shot = comparison.shot;
  std::optional<Finding> best;
  for (const Region& region : comparison.regions) {
    const Box box = region.in_pixels(shot.detail.size, shot.whole);
    auto [sighting, is_background] = name(shot, square_around(box, shot.whole));
    if (is_background && !region.is_solid()) continue;
    if (!(knows_looks_ && sighting.is_known()) && is_explained(comparison, region, sighting))
      continue;
    if (!best || sighting.is_known()) best = {.sighting = std::move(sighting), .box = box};
    if (best->sighting.is_known()) break;
  }
  return best;
}

Finding Finder::find(const Comparison& comparison) {
  std::optional<Finding> change = find_change(comparison);
  // A model that was taught whole frames may not know a close crop.
  if (change && (change->sighting.is_known() || !knows_looks_)) return std::move(*change);
  // A model of everything has a name for any background.
  const bool was_left = !comparison.regions.empty() && comparison.regions[0].is_solid();
  if (knows_looks_ || !(was_left || comparison.outlasts_a_burst())) {
    auto [sighting, is_background] = name_all(comparison.shot);
    if (change && !sighting.is_known()) return std::move(*change);
    // A single neighbour may be a copy.
    const bool is_alone = comparison.neighbours() < 2 && !was_left && !is_background;
    if (sighting.is_known() || is_alone) return {.sighting = std::move(sighting)};
  }
  return {.is_empty = true,
          .sighting = {.crop = wants_pictures_ ? comparison.shot.overview() : Picture()},
          .stray_cells = comparison.changed_cells};
}

}  // namespace sbcformer::tasks
