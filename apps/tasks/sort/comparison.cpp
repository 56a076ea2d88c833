#include "apps/tasks/sort/comparison.h"

#include <array>
#include <utility>

namespace sbcformer::tasks {
namespace {

constexpr float kFlicker = 3e-4F;  // For the noise, which a few frames do not show.
constexpr std::size_t kMostRegions = 3;
// Spread out, so that an animal that stays for a dozen frames is not in most of them.
constexpr std::array<std::size_t, 6> kDistances{1, 3, 6, 10, 16, Comparison::kReach};
constexpr std::size_t kEnoughNeighbours = 4;
// An animal may keep still for a burst, and hardly for longer.
constexpr double kLongestBurst = 60;
constexpr std::size_t kMostInBurst = 5;

// Most of what could be recognised is where it was.
bool shows_the_same_place(const Flags& flags) {
  const Box all = all_of(flags.size);
  const int cells = flags.size.width * flags.size.height;
  const int textured = count_with(flags, kCellTextured, all);
  return 5 * count_with(flags, kCellChanged, all) < 2 * cells &&
         2 * count_with(flags, kCellTextured | kCellChanged, all) <= textured + cells / 100;
}

}  // namespace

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

Box Shot::middle() const {
  const int side = std::min(whole.width, whole.height);
  return placed({side, side}, centre_of(all_of(whole)), all_of(whole));
}

Comparison::Comparison(Shots shots, std::size_t index) : shot(*shots[index]) {
  const auto add_both = [&](std::size_t away) {
    for (const std::size_t at : {index - away, index + away})
      add(at < shots.size() ? shots[at] : nullptr);
  };
  for (const std::size_t away : kDistances) add_both(away);
  for (const std::size_t away : {2, 4, 5}) {
    if (neighbours() < kEnoughNeighbours) add_both(away);
  }
  // The animal differs from most neighbours, and a place where it only was from few.
  const bool are_few = neighbours() < kEnoughNeighbours;
  vote(neighbours() / 2 + (are_few ? 1 : 0));
  // In a lone burst, it may have moved for only one frame.
  if (are_few && regions.empty()) vote(1);
}

void Comparison::add(const Shot* other) {
  if (other == nullptr || other->whole != shot.whole) return;
  Flags flags =
      changes_in(shot.detail, other->detail, other->detail, Plane(shot.detail.size, kFlicker));
  if (shows_the_same_place(flags)) same_place_.emplace_back(other, std::move(flags));
}

void Comparison::vote(std::size_t needed) {
  Flags agreed(shot.detail.size);
  for (std::size_t cell = 0; cell < agreed.values.size(); ++cell) {
    for (const std::uint8_t bit : {kCellChanged, kCellDetailed, kCellTextured}) {
      const auto has_it = [&](const auto& pair) { return (pair.second.values[cell] & bit) != 0; };
      if (std::cmp_greater_equal(std::ranges::count_if(same_place_, has_it), needed))
        agreed.values[cell] |= bit;
    }
  }
  changed_cells = count_with(agreed, kCellChanged, all_of(agreed.size));
  regions = regions_in(std::move(agreed));
  std::ranges::stable_partition(regions, [](const Region& region) { return !region.is_vacated; });
  regions.resize(std::min(regions.size(), kMostRegions));
}

bool Comparison::outlasts_a_burst() const {
  return std::ranges::any_of(same_place_, [&](const auto& pair) {
    if (!shot.seconds || !pair.first->seconds) return neighbours() >= kMostInBurst;
    return std::abs(*shot.seconds - *pair.first->seconds) > kLongestBurst;
  });
}

Comparison::Witnesses Comparison::witnesses_of(const Region& region) const {
  std::vector<std::pair<int, const Shot*>> differing;
  for (const auto& [other, flags] : same_place_) {
    const int changed = count_with(flags, kCellChanged, region.box);
    if (3 * changed >= region.changed) differing.emplace_back(changed, other);
  }
  std::ranges::stable_sort(differing, std::greater(), &std::pair<int, const Shot*>::first);
  Witnesses witnesses{.are_unanimous = neighbours() >= kEnoughNeighbours &&
                                       5 * differing.size() > 4 * neighbours()};
  for (std::size_t i = 0; i < differing.size(); ++i) {
    if (i == 0 || i == differing.size() / 2 || i + 1 == differing.size())
      witnesses.differing.push_back(differing[i].second);
  }
  return witnesses;
}

}  // namespace sbcformer::tasks
