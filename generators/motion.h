// Finds what has changed in a reduced frame. Maps are (x, y), with a plane c for each colour.
//
// Frames are compared by their detail: each cell's contrast with its surroundings. Light multiplies
// both alike, so exposure, dusk and the soft shadows of clouds leave it nearly as it is.
#pragma once

#include "generators/coordinates.h"
#include "runtime/kernels/cell_flags.h"

namespace sbcformer::generators {

inline Expr largest_of_colours(const std::function<Expr(int)>& of) {
  return max(of(0), of(1), of(2));
}

struct Detail {
  Func level;
  Func column_sum;
  Func output;
};

// `pixels` is (c, x, y).
inline Detail detail_of(const Func& pixels, const Expr& width, const Expr& height) {
  constexpr int kReach = 2;
  constexpr float kDark = 24;  // In the dark, noise would pass for contrast.
  Detail made{Func("level"), Func("column_sum"), Func("detail")};
  made.level(x, y, c) =
      Halide::cast<float>(pixels(c, clamp(x, 0, width - 1), clamp(y, 0, height - 1)));
  Expr column = 0.0F;
  for (int step = -kReach; step <= kReach; ++step) column += made.level(x, y + step, c);
  made.column_sum(x, y, c) = column;
  Expr sum = 0.0F;
  for (int step = -kReach; step <= kReach; ++step) sum += made.column_sum(x + step, y, c);
  const Expr mean = sum / ((2 * kReach + 1) * (2 * kReach + 1));
  made.output(x, y, c) = (made.level(x, y, c) - mean) / (mean + kDark);
  return made;
}

inline Expr squared_change(const Func& detail, const Func& earlier) {
  const Expr change = largest_of_colours(
      [&](int colour) { return abs(detail(x, y, colour) - earlier(x, y, colour)); });
  return change * change;
}

struct Change {
  Func padded_flicker;
  Func output;
};

// The flags of cell_flags.h. `flicker` is how much each cell usually changes, squared.
inline Change change_of(const Func& detail, const Func& background, const Func& recent,
                        const Func& flicker, const Expr& width, const Expr& height) {
  constexpr float kLeastChange = 0.05F;
  constexpr float kFlickers = 2.5F;
  // Another exposure bends the tones, and so scales the detail a little.
  constexpr float kLeastGain = 0.6F;
  constexpr float kMostGain = 1.6F;
  Change made{Func("padded_flicker"), Func("flags")};
  made.padded_flicker(x, y) = flicker(clamp(x, 0, width - 1), clamp(y, 0, height - 1));
  // A branch swings a little further now and then.
  Expr nearby = 0.0F;
  for (int down = -1; down <= 1; ++down) {
    for (int across = -1; across <= 1; ++across)
      nearby = max(nearby, made.padded_flicker(x + across, y + down));
  }
  const Expr limit = kLeastChange * kLeastChange + kFlickers * kFlickers * nearby;

  const Expr excess = largest_of_colours([&](int colour) {
    const Expr least = kLeastGain * background(x, y, colour);
    const Expr most = kMostGain * background(x, y, colour);
    const Expr now = detail(x, y, colour);
    return max(now - max(least, most), min(least, most) - now, 0.0F);
  });
  const auto has_detail = [](const Func& map) {
    return largest_of_colours([&](int colour) { return abs(map(x, y, colour)); }) >
           2 * kLeastChange;
  };
  made.output(x, y) = Halide::cast<std::uint8_t>(
      select(excess * excess > limit, int{kCellChanged}, 0) |
      select(squared_change(detail, recent) > limit, int{kCellMoving}, 0) |
      select(has_detail(detail), int{kCellDetailed}, 0) |
      select(has_detail(background), int{kCellTextured}, 0));
  return made;
}

// Running means, with a rate for each cell.
inline Func learnt_detail(const Func& mean, const Func& detail, const Func& rates) {
  Func learnt("learnt");
  learnt(x, y, c) = mean(x, y, c) + rates(x, y) * (detail(x, y, c) - mean(x, y, c));
  return learnt;
}

inline Func learnt_flicker(const Func& mean, const Func& detail, const Func& recent,
                           const Func& rates) {
  Func learnt("learnt");
  learnt(x, y) = mean(x, y) + rates(x, y) * (squared_change(detail, recent) - mean(x, y));
  return learnt;
}

}  // namespace sbcformer::generators
