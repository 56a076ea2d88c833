// The order of the floating-point operations is Pillow's, since it decides how weights round.
#include "runtime/image/crop_axis.h"

#include <algorithm>
#include <cmath>
#include <cstddef>

#include "runtime/base/variant.h"

namespace sbcformer {
namespace {

constexpr double kCubicRadius = 2;
constexpr double kWeightOfOne = 1 << 22;

double keys_cubic(double distance) {
  constexpr double kSlope = -0.5;
  const double x = std::abs(distance);
  if (x < 1) return ((kSlope + 2) * x - (kSlope + 3)) * x * x + 1;
  if (x < 2) return (((x - 5) * x + 8) * x - 4) * kSlope;
  return 0;
}

std::int64_t half_rounded_to_even(std::int64_t number) {
  const std::int64_t half = number / 2;
  return half + (number % 2) * (half % 2);
}

}  // namespace

CropAxis::CropAxis(int stored_length, int short_side, bool reversed)
    : length_(stored_length), count_(kInputSide), reversed_(reversed) {
  const std::int64_t resized = std::int64_t{kResizedSide} * stored_length / short_side;
  scale_ = stored_length / static_cast<double>(resized);
  stretch_ = std::max(scale_, 1.0);
  offset_ = static_cast<double>(half_rounded_to_even(resized - kInputSide));
}

CropAxis::CropAxis(int stored_length, double first, double length, int count, bool reversed)
    : length_(stored_length),
      count_(count),
      reversed_(reversed),
      scale_(length / count),
      stretch_(std::max(scale_, 1.0)),
      offset_(first / scale_) {}

Range CropAxis::source(Range outputs) const {
  return {stored_window(outputs.begin).begin, stored_window(outputs.end - 1).end};
}

Filter CropAxis::filter(Range outputs, Range held, int tap_multiple) const {
  int longest = 0;
  for (int output = outputs.begin; output < outputs.end; ++output) {
    longest = std::max(longest, stored_window(output).length());
  }
  Filter result{.taps = (longest + tap_multiple - 1) / tap_multiple * tap_multiple};
  result.first.resize(outputs.length());
  result.weights.resize(result.first.size() * result.taps);

  const int last_start = std::max(held.length() - result.taps, 0);
  for (std::ptrdiff_t i = 0; i < outputs.length(); ++i) {
    const int output = outputs.begin + static_cast<int>(i);
    const int start = stored_window(output).begin - held.begin;
    result.first[i] = std::min(start, last_start);
    write_weights(output, &result.weights[i * result.taps + start - result.first[i]]);
  }
  return result;
}

double CropAxis::upright_centre(int output) const {
  return (offset_ + (reversed_ ? count_ - 1 - output : output) + 0.5) * scale_;
}

Range CropAxis::upright_window(int output) const {
  const double centre = upright_centre(output);
  const double radius = kCubicRadius * stretch_;
  const auto nearest = [&](double edge) {
    return std::clamp(static_cast<int>(std::floor(edge + 0.5)), 0, length_);
  };
  return {nearest(centre - radius), nearest(centre + radius)};
}

Range CropAxis::stored_window(int output) const {
  const Range window = upright_window(output);
  return reversed_ ? Range{length_ - window.end, length_ - window.begin} : window;
}

void CropAxis::write_weights(int output, std::int32_t* weights) const {
  const Range window = upright_window(output);
  const double centre = upright_centre(output);
  const double shrink = 1 / stretch_;
  const auto raw_weight = [&](int pixel) { return keys_cubic((pixel - centre + 0.5) * shrink); };

  double sum = 0;
  for (int pixel = window.begin; pixel < window.end; ++pixel) sum += raw_weight(pixel);
  for (int pixel = window.begin; pixel < window.end; ++pixel) {
    const double weight = raw_weight(pixel) / sum * kWeightOfOne;
    weights[pixel - window.begin] = static_cast<std::int32_t>(weight + std::copysign(0.5, weight));
  }
  if (reversed_) std::reverse(weights, weights + window.length());
}

}  // namespace sbcformer
