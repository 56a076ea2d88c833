#include "apps/tasks/watch/tracker.h"

#include <optional>
#include <tuple>

namespace sbcformer::tasks {
namespace {

// In seconds.
constexpr double kLongestCoast = 1;
constexpr double kVisitorsGrace = 2;  // It may be behind a tree.
constexpr double kLongestBlink = 0.8;
constexpr double kOthersGrace = 0.25;

constexpr std::size_t kMostTracks = 64;

Size size_of(const Track& track) {
  return {track.region.box.width, track.region.box.height};
}

Point expected_place(const Track& track, double seconds) {
  const double ahead = std::min(seconds - track.seen, kLongestCoast);
  return {track.place.x + track.velocity.x * ahead, track.place.y + track.velocity.y * ahead};
}

Box expected_box(const Track& track, double seconds) {
  constexpr Box kAnywhere{-1000, -1000, 2000, 2000};
  return placed(size_of(track), expected_place(track, seconds), kAnywhere);
}

// None if it cannot have got there.
std::optional<double> cost_of(const Track& track, const Region& region, double seconds,
                              double step) {
  const Box expected = expected_box(track, seconds);
  const int side = std::max(long_side(expected), long_side(region.box));
  // A new track's speed is unknown, and between rare frames anything may turn.
  const double reach = 2 + side * ((track.frames < 3 ? 0.6 : 0.1) + std::min(step, 2.0));
  if (std::min(gap_between(expected, region.box), gap_between(track.region.box, region.box)) >
      reach)
    return std::nullopt;
  const bool is_lost = track.seen < seconds - 1.5 * step;
  if (is_lost && 8 * area_of(region.box) < area_of(expected) && !region.moves())
    return std::nullopt;
  // After a while, only one that went on behind something comes back. Anything else is the next.
  const Point way{centre_of(region.box).x - track.place.x, centre_of(region.box).y - track.place.y};
  const bool is_ahead = way.x * track.velocity.x + way.y * track.velocity.y >
                        (1 + std::hypot(track.velocity.x, track.velocity.y)) * side / 4;
  if (seconds - track.seen > std::max(kLongestBlink, 2.5 * step) && !is_ahead) return std::nullopt;
  // Of an animal and the place that it has left, follow the animal.
  const double stillness = track.is_resting() ? 0 : 1 - 1.0 * region.moving / region.changed;
  return stillness / 2 + distance(centre_of(expected), centre_of(region.box)) / side +
         std::abs(std::log(area_of(expected) / area_of(region.box))) / 4 + (is_lost ? 1 : 0) +
         (track.is_visitor ? 0 : 0.5) + (region.is_vacated && !track.region.is_vacated ? 0.5 : 0);
}

void follow(Track& track, const Region& region, double seconds) {
  const Point place = centre_of(region.box);
  if (const double step = seconds - track.seen; step > 0) {
    const double rate = track.frames == 1 ? 1 : 0.4;
    track.velocity.x += rate * ((place.x - track.place.x) / step - track.velocity.x);
    track.velocity.y += rate * ((place.y - track.place.y) / step - track.velocity.y);
  }
  track.region = region;
  track.place = place;
  track.seen = seconds;
  track.is_crowded = false;
  ++track.frames;
  track.has_stirred |= region.moves();
  if (region.moves()) track.moved = seconds;
  if (distance(place, track.anchor) > 2 + long_side(region.box) / 2.0) {
    track.anchor = place;
    track.settled = seconds;
    track.has_travelled = true;
  }
}

// Once all is still, a region that is no larger than its owner has no room for another.
bool may_hide(const Track& track, const Track* owner, const Region& region) {
  return owner == nullptr || track.seen < track.moved + kVisitorsGrace ||
         area_of(region.box) > 1.3 * area_of(owner->region.box);
}

// It keeps its size and its speed, within the region that it shares.
void coast(Track& track, const Region& region, double seconds) {
  const Point expected = expected_place(track, seconds);
  const Size size{std::min(track.region.box.width, region.box.width),
                  std::min(track.region.box.height, region.box.height)};
  track.region.box = placed(size, expected, region.box);
  const Point place = centre_of(track.region.box);
  track.place = distance(place, expected) < 1 ? expected : place;
  track.seen = seconds;
  track.is_crowded = true;
  if (region.moves()) track.moved = seconds;
}

}  // namespace

std::vector<Track*> Tracker::owners_of(std::span<const Region> regions, double seconds) {
  std::vector<std::tuple<double, std::size_t, Track*>> pairs;
  for (Track& track : tracks) {
    for (std::size_t index = 0; index < regions.size(); ++index) {
      if (const auto cost = cost_of(track, regions[index], seconds, seconds - last_))
        pairs.emplace_back(*cost, index, &track);
    }
  }
  std::ranges::stable_sort(pairs, {}, [](const auto& pair) { return std::get<0>(pair); });
  std::vector<Track*> owners(regions.size());
  for (const auto& [cost, index, track] : pairs) {
    if (owners[index] == nullptr && std::ranges::count(owners, track) == 0) owners[index] = track;
  }
  return owners;
}

void Tracker::update(std::span<const Region> regions, double seconds) {
  tracks.remove_if([](const Track& track) { return track.is_over; });
  const std::vector<Track*> owners = owners_of(regions, seconds);
  std::vector<bool> shared(regions.size());
  for (Track& track : tracks) {
    if (std::ranges::count(owners, &track) > 0) continue;
    const Box expected = expected_box(track, seconds);
    const auto cover = std::ranges::find_if(regions, [&](const Region& region) {
      return area_of(overlap(expected, region.box)) > area_of(expected) / 2;
    });
    const bool was_there = track.seen == last_;
    if (cover != regions.end() && was_there && track.is_visitor &&
        may_hide(track, owners[cover - regions.begin()], *cover)) {
      shared[cover - regions.begin()] = true;
      coast(track, *cover, seconds);
    } else {
      track.is_over = (!was_there || !track.is_visitor) &&
                      seconds - track.seen > (track.is_visitor ? kVisitorsGrace : kOthersGrace);
    }
  }
  for (std::size_t index = 0; index < regions.size(); ++index) {
    Track* const owner = owners[index];
    if (owner != nullptr) (shared[index] ? coast : follow)(*owner, regions[index], seconds);
  }
  for (std::size_t index = 0; index < regions.size(); ++index) {
    if (owners[index] == nullptr && !shared[index]) start(regions[index], seconds);
  }
  last_ = seconds;
}

void Tracker::start(const Region& region, double seconds) {
  if (tracks.size() >= kMostTracks) return;
  const auto parent = std::ranges::find_if(tracks, [&](const Track& other) {
    return other.seen >= last_ && !other.is_over &&
           gap_between(other.region.box, region.box) < long_side(other.region.box) / 2;
  });
  const Point place = centre_of(region.box);
  tracks.push_back({.serial = ++serials_,
                    .parent = parent != tracks.end() ? parent->serial : 0,
                    .region = region,
                    .place = place,
                    .born = seconds,
                    .seen = seconds,
                    .moved = seconds,
                    .settled = seconds,
                    .anchor = place,
                    .has_stirred = region.moves()});
}

}  // namespace sbcformer::tasks
