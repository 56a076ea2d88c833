// Any part of an image at any size, for the jobs that look at more than the central crop.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "runtime/image/byte_reader.h"
#include "runtime/image/geometry.h"
#include "runtime/include/sbcformer/types.hpp"

namespace sbcformer {

struct View {
  Box box;    // Within the upright image.
  Size size;  // What it is resized to: at least kLeastViewSide a side.
};

inline constexpr int kLeastViewSide = 16;

struct Picture {
  Size size;
  Size whole;                       // Of the upright image that it is a view of.
  std::vector<std::uint8_t> bytes;  // Red, green, blue and a spare byte.

  [[nodiscard]] Pixels pixels() const {
    return {bytes.data(), size.width, size.height, 0, PixelFormat::kRgbx};
  }
};

// `choose` gets the upright image's size. A JPEG is decoded no larger than the view needs, so the
// pixels are near Pillow's and not equal to them. Throws Error.
Picture picture_of(Bytes encoded, const std::function<View(Size)>& choose);

}  // namespace sbcformer
