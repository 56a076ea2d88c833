#include "apps/tasks/sort/finder.h"

#include "apps/tasks/motion/regions.h"

namespace sbcformer::tasks {
namespace {

constexpr std::size_t kMostRegions = 3;
constexpr float kFlicker = 3e-4F;  // For the noise, which a few frames do not show.
constexpr std::size_t kMostWitnesses = 2;
// An animal may keep still for a burst, and hardly for longer.
constexpr double kLongestBurst = 60;
constexpr std::size_t kMostInBurst = 5;

int count_with(const Flags& flags, int bits) {
  return static_cast<int>(
      std::ranges::count_if(flags.values, [&](int cell) { return (cell & bits) == bits; }));
}

// Most of what could be recognised is where it was.
bool shows_the_same_place(const Flags& flags) {
  const int cells = count_with(flags, 0);
  const int textured = count_with(flags, kCellTextured);
  return 5 * count_with(flags, kCellChanged) < 2 * cells &&
         2 * count_with(flags, kCellTextured | kCellChanged) <= textured + cells / 100;
}

}  // namespace

struct Finder::Comparison {
  std::vector<std::pair<const Shot*, Flags>> same_place;
  std::vector<Region> regions;
  int changed_cells = 0;

  Comparison(const Shot& shot, std::span<const Shot* const> others) {
    const Plane noise(shot.detail.size, kFlicker);
    for (const Shot* other : others) {
      if (other->whole != shot.whole) continue;
      Flags flags = changes_in(shot.detail, other->detail, other->detail, noise);
      if (shows_the_same_place(flags)) same_place.emplace_back(other, std::move(flags));
    }
    // The animal differs from most neighbours, and a place where it only was from few.
    const std::size_t needed = same_place.size() / 2 + (same_place.size() < 4 ? 1 : 0);
    Flags agreed(shot.detail.size);
    for (std::size_t cell = 0; cell < agreed.values.size(); ++cell) {
      std::size_t changed = 0;
      std::size_t gained = 0;
      for (const auto& [other, flags] : same_place) {
        if ((flags.values[cell] & kCellChanged) == 0) continue;
        ++changed;
        if ((flags.values[cell] & kCellGained) != 0) ++gained;
      }
      if (changed >= needed)
        agreed.values[cell] = kCellChanged | (2 * gained > changed ? kCellGained : 0);
    }
    changed_cells = count_with(agreed, kCellChanged);
    regions = regions_in(std::move(agreed));
    std::ranges::stable_partition(regions,
                                  [](const Region& region) { return !region.is_vacated(); });
    regions.resize(std::min(regions.size(), kMostRegions));
  }

  // Whether what has not changed can be taken for the background.
  [[nodiscard]] bool outlasts_a_burst(const Shot& shot) const {
    return std::ranges::any_of(same_place, [&](const auto& pair) {
      if (!shot.seconds || !pair.first->seconds) return same_place.size() >= kMostInBurst;
      return std::abs(*shot.seconds - *pair.first->seconds) > kLongestBurst;
    });
  }
};

Shot::Shot(Bytes encoded) {
  const Picture cells = cells_of(encoded);
  whole = cells.whole;
  detail = detail_of(cells);
}

Sighting Shot::look(Namer& namer, const Box& square) const {
  Sighting sighting;
  lend([&](Bytes bytes) { sighting = namer.look(bytes, square); });
  return sighting;
}

Picture Shot::overview() const {
  const auto all = [](Size size) {
    const double scale = 1.0 * kResizedSide / long_side(all_of(size));
    const auto side = [&](int pixels) {
      return std::max(static_cast<int>(pixels * scale), kLeastViewSide);
    };
    return View{all_of(size), {side(size.width), side(size.height)}};
  };
  Picture picture;
  lend([&](Bytes bytes) { picture = picture_of(bytes, all); });
  return picture;
}

std::tuple<bool, bool, double> Finding::rank() const {
  return {kind != Kind::kEmpty, sighting.is_known(), sighting.familiarity};
}

std::optional<Finding> Finder::name_change(const Shot& shot, const Comparison& comparison) {
  std::optional<Finding> best;
  for (const Region& region : comparison.regions) {
    const Box box = region.in_pixels(shot.detail.size, shot.whole);
    Sighting sighting = shot.look(namer_, square_around(box, shot.whole));
    if (!(knows_looks_ && sighting.is_known())) {
      // Leaves have moved, or the camera's clock has, if the network sees the same in other frames.
      const auto witnesses = std::span(comparison.same_place)
                                 .first(std::min(comparison.same_place.size(), kMostWitnesses));
      const auto agrees = [&](const auto& pair) {
        return sighting.likeness(pair.first->look(namer_, sighting.square)) >
               (region.is_solid() ? kSurelySame : kSameThings);
      };
      if (region.is_vacated() || std::ranges::all_of(witnesses, agrees)) continue;
    }
    if (!best || sighting.is_known())
      best = {.kind = Finding::Kind::kChange, .sighting = std::move(sighting), .box = box};
    if (best->sighting.is_known()) break;
  }
  return best;
}

// The middle, and the two ends of a frame that is longer than it.
Sighting Finder::look_at_all(const Shot& shot) {
  const Box frame = all_of(shot.whole);
  const int side = std::min(frame.width, frame.height);
  Sighting best = shot.look(namer_, placed({side, side}, centre_of(frame), frame));
  if (long_side(frame) < side * 6 / 5) return best;
  // The middle is where people aim, and what `fit` learns from.
  const double to_beat = best.is_known() ? 1.25 * best.familiarity : 1;
  for (const Point end : {Point{0, 0}, Point{1.0 * frame.width, 1.0 * frame.height}}) {
    Sighting sighting = shot.look(namer_, placed({side, side}, end, frame));
    if (sighting.familiarity >= std::max(to_beat, best.familiarity)) best = std::move(sighting);
  }
  return best;
}

std::optional<Finding> Finder::find_change(const Shot& shot, std::span<const Shot* const> others) {
  return name_change(shot, Comparison(shot, others));
}

Finding Finder::find(const Shot& shot, std::span<const Shot* const> others) {
  const Comparison comparison(shot, others);
  std::optional<Finding> change = name_change(shot, comparison);
  // A model that was taught whole frames may not know a close crop.
  if (change && (change->sighting.is_known() || !knows_looks_)) return std::move(*change);
  // A model of everything has a name for any background.
  if (change || knows_looks_ || !comparison.outlasts_a_burst(shot)) {
    Finding all{Finding::Kind::kWholeFrame, look_at_all(shot)};
    if (all.sighting.is_known() || comparison.same_place.empty()) return all;
  }
  if (change) return std::move(*change);
  return {Finding::Kind::kEmpty,
          {.crop = wants_pictures_ ? shot.overview() : Picture()},
          comparison.changed_cells};
}

std::vector<const Shot*> neighbours_of(std::span<const Shot* const> shots, std::size_t index) {
  std::vector<const Shot*> others;
  for (std::size_t away = Finder::kReach; away > 0; --away) {
    for (const std::size_t at : {index - away, index + away}) {
      if (at < shots.size() && shots[at] != nullptr) others.push_back(shots[at]);
    }
  }
  return others;
}

}  // namespace sbcformer::tasks
