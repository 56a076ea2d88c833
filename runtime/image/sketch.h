// A crop reduced to 16x16 cells, to tell whether two pictures show the same scene. It compares
// their edges, so exposure, noise and compression do not count.
#pragma once

#include <array>
#include <cstdint>

#include "runtime/image/crop.h"

namespace sbcformer {

// Photos of different things stay below this, even if they are of one kind.
inline constexpr float kSameScene = 0.65F;

class Sketch {
 public:
  explicit Sketch(const Crop& crop);

  [[nodiscard]] Sketch mirrored() const;
  [[nodiscard]] Sketch transposed() const;

  // A correlation, at the best shift of up to a cell. Zero if either picture is flat.
  [[nodiscard]] float likeness(const Sketch& other) const;
  // Rises with that, in a thousandth of the time. It is for picking candidates.
  [[nodiscard]] int rough_likeness(const Sketch& other) const;

 private:
  static constexpr int kSide = 16;
  static constexpr int kRow = kSide * 3;

  void draw_outline();

  std::array<std::uint8_t, std::size_t{kSide} * kRow> cells_{};
  // The grey edges between 8x8 cells, scaled to a length of 127.
  std::array<std::int16_t, std::size_t{2} * 8 * 7> outline_{};
};

}  // namespace sbcformer
