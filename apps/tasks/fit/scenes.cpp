#include "apps/tasks/fit/scenes.h"

#include <algorithm>
#include <atomic>
#include <functional>
#include <future>
#include <numeric>
#include <optional>
#include <set>

namespace sbcformer::tasks {
namespace {

// A close look takes microseconds, so each photo gets it only with a few of those before it: the
// nearest by name, and the roughly likest, each within a reach that bounds the time.
constexpr std::size_t kNeighbours = 2;
constexpr std::size_t kCandidates = 2;
constexpr std::size_t kReach = 5000;
constexpr std::size_t kReachOfShifts = 300;
constexpr std::size_t kReachOfTurns = 200;
constexpr float kRoughlyTurned = 0.8F;
// Fewer photos of other classes than this, on the same background, are only a burst with a stray.
constexpr std::size_t kFewestSharing = 5;
constexpr std::size_t kOthersSampled = 500;

// The indices of the `count` that are roughly likest among the last `reach`, best first.
std::vector<std::size_t> likest(std::span<const Sketch* const> others, std::size_t reach,
                                std::size_t count, const Sketch& sketch, int shift = 0) {
  std::vector<std::pair<float, std::size_t>> ranked;
  ranked.reserve(std::min(reach, others.size()));
  for (std::size_t i = others.size() - std::min(reach, others.size()); i < others.size(); ++i) {
    ranked.emplace_back(sketch.rough_likeness(*others[i], shift), i);
  }
  std::vector<std::size_t> best(std::min(count, ranked.size()));
  std::ranges::partial_sort(ranked, ranked.begin() + std::ssize(best), std::greater());
  for (std::size_t i = 0; i < best.size(); ++i) best[i] = ranked[i].second;
  return best;
}

Sketches sample_of_others(std::span<const Sketches> classes, std::size_t label) {
  std::size_t count = 0;
  for (const Sketches& each : classes) count += each.size();
  const std::size_t step = (count - classes[label].size()) / kOthersSampled + 1;
  Sketches sample;
  std::size_t next = 0;
  for (const Sketches& each : classes) {
    if (&each == &classes[label]) continue;
    for (; next < each.size(); next += step) sample.push_back(each[next]);
    next -= each.size();
  }
  return sample;
}

// A fixed camera gives every class the same background, which then gives no answer away. Its frames
// are one scene only if they are much more alike than that background makes them.
float threshold_for(const Sketch& sketch, const Sketches& others) {
  if (others.size() < kFewestSharing) return kSameScene;
  const float background =
      sketch.likeness(*others[likest(others, others.size(), kFewestSharing, sketch).back()]);
  return std::max(kSameScene, (1 + background) / 2);
}

class Groups {
 public:
  explicit Groups(std::size_t count) : parents_(count) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  std::size_t first_of(std::size_t member) {
    while (parents_[member] != member) member = parents_[member] = parents_[parents_[member]];
    return member;
  }

  void join(std::size_t one, std::size_t other) {
    const auto [first, second] = std::minmax({first_of(one), first_of(other)});
    parents_[second] = first;
  }

 private:
  std::vector<std::size_t> parents_;
};

// A longer run is a time lapse, or a clock that stands still.
void join_bursts(const Times& times, Groups& groups) {
  constexpr std::chrono::seconds kLongestPause(3);
  constexpr std::size_t kLongestBurst = 30;
  for (std::size_t first = 0, end = 1; first < times.size(); first = end++) {
    while (end < times.size() && times[end] && times[end - 1] &&
           std::chrono::abs(*times[end] - *times[end - 1]) <= kLongestPause)
      ++end;
    for (std::size_t i = first + 1; i < end && end - first <= kLongestBurst; ++i)
      groups.join(first, i);
  }
}

std::vector<std::size_t> scenes_of(std::span<const Sketches> classes, std::size_t label,
                                   std::span<const Times> times) {
  const Sketches& photos = classes[label];
  std::optional<Sketches> others;
  Groups groups(photos.size());
  if (!times.empty()) join_bursts(times[label], groups);
  for (std::size_t i = 1; i < photos.size(); ++i) {
    const Sketch& sketch = *photos[i];
    std::optional<float> threshold;
    const auto compare = [&](const Sketch& view, std::size_t earlier) {
      if (groups.first_of(earlier) == groups.first_of(i)) return;
      const float likeness = view.likeness(*photos[earlier]);
      if (likeness <= kSameScene) return;
      if (!others) others = sample_of_others(classes, label);
      if (!threshold) threshold = threshold_for(sketch, *others);
      if (likeness > *threshold) groups.join(earlier, i);
    };
    const auto earlier = std::span(photos).first(i);
    std::set<std::size_t> candidates;
    for (std::size_t at = i - std::min(i, kNeighbours); at < i; ++at) candidates.insert(at);
    for (const auto& [reach, shift] : {std::pair(kReach, 0), std::pair(kReachOfShifts, 1)}) {
      for (const std::size_t at : likest(earlier, reach, kCandidates, sketch, shift))
        candidates.insert(at);
    }
    for (const std::size_t at : candidates) compare(sketch, at);
    // Tools that augment a set of photos mirror and turn them, and name the copies alike.
    const std::vector<Sketch> views = sketch.views();
    for (const Sketch& view : std::span(views).subspan(1)) {
      const std::size_t at = likest(earlier, kReachOfTurns, 1, view)[0];
      if (view.rough_likeness(*photos[at]) > kRoughlyTurned) compare(view, at);
    }
  }

  std::vector<std::size_t> scenes(photos.size());
  std::size_t count = 0;
  for (std::size_t i = 0; i < photos.size(); ++i) {
    scenes[i] = groups.first_of(i) == i ? count++ : scenes[groups.first_of(i)];
  }
  return scenes;
}

}  // namespace

std::vector<std::vector<std::size_t>> find_scenes(std::span<const Sketches> classes, int threads,
                                                  std::span<const Times> times) {
  std::vector<std::vector<std::size_t>> scenes(classes.size());
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t label = next++; label < classes.size(); label = next++)
      scenes[label] = scenes_of(classes, label, times);
  };
  std::vector<std::future<void>> others(std::min<std::size_t>(threads, classes.size()) - 1);
  for (std::future<void>& other : others) other = std::async(std::launch::async, work);
  work();
  for (std::future<void>& other : others) other.get();
  return scenes;
}

}  // namespace sbcformer::tasks
