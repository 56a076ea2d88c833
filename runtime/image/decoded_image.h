// The Decoder for pixels that are already in memory.
#pragma once

#include <cstdint>
#include <cstring>
#include <memory>
#include <utility>

#include "runtime/image/decoder.h"
#include "runtime/image/memory_budget.h"
#include "runtime/image/pixel_view.h"

namespace sbcformer {

class DecodedImage final : public Decoder {
 public:
  // Needs a stride, and goes by `orientation`. `owner`, if any, keeps the pixels alive, and `lease`
  // accounts for them.
  explicit DecodedImage(const Pixels& pixels, Orientation orientation = {},
                        std::shared_ptr<const void> owner = nullptr,
                        std::unique_ptr<MemoryLease> lease = nullptr, Bytes exif = {})
      : pixels_(pixels),
        orientation_(orientation),
        exif_(exif),
        lease_(std::move(lease)),
        owner_(std::move(owner)) {}

  [[nodiscard]] Size size() const override { return {pixels_.width, pixels_.height}; }
  [[nodiscard]] Bytes exif() const override { return exif_; }
  [[nodiscard]] Orientation orientation() const override { return orientation_; }

  Range select(Range columns, int first_row) override {
    columns_ = columns;
    next_row_ = first_row;
    return columns;
  }

  void read(const PixelRows& rows) override {
    const std::ptrdiff_t left = std::ptrdiff_t{columns_.begin} * bytes_per_pixel(pixels_.format);
    for (int y = 0; y < rows.height; ++y, ++next_row_) {
      convert(pixels_.data + next_row_ * pixels_.stride + left, row_of(rows, y));
    }
  }

 private:
  template <int kStep, int kRed, int kGreen, int kBlue>
  void rearrange(const std::uint8_t* from, std::uint8_t* to) const {
    for (int left = columns_.length(); left > 0; --left, from += kStep, to += kPixelBytes) {
      const std::uint32_t pixel = from[kRed] | from[kGreen] << 8 | from[kBlue] << 16;
      std::memcpy(to, &pixel, kPixelBytes);
    }
  }

  void convert(const std::uint8_t* from, std::uint8_t* to) const {
    switch (pixels_.format) {
      case PixelFormat::kRgb:
        return rearrange<3, 0, 1, 2>(from, to);
      case PixelFormat::kBgr:
        return rearrange<3, 2, 1, 0>(from, to);
      case PixelFormat::kBgrx:
        return rearrange<4, 2, 1, 0>(from, to);
      case PixelFormat::kGrey:
        return rearrange<1, 0, 0, 0>(from, to);
      case PixelFormat::kRgbx:
        std::memcpy(to, from, columns_.length() * kPixelBytes);
    }
  }

  Pixels pixels_;
  Orientation orientation_;
  Bytes exif_;
  std::unique_ptr<MemoryLease> lease_;
  std::shared_ptr<const void> owner_;
  Range columns_;
  std::ptrdiff_t next_row_ = 0;
};

}  // namespace sbcformer
