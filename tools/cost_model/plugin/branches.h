// Guesses which block of code comes next, from those that came before.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace sbcformer::cost_model {

class BranchPredictor {
 public:
  // Returns whether it had expected this one.
  bool arrive(std::uint64_t address) {
    const auto block = static_cast<std::uint32_t>(address / 4 * 0x9E3779B97F4A7C15 >> 32);
    const std::size_t slot = history_ * 0x9E3779B97F4A7C15 >> (64 - kTableBits);
    history_ = history_ << (64 / kRemembered) ^ block >> 24;
    return std::exchange(next_[slot], block) == block;
  }

 private:
  static constexpr int kRemembered = 16;  // So it foresees the end of a loop of fewer turns.
  static constexpr int kTableBits = 14;

  std::uint64_t history_ = 0;
  std::vector<std::uint32_t> next_ = std::vector<std::uint32_t>(1 << kTableBits);
};

}  // namespace sbcformer::cost_model
