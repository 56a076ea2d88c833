#include "apps/tasks/watch/evidence.h"

#include <functional>

namespace sbcformer::tasks {

double Look::worth() const {
  return (verdict.known ? 1 + verdict.probability : std::min(sighting.familiarity, 1.0)) -
         (is_cut_off ? 0.3 : 0);
}

void Evidence::add(Look look) {
  constexpr std::size_t kLooksKept = 5;  // Each holds its frame.
  ++looks_;
  // A nose at the frame's edge says little, once the rest has followed.
  looks_ -= static_cast<int>(std::erase_if(best_, [&](const Look& other) {
    return other.is_cut_off && 3 * area_of(other.box) < area_of(look.box);
  }));
  best_.insert(std::ranges::upper_bound(best_, look.worth(), std::greater(), &Look::worth),
               std::move(look));
  if (best_.size() > kLooksKept) best_.pop_back();
}

std::optional<Look> Evidence::conclusion() const {
  if (best_.empty()) return std::nullopt;
  const auto votes = [&](const Look& look) {
    return std::ranges::count_if(best_, [&](const Look& other) {
      return look.verdict.known && other.verdict.known && other.verdict.label == look.verdict.label;
    });
  };
  const Look& winner = *std::ranges::max_element(best_, {}, votes);
  // Looks that are known under several names show at least that it is no stranger.
  const auto known =
      std::ranges::count(best_, true, [](const Look& look) { return look.verdict.known; });
  if (known != 1 || looks_ <= 2) return winner;
  return *std::ranges::find(best_, false, [](const Look& look) { return look.verdict.known; });
}

}  // namespace sbcformer::tasks
