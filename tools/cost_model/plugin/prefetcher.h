// A core's hardware prefetcher, which follows misses that come at a constant stride.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "tools/cost_model/plugin/board.h"

namespace sbcformer::cost_model {

class Prefetcher {
 public:
  explicit Prefetcher(const Board& board)
      : distance_(board.prefetch_lines), streams_(board.streams) {}

  // Calls fetch(line, into_l1) for each guess.
  template <typename Fetch>
  void observe(Line line, const Fetch& fetch) {
    if (streams_.empty()) return;
    const auto step = [&](const Stream& from) { return static_cast<long>(line - from.last); };
    auto found = std::ranges::find_if(streams_, [&](const Stream& each) {
      return each.stride != 0 && (step(each) == each.stride || step(each) == 2 * each.stride);
    });
    if (found != streams_.end()) {
      found->ahead = std::max<long>(found->ahead - step(*found) / found->stride, 0);
      // Two lines for each one used, so that a short stream wastes little.
      for (int more = 0; more < 2 && found->ahead < distance_; ++more) {
        fetch(line + ++found->ahead * found->stride, false);
      }
      for (long ahead = 1; ahead <= std::min(found->ahead, kLinesInL1); ++ahead) {
        fetch(line + ahead * found->stride, true);
      }
    } else {
      found = std::ranges::find_if(streams_, [&](const Stream& each) {
        return each.ahead == 0 && std::abs(step(each)) <= kLongestStride;
      });
      const long stride = found == streams_.end() ? 0 : step(*found);
      if (found == streams_.end()) --found;
      *found = {.stride = stride};
    }
    found->last = line;
    std::rotate(streams_.begin(), found, found + 1);
  }

 private:
  static constexpr long kLongestStride = 32;
  static constexpr long kLinesInL1 = 3;

  struct Stream {
    Line last = 0;
    long stride = 0;
    long ahead = 0;
  };

  int distance_;
  std::vector<Stream> streams_;  // Newest first.
};

}  // namespace sbcformer::cost_model
