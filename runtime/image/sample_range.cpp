#include "runtime/image/sample_range.h"

#include <algorithm>

namespace sbcformer {

void SampleRange::add(Bytes pixels) {
  for (std::size_t pixel = 0; pixel < pixels.size(); pixel += 8) {
    for (std::size_t at = pixel; at < pixel + 6; at += 2) {
      const int high = pixels[at];
      const int low = pixels[at + 1];
      if (high == low && (high == 0 || high == 0xff)) continue;  // Margins and stamped text.
      ++count_;
      ++high_bytes_[high];
      least_ = std::min(least_, high << 8 | low);
      most_ = std::max(most_, high << 8 | low);
      only_eight_bits_ &= low == high || low == 0;
    }
  }
}

void SampleRange::check() const {
  constexpr int kFourteenBits = 64;
  constexpr int kFewestLevels = 32;
  if (only_eight_bits_ || least_ == most_) return;
  // A sensor has a few dead and hot pixels.
  const std::uint64_t outliers = count_ / 100;
  int darkest = 0;
  int brightest = 255;
  for (std::uint64_t seen = 0; (seen += high_bytes_[darkest]) <= outliers;) ++darkest;
  for (std::uint64_t seen = 0; (seen += high_bytes_[brightest]) <= outliers;) --brightest;
  if (brightest >= kFourteenBits && brightest - darkest >= kFewestLevels) return;
  throw Error(
      "the 16-bit picture uses only the range {} to {} of 0 to 65535, and does not say what is "
      "white; scale it to 8 bits as the model's own photos were",
      std::max(least_, darkest << 8), std::min(most_, brightest << 8 | 0xff));
}

}  // namespace sbcformer
