// Looks for NaN and infinity with no branch, so that the compiler vectorises it for any processor.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <span>

namespace sbcformer {

template <typename Bits, typename Stored>
bool all_finite(std::span<Stored> values, Bits exponent_mask) {
  // Adding one to an exponent of all ones carries into the sign. Four quarters go side by side,
  // since one chain of results would wait for itself.
  const Bits one = exponent_mask & -exponent_mask;
  const auto carry = [&](std::size_t at) {
    return static_cast<Bits>((std::bit_cast<Bits>(values[at]) & exponent_mask) + one);
  };
  const std::size_t quarter = values.size() / 4;
  std::array<Bits, 4> found{};
  for (std::size_t at = 0; at < quarter; ++at) {
    for (std::size_t part = 0; part < 4; ++part) found[part] |= carry(part * quarter + at);
  }
  for (std::size_t at = 4 * quarter; at < values.size(); ++at) found[0] |= carry(at);
  return ((found[0] | found[1] | found[2] | found[3]) & static_cast<Bits>(exponent_mask + one)) ==
         0;
}

inline bool all_finite(std::span<const float> values) {
  return all_finite(values, std::uint32_t{0x7F800000});
}

}  // namespace sbcformer
