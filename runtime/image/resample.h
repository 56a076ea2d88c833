// The two passes of the resize, run by Halide kernels on the best CPU target.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace sbcformer {

// Rows of four-byte pixels. Every byte of a pixel is filtered alike.
struct PixelRows {
  std::uint8_t* data = nullptr;
  int width = 0;
  int height = 0;
  std::ptrdiff_t stride = 0;  // In bytes.
};

// Output i is clamp((2^21 + sum over t of weights[i * taps + t] * source[first[i] + t]) >> 22).
struct Filter {
  int taps = 0;
  std::vector<std::int32_t> first;
  std::vector<std::int32_t> weights;
};

inline constexpr int kTapMultiple = 4;

// Filters along each row. `filter.taps` is a multiple of kTapMultiple, and every window lies within
// `source.width`. `result` has one column for each output and as many rows as `source`.
void resample_across(const PixelRows& source, const Filter& filter, const PixelRows& result);

// Filters down each column. Every window lies within `source.height`. `result` has one row for each
// output and as many columns as `source`, which must be at least 16.
void resample_down(const PixelRows& source, const Filter& filter, const PixelRows& result);

}  // namespace sbcformer
