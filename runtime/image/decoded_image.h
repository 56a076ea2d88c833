// The Decoder for formats whose libraries give the whole image at once.
#pragma once

#include <cstdint>
#include <cstring>
#include <memory>
#include <utility>

#include "runtime/image/decoder.h"

namespace sbcformer {

class DecodedImage final : public Decoder {
 public:
  // `pixels` has no gaps between rows.
  DecodedImage(std::shared_ptr<const std::uint8_t> pixels, Size size, Orientation orientation)
      : pixels_(std::move(pixels)), size_(size), orientation_(orientation) {}

  [[nodiscard]] Size size() const override { return size_; }
  [[nodiscard]] Orientation orientation() const override { return orientation_; }

  Range select(Range columns, int first_row) override {
    columns_ = columns;
    next_row_ = first_row;
    return columns;
  }

  void read(const PixelRows& rows) override {
    for (int y = 0; y < rows.height; ++y, ++next_row_) {
      const std::ptrdiff_t first_pixel = next_row_ * size_.width + columns_.begin;
      std::memcpy(row_of(rows, y), pixels_.get() + first_pixel * kPixelBytes,
                  columns_.length() * kPixelBytes);
    }
  }

 private:
  std::shared_ptr<const std::uint8_t> pixels_;
  Size size_;
  Orientation orientation_;
  Range columns_;
  std::ptrdiff_t next_row_ = 0;
};

}  // namespace sbcformer
