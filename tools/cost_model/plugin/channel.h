// Something that all cores queue for, such as the memory.
#pragma once

#include <algorithm>
#include <vector>

#include "tools/cost_model/plugin/board.h"

namespace sbcformer::cost_model {

// Cores take turns, so requests come out of order. Each books the first period that has room.
class Channel {
 public:
  // Returns when the request's turn begins.
  Cycles book(Cycles now, Cycles length) {
    auto period = static_cast<std::size_t>(now / kPeriod);
    while (booked(period) >= kPeriod) ++period;
    const Cycles start = std::max(now, period * kPeriod + booked(period));
    for (; length > 0; ++period) {
      const Cycles part = std::min(length, kPeriod - booked(period));
      booked(period) += part;
      length -= part;
    }
    return start;
  }

 private:
  static constexpr Cycles kPeriod = 256;

  Cycles& booked(std::size_t period) {
    if (period >= booked_.size()) booked_.resize(2 * period + 1);
    return booked_[period];
  }

  std::vector<Cycles> booked_;
};

}  // namespace sbcformer::cost_model
