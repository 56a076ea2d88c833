#include "runtime/image/resize.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <vector>

#include "runtime/image/crop_axis.h"

namespace sbcformer {
namespace {

// Few enough that decoded rows are still in the cache when they are filtered.
constexpr int kRowsPerBatch = 16;
constexpr int kOutputsPerBand = 8;
// What resample_down needs. It also covers the taps that resample_across adds to a narrow image.
constexpr int kMinColumns = 16;
static_assert(kLeastViewSide >= kMinColumns);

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

Size turned(Size size, Orientation orientation) {
  return orientation.transposed ? Size{size.height, size.width} : size;
}

struct Selection {
  CropAxis across;
  CropAxis down;
  Range columns;
  Range rows;
};

Selection select_source(Decoder& decoder, const CropAxis& across, const CropAxis& down) {
  const Range rows = down.source(down.all_outputs());
  return {across, down, decoder.select(across.source(across.all_outputs()), rows.begin), rows};
}

Filter filter_across(const Selection& source) {
  return source.across.filter(source.across.all_outputs(), source.columns, kTapMultiple);
}

void resize_across_then_down(Decoder& decoder, const Selection& source, const PixelRows& result) {
  const int height = source.rows.length();
  const Filter across = filter_across(source);
  PixelBuffer batch(source.columns.length(), kRowsPerBatch);
  PixelBuffer narrowed(result.width, height);
  for (int top = 0; top < height; top += kRowsPerBatch) {
    const Range rows{top, std::min(top + kRowsPerBatch, height)};
    const PixelRows decoded = batch.rows({0, rows.length()});
    decoder.read(decoded);
    resample_across(decoded, across, narrowed.rows(rows));
  }
  resample_down(narrowed.rows({0, height}), source.down.filter({0, result.height}, source.rows, 1),
                result);
}

Range band_at(int top, const CropAxis& down) {
  return {top, std::min(top + kOutputsPerBand, down.all_outputs().end)};
}

int tallest_band(const CropAxis& down) {
  int tallest = 0;
  for (int top = 0; top < down.all_outputs().end; top += kOutputsPerBand) {
    tallest = std::max(tallest, down.source(band_at(top, down)).length());
  }
  return tallest;
}

// A band of decoded rows slides down the image, keeping those that the next outputs share.
void resize_down_then_across(Decoder& decoder, const Selection& source, const PixelRows& result) {
  PixelBuffer band(source.columns.length(), tallest_band(source.down));
  PixelBuffer shortened(source.columns.length(), result.height);
  Range held{source.rows.begin, source.rows.begin};
  for (int top = 0; top < result.height; top += kOutputsPerBand) {
    const Range outputs = band_at(top, source.down);
    const Range needed = source.down.source(outputs);
    const PixelRows rows = band.rows({0, needed.length()});
    const int shared = held.end - needed.begin;
    std::memmove(rows.data, row_of(rows, needed.begin - held.begin), shared * rows.stride);
    decoder.read(band.rows({shared, rows.height}));
    held = needed;
    resample_down(rows, source.down.filter(outputs, held, 1), shortened.rows(outputs));
  }
  resample_across(shortened.rows({0, result.height}), filter_across(source), result);
}

template <std::size_t kBytesKept>
void turn_upright(const PixelRows& stored, Orientation orientation, std::uint8_t* upright) {
  const std::uint8_t* corner = row_of(stored, orientation.reverse_rows ? stored.height - 1 : 0) +
                               (orientation.reverse_columns ? (stored.width - 1) * kPixelBytes : 0);
  std::ptrdiff_t step_right = orientation.reverse_columns ? -kPixelBytes : kPixelBytes;
  std::ptrdiff_t step_down = orientation.reverse_rows ? -stored.stride : stored.stride;
  if (orientation.transposed) std::swap(step_right, step_down);

  const Size size = turned({stored.width, stored.height}, orientation);
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x, upright += kBytesKept) {
      std::memcpy(upright, corner + y * step_down + x * step_right, kBytesKept);
    }
  }
}

// The axes are the stored image's.
template <std::size_t kBytesKept>
void resize(Decoder& decoder, Orientation orientation, const CropAxis& across, const CropAxis& down,
            std::uint8_t* upright) {
  const Selection source = select_source(decoder, across, down);
  PixelBuffer resized(across.all_outputs().end, down.all_outputs().end);
  const PixelRows result = resized.rows(down.all_outputs());
  // Each pass rounds to bytes, so order matters: the upright picture's horizontal pass comes first.
  if (orientation.transposed) {
    resize_down_then_across(decoder, source, result);
  } else {
    resize_across_then_down(decoder, source, result);
  }
  decoder.finish();
  turn_upright<kBytesKept>(result, orientation, upright);
}

}  // namespace

void resize_and_crop(Decoder& decoder, Crop& crop) {
  const Orientation orientation = decoder.orientation();
  const auto [width, height] = decoder.size();
  const int short_side = std::min(width, height);
  resize<3>(decoder, orientation, CropAxis(width, short_side, orientation.reverse_columns),
            CropAxis(height, short_side, orientation.reverse_rows), crop.data());
}

Picture resize_view(Decoder& decoder, const std::function<View(Size)>& choose) {
  const Orientation orientation = decoder.orientation();
  const Size whole = turned(decoder.size(), orientation);
  const auto [box, size] = choose(whole);
  const double factor = decoder.reduce(std::min(box.width / size.width, box.height / size.height));

  const Size corner = turned({box.x, box.y}, orientation);
  const Size extent = turned({box.width, box.height}, orientation);
  const Size count = turned(size, orientation);
  const auto axis = [&](int Size::* side, bool reversed) {
    return CropAxis(decoder.size().*side, corner.*side / factor, extent.*side / factor, count.*side,
                    reversed);
  };
  Picture picture{size, whole, std::vector<std::uint8_t>(pixels_in(size) * kPixelBytes)};
  resize<kPixelBytes>(decoder, orientation, axis(&Size::width, orientation.reverse_columns),
                      axis(&Size::height, orientation.reverse_rows), picture.bytes.data());
  return picture;
}

}  // namespace sbcformer
