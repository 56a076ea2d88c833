// Which pixels along one axis make each pixel of the crop, and their weights, exactly as in Pillow.
#pragma once

#include <cstdint>
#include <vector>

#include "runtime/image/geometry.h"
#include "runtime/image/resample.h"

namespace sbcformer {

// The crop's pixels count in the stored direction here, so that windows move forwards through the
// file. The caller reverses the result of a reversed axis.
class CropAxis {
 public:
  // The network's central crop.
  CropAxis(int stored_length, int short_side, bool reversed);
  // `count` pixels from the part of the upright axis that begins at `first`.
  CropAxis(int stored_length, double first, double length, int count, bool reversed);

  [[nodiscard]] Range all_outputs() const { return {0, count_}; }

  // The stored pixels that these pixels of the crop depend on.
  [[nodiscard]] Range source(Range outputs) const;

  // For a buffer that holds the stored pixels `held`. Its windows stay within the buffer, unless
  // rounding the taps up to `tap_multiple` makes them longer than it.
  [[nodiscard]] Filter filter(Range outputs, Range held, int tap_multiple) const;

 private:
  [[nodiscard]] double upright_centre(int output) const;
  [[nodiscard]] Range upright_window(int output) const;
  [[nodiscard]] Range stored_window(int output) const;
  void write_weights(int output, std::int32_t* weights) const;

  int length_;
  int count_;
  bool reversed_;
  double scale_;    // Stored pixels for each resized pixel.
  double stretch_;  // Shrinking widens the filter, which is the antialiasing.
  double offset_;   // Of the crop in the resized image.
};

}  // namespace sbcformer
