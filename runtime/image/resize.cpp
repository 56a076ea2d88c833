#include "runtime/image/resize.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <vector>

#include "runtime/image/crop_axis.h"

namespace sbcformer {
namespace {

constexpr Range kWholeCrop{0, kInputSide};
// Few enough that decoded rows are still in the cache when they are filtered.
constexpr int kRowsPerBatch = 16;
constexpr int kOutputsPerBand = 8;
static_assert(kInputSide % kOutputsPerBand == 0);
// What resample_down needs. It also covers the taps that resample_across adds to a narrow image.
constexpr int kMinColumns = 16;

class PixelBuffer {
 public:
  PixelBuffer(int width, int height)
      : width_(std::max(width, kMinColumns)), bytes_(width_ * kPixelBytes * height) {}

  PixelRows rows(Range range) {
    return rows_of({.data = bytes_.data(), .width = width_, .stride = width_ * kPixelBytes}, range);
  }

 private:
  int width_;
  std::vector<std::uint8_t> bytes_;
};

struct Selection {
  CropAxis across;
  CropAxis down;
  Range columns;
  Range rows;
};

Selection select_source(Decoder& decoder, Orientation orientation) {
  const Size size = decoder.size();
  const int short_side = std::min(size.width, size.height);
  const CropAxis across(size.width, short_side, orientation.reverse_columns);
  const CropAxis down(size.height, short_side, orientation.reverse_rows);
  const Range rows = down.source(kWholeCrop);
  return {across, down, decoder.select(across.source(kWholeCrop), rows.begin), rows};
}

void resize_across_then_down(Decoder& decoder, const Selection& source, const PixelRows& result) {
  const int height = source.rows.length();
  const Filter across = source.across.filter(kWholeCrop, source.columns, kTapMultiple);
  PixelBuffer batch(source.columns.length(), kRowsPerBatch);
  PixelBuffer narrowed(kInputSide, height);
  for (int top = 0; top < height; top += kRowsPerBatch) {
    const Range rows{top, std::min(top + kRowsPerBatch, height)};
    const PixelRows decoded = batch.rows({0, rows.length()});
    decoder.read(decoded);
    resample_across(decoded, across, narrowed.rows(rows));
  }
  resample_down(narrowed.rows({0, height}), source.down.filter(kWholeCrop, source.rows, 1), result);
}

int tallest_band(const CropAxis& down) {
  int tallest = 0;
  for (int top = 0; top < kInputSide; top += kOutputsPerBand) {
    tallest = std::max(tallest, down.source({top, top + kOutputsPerBand}).length());
  }
  return tallest;
}

// A band of decoded rows slides down the image, keeping those that the next outputs share.
void resize_down_then_across(Decoder& decoder, const Selection& source, const PixelRows& result) {
  PixelBuffer band(source.columns.length(), tallest_band(source.down));
  PixelBuffer shortened(source.columns.length(), kInputSide);
  Range held{source.rows.begin, source.rows.begin};
  for (int top = 0; top < kInputSide; top += kOutputsPerBand) {
    const Range outputs{top, top + kOutputsPerBand};
    const Range needed = source.down.source(outputs);
    const PixelRows rows = band.rows({0, needed.length()});
    const int shared = held.end - needed.begin;
    std::memmove(rows.data, row_of(rows, needed.begin - held.begin), shared * rows.stride);
    decoder.read(band.rows({shared, rows.height}));
    held = needed;
    resample_down(rows, source.down.filter(outputs, held, 1), shortened.rows(outputs));
  }
  resample_across(shortened.rows(kWholeCrop),
                  source.across.filter(kWholeCrop, source.columns, kTapMultiple), result);
}

void turn_upright(const PixelRows& stored, Orientation orientation, Crop& crop) {
  constexpr int kLast = kInputSide - 1;
  const std::uint8_t* corner = row_of(stored, orientation.reverse_rows ? kLast : 0) +
                               (orientation.reverse_columns ? kLast * kPixelBytes : 0);
  std::ptrdiff_t step_right = orientation.reverse_columns ? -kPixelBytes : kPixelBytes;
  std::ptrdiff_t step_down = orientation.reverse_rows ? -stored.stride : stored.stride;
  if (orientation.transposed) std::swap(step_right, step_down);

  std::uint8_t* upright = crop.data();
  for (int y = 0; y < kInputSide; ++y) {
    for (int x = 0; x < kInputSide; ++x, upright += 3) {
      std::memcpy(upright, corner + y * step_down + x * step_right, 3);
    }
  }
}

}  // namespace

void resize_and_crop(Decoder& decoder, Crop& crop) {
  const Orientation orientation = decoder.orientation();
  const Selection source = select_source(decoder, orientation);
  PixelBuffer resized(kInputSide, kInputSide);
  const PixelRows result = resized.rows(kWholeCrop);
  // Each pass rounds to bytes, so order matters: the upright picture's horizontal pass comes first.
  if (orientation.transposed) {
    resize_down_then_across(decoder, source, result);
  } else {
    resize_across_then_down(decoder, source, result);
  }
  decoder.finish();
  turn_upright(result, orientation, crop);
}

}  // namespace sbcformer
