// What the motion kernel says of each cell of a frame, as the bits of a byte.
#pragma once

#include <cstdint>

namespace sbcformer {

inline constexpr std::uint8_t kCellChanged = 1;   // It differs from the background.
inline constexpr std::uint8_t kCellMoving = 2;    // It differs from the last few frames.
inline constexpr std::uint8_t kCellDetailed = 4;  // The frame has detail there.
inline constexpr std::uint8_t kCellTextured = 8;  // The background has detail there.

// The kernels take rows of a multiple of this many cells.
inline constexpr int kCellMultiple = 8;

}  // namespace sbcformer
