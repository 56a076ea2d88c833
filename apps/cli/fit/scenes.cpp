#include "apps/cli/fit/scenes.h"

#include <algorithm>
#include <functional>
#include <numeric>
#include <optional>

namespace sbcformer::cli {
namespace {

// Each photo is compared with this many before it, so that the time grows only with their number.
constexpr std::size_t kReach = 5000;
// Of those, the nearest by name and the roughly likest get a close look.
constexpr std::size_t kNeighbours = 2;
constexpr std::size_t kCandidates = 4;
// Fewer photos of other classes than this, on the same background, are only a burst with a stray.
constexpr std::size_t kFewestSharing = 5;
constexpr std::size_t kOthersSampled = 500;

// The indices of the `count` that are roughly likest, best first.
std::vector<std::size_t> likest(const Sketch& sketch, std::span<const Sketch* const> others,
                                std::size_t count) {
  std::vector<std::pair<int, std::size_t>> ranked(others.size());
  for (std::size_t i = 0; i < others.size(); ++i)
    ranked[i] = {sketch.rough_likeness(*others[i]), i};
  std::vector<std::size_t> best(std::min(count, others.size()));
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
  const float background = sketch.likeness(*others[likest(sketch, others, kFewestSharing).back()]);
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

}  // namespace

std::vector<std::size_t> find_scenes(std::span<const Sketches> classes, std::size_t label) {
  const Sketches& photos = classes[label];
  std::optional<Sketches> others;
  Groups groups(photos.size());
  for (std::size_t i = 1; i < photos.size(); ++i) {
    const std::size_t first = i - std::min(i, kReach);
    std::optional<float> threshold;
    const auto compare = [&](const Sketch& view, std::size_t earlier) {
      if (groups.first_of(earlier) == groups.first_of(i)) return;
      const float likeness = view.likeness(*photos[earlier]);
      if (likeness <= kSameScene) return;
      if (!others) others = sample_of_others(classes, label);
      if (!threshold) threshold = threshold_for(*photos[i], *others);
      if (likeness > *threshold) groups.join(earlier, i);
    };
    for (std::size_t back = 1; back <= std::min(i, kNeighbours); ++back)
      compare(*photos[i], i - back);
    // Tools that augment a set of photos mirror them.
    for (const Sketch& view : {*photos[i], photos[i]->mirrored()}) {
      const auto earlier = std::span(photos).subspan(first, i - first);
      for (const std::size_t at : likest(view, earlier, kCandidates)) compare(view, first + at);
    }
  }

  std::vector<std::size_t> scenes(photos.size());
  std::size_t count = 0;
  for (std::size_t i = 0; i < photos.size(); ++i) {
    scenes[i] = groups.first_of(i) == i ? count++ : scenes[groups.first_of(i)];
  }
  return scenes;
}

}  // namespace sbcformer::cli
