// A crop reduced to 16x16 cells, to tell whether two pictures show the same scene. It compares
// their edges, so exposure, noise and compression do not count.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "runtime/image/crop.h"

namespace sbcformer {

// Photos of different things stay below this, even if they are of one kind.
inline constexpr float kSameScene = 0.65F;

class Sketch {
 public:
  static constexpr int kSide = 16;
  using Cells = std::array<std::uint8_t, std::size_t{kSide} * kSide * 3>;  // As a Crop's pixels.

  explicit Sketch(const Crop& crop);
  explicit Sketch(const Cells& cells) : cells_(cells) { draw_outline(); }

  // Itself, and its seven mirror images and quarter turns.
  [[nodiscard]] std::vector<Sketch> views() const;

  // A correlation, at the best shift of up to a fifth of the side. Zero if either picture is flat.
  [[nodiscard]] float likeness(const Sketch& other) const;
  // The same from 8x8 grey cells, shifted by up to 0 or 1 of them: quick enough to pick candidates.
  [[nodiscard]] float rough_likeness(const Sketch& other, int most_shift = 0) const;

 private:
  static constexpr int kRow = kSide * 3;

  static constexpr int kMostShift = 3;
  // The differences of each inner cell's two neighbours, across and then down. Zeros follow each
  // row and lie around each map, so that a shift is an offset.
  static constexpr int kInner = kSide - 2;
  static constexpr int kPitch = (kInner + kMostShift) * 3;
  static constexpr int kMargin = kMostShift * (kPitch + 3);
  static constexpr int kMap = kInner * kPitch + kMargin;
  using Edges = std::array<std::int16_t, kMargin + 2 * kMap>;

  [[nodiscard]] Sketch mirrored() const;
  [[nodiscard]] Sketch transposed() const;
  [[nodiscard]] Edges edges() const;
  void draw_outline();

  Cells cells_{};
  // The grey edges between 8x8 cells, laid out likewise and scaled to one length.
  static constexpr int kOutlineMargin = 9;
  std::array<std::int16_t, 128 + 2 * kOutlineMargin> outline_{};
};

}  // namespace sbcformer
