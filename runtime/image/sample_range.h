// Thermal and machine-vision cameras store 10 to 14 bits, or a narrow band of temperatures, in 16.
// The high bytes are then a nearly flat picture, and the file does not say what is black or white.
#pragma once

#include <array>
#include <cstdint>

#include "runtime/image/byte_reader.h"

namespace sbcformer {

class SampleRange {
 public:
  // Takes pixels of four big-endian samples, whose last is ignored.
  void add(Bytes pixels);
  // Throws an Error that names the range, if it is such a picture.
  void check() const;

 private:
  std::array<std::uint64_t, 256> high_bytes_{};
  std::uint64_t count_ = 0;
  int least_ = 0xffff;
  int most_ = 0;
  bool only_eight_bits_ = true;
};

}  // namespace sbcformer
