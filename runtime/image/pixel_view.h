// Pixels in someone else's memory, as cameras and other libraries lay them out.
#pragma once

#include "runtime/include/sbcformer/types.hpp"

namespace sbcformer {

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

}  // namespace sbcformer
