// A set-associative cache of lines, or of pages for a TLB.
#pragma once

#include <algorithm>
#include <bitset>
#include <random>
#include <span>
#include <utility>
#include <vector>

#include "tools/cost_model/plugin/board.h"

namespace sbcformer::cost_model {

class Cache {
 public:
  static constexpr Line kNone = ~Line{0};
  // kNearlyOldest is the usual pseudo-LRU: a binary tree whose nodes point away from the last use.
  enum class Victim { kOldest, kNearlyOldest, kRandom };

  struct Entry {
    Line line = kNone;
    Cycles asked = 0;
    float delay = 0;  // From then until it arrives.
    bool dirty = false;
    bool guessed = false;  // By the hardware prefetcher, and not yet used.

    // A core whose clock is behind the one that asked waits as if it had asked itself.
    [[nodiscard]] Cycles ready(Cycles now) const {
      return std::max(now, std::min(now, asked) + delay);
    }
  };

  // The number of sets must come out as a power of two.
  Cache(int entries, int ways, Victim victim = Victim::kOldest)
      : ways_(ways),
        set_mask_(entries / ways - 1),
        victim_(victim),
        entries_(entries),
        trees_(entries / ways) {}

  Entry* find(Line line) {
    for (Entry& entry : set_of(line)) {
      if (entry.line == line) return &entry;
    }
    return nullptr;
  }

  // As find, and makes the line its set's newest.
  Entry* touch(Line line) {
    Entry* entry = find(line);
    return entry != nullptr ? make_newest(entry) : nullptr;
  }

  // Returns what had to leave.
  Entry insert(const Entry& entry) {
    const std::span set = set_of(entry.line);
    Entry* place = find_empty(set);
    if (place == nullptr) place = &set[way_to_replace(entry.line)];
    const Entry victim = std::exchange(*place, entry);
    make_newest(place);
    return victim;
  }

 private:
  std::span<Entry> set_of(Line line) { return {&entries_[(line & set_mask_) * ways_], ways_}; }

  static Entry* find_empty(std::span<Entry> set) {
    const auto empty = std::ranges::find(set, kNone, &Entry::line);
    return empty == set.end() ? nullptr : &*empty;
  }

  std::size_t way_to_replace(Line line) {
    if (victim_ == Victim::kOldest) return ways_ - 1;
    if (victim_ == Victim::kRandom) return random_() % ways_;
    std::size_t node = 1;
    while (node < ways_) node = 2 * node + (trees_[line & set_mask_][node] ? 1 : 0);
    return node - ways_;
  }

  Entry* make_newest(Entry* entry) {
    const Entry* first = set_of(entry->line).data();
    if (victim_ == Victim::kOldest) {
      for (; entry != first; --entry) std::swap(entry[0], entry[-1]);
    } else {
      for (std::size_t node = ways_ + (entry - first); node > 1; node /= 2) {
        trees_[entry->line & set_mask_][node / 2] = node % 2 == 0;
      }
    }
    return entry;
  }

  std::size_t ways_;
  Line set_mask_;
  Victim victim_;
  std::vector<Entry> entries_;
  std::vector<std::bitset<16>> trees_;
  std::minstd_rand random_;
};

}  // namespace sbcformer::cost_model
