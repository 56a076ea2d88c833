// Sizes, ranges and addresses of pixels.
#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/image/resample.h"

namespace sbcformer {

inline constexpr std::ptrdiff_t kPixelBytes = 4;

struct Size {
  int width = 0;
  int height = 0;

  bool operator==(const Size&) const = default;
};

inline std::uint64_t pixels_in(Size size) {
  return std::uint64_t{1} * size.width * size.height;
}

struct Box {
  int x = 0;
  int y = 0;
  int width = 0;
  int height = 0;

  bool operator==(const Box&) const = default;
  [[nodiscard]] int right() const { return x + width; }
  [[nodiscard]] int bottom() const { return y + height; }
};

struct Range {
  int begin = 0;
  int end = 0;

  [[nodiscard]] int length() const { return end - begin; }
};

inline std::uint8_t* row_of(const PixelRows& rows, int row) {
  return rows.data + row * rows.stride;
}

inline PixelRows rows_of(const PixelRows& rows, Range range) {
  return {row_of(rows, range.begin), rows.width, range.length(), rows.stride};
}

}  // namespace sbcformer
