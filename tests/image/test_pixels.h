// Seeded random images for the tests.
#pragma once

#include <algorithm>
#include <cstdint>
#include <random>
#include <vector>

#include "runtime/image/geometry.h"

namespace sbcformer {

inline int random_between(std::mt19937& random, int low, int high) {
  return std::uniform_int_distribution(low, high)(random);
}

struct TestPixels {
  // Noise, with `gap` more pixels at the end of each row.
  TestPixels(std::mt19937& random, Size image_size, int gap = 0)
      : size(image_size), stride((size.width + gap) * kPixelBytes), bytes(stride * size.height) {
    std::ranges::generate(bytes, [&] { return static_cast<std::uint8_t>(random()); });
  }

  PixelRows rows() { return {bytes.data(), size.width, size.height, stride}; }
  std::uint8_t* at(int x, int y) { return row_of(rows(), y) + x * kPixelBytes; }

  Size size;
  std::ptrdiff_t stride;
  std::vector<std::uint8_t> bytes;
};

}  // namespace sbcformer
