// Pixels in someone else's memory, as cameras and other libraries lay them out.
#pragma once

#include <cstddef>
#include <cstdint>

namespace sbcformer {

// The bytes of a pixel in memory. X is ignored.
enum class PixelFormat { kRgb, kBgr, kRgbx, kBgrx, kGrey };

// Zero for a value that is not a format.
constexpr int bytes_per_pixel(PixelFormat format) {
  switch (format) {
    case PixelFormat::kGrey:
      return 1;
    case PixelFormat::kRgb:
    case PixelFormat::kBgr:
      return 3;
    case PixelFormat::kRgbx:
    case PixelFormat::kBgrx:
      return 4;
  }
  return 0;
}

struct Pixels {
  const std::uint8_t* data = nullptr;  // The top left pixel.
  int width = 0;
  int height = 0;
  std::ptrdiff_t stride = 0;  // Bytes to the next row down. Zero if packed; may be negative.
  PixelFormat format = PixelFormat::kRgb;
  int orientation = 1;  // As in EXIF, from 1 to 8.
};

}  // namespace sbcformer
