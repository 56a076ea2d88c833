// The plain types of the C++ interface. Include sbcformer.hpp instead.
#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>

namespace sbcformer {

// What the library throws for bad input or a failed device.
class Exception : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The arithmetic of the dense layers.
enum class Precision { kFp32, kInt8 };

// The bytes of a pixel, in their order in memory. An x is ignored.
enum class PixelFormat { kRgb, kBgr, kRgbx, kBgrx, kGrey };

// A picture in the caller's memory.
struct Pixels {
  static constexpr std::int64_t kMaxCount = 250'000'000;

  const std::uint8_t* data = nullptr;  // The top left pixel.
  int width = 0;
  int height = 0;
  std::ptrdiff_t stride = 0;  // Bytes from a row to the one below. Zero means no padding.
  PixelFormat format = PixelFormat::kRgb;
  int orientation = 1;  // As in EXIF, from 1 (upright) to 8.
};

}  // namespace sbcformer
