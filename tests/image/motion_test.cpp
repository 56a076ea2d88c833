// The motion kernels against plain loops.
#include <gtest/gtest.h>

#include <cmath>

#include "apps/tasks/motion/regions.h"
#include "tests/image/test_pixels.h"

namespace sbcformer::tasks {
namespace {

constexpr int kCases = 12;

Size random_grid(std::mt19937& random) {
  return {kCellMultiple * random_between(random, 2, 20), random_between(random, 16, 160)};
}

template <typename Map>
Map random_map(std::mt19937& random, Size size, float least, float most) {
  Map map(size);
  for (float& value : map.values) value = std::uniform_real_distribution(least, most)(random);
  return map;
}

// Of the nearest cell within the grid.
int index_of(Size size, int x, int y) {
  return std::clamp(y, 0, size.height - 1) * size.width + std::clamp(x, 0, size.width - 1);
}

float largest_of_colours(const Detail& one, const Detail& other, int cell, const auto& measure) {
  float largest = 0;
  for (std::size_t at = cell; at < one.values.size(); at += pixels_in(one.size))
    largest = std::max(largest, measure(one.values[at], other.values[at]));
  return largest;
}

float squared_difference(float one, float other) {
  return (one - other) * (one - other);
}

TEST(Motion, DetailIsTheContrastWithTheSurroundings) {
  std::mt19937 random(1);
  for (int round = 0; round < kCases; ++round) {
    const Size size = round == 0 ? Size{160, 160} : random_grid(random);
    const Picture cells{size, size, TestPixels(random, size).bytes};
    const Detail detail = detail_of(cells);
    for (int at = 0; at < std::ssize(detail.values); ++at) {
      const auto [colour, cell] = std::div(at, size.width * size.height);
      const auto [y, x] = std::div(cell, size.width);
      double mean = 0;
      for (int near = 0; near < 25; ++near)
        mean += cells.bytes[4 * index_of(size, x + near % 5 - 2, y + near / 5 - 2) + colour] / 25.0;
      ASSERT_NEAR(detail.values[at], (cells.bytes[4 * cell + colour] - mean) / (mean + 24), 1e-5);
    }
  }
}

TEST(Motion, FlagsFollowTheirDefinitions) {
  std::mt19937 random(2);
  for (int round = 0; round < kCases; ++round) {
    const Size size = random_grid(random);
    const auto [frame, still, recent] = std::array{random_map<Detail>(random, size, -0.15F, 0.15F),
                                                   random_map<Detail>(random, size, -0.15F, 0.15F),
                                                   random_map<Detail>(random, size, -0.15F, 0.15F)};
    const auto flicker = random_map<Plane>(random, size, 0, 0.002F);
    const Flags flags = changes_in(frame, still, recent, flicker);
    for (int cell = 0; cell < std::ssize(flags.values); ++cell) {
      const auto [y, x] = std::div(cell, size.width);
      float nearby = 0;
      for (int near = 0; near < 9; ++near)
        nearby =
            std::max(nearby, flicker.values[index_of(size, x + near % 3 - 1, y + near / 3 - 1)]);
      const float limit = 0.05F * 0.05F + 2.5F * 2.5F * nearby;
      const float excess = largest_of_colours(frame, still, cell, [](float now, float before) {
        const auto [least, most] = std::minmax({0.6F * before, 1.6F * before});
        return squared_difference(now, std::clamp(now, least, most));
      });
      const auto strength = [&](const Detail& map) {
        return largest_of_colours(map, map, cell,
                                  [](float value, float) { return std::abs(value); });
      };
      const auto expect = [&](std::uint8_t flag, float margin) {
        if (std::abs(margin) < 1e-7) return;
        ASSERT_EQ((flags.values[cell] & flag) != 0, margin > 0) << int{flag} << " at " << cell;
      };
      expect(kCellChanged, excess - limit);
      expect(kCellMoving, largest_of_colours(frame, recent, cell, squared_difference) - limit);
      expect(kCellDetailed, strength(frame) - 0.1F);
      expect(kCellTextured, strength(still) - 0.1F);
    }
  }
}

TEST(Motion, MeansMoveOnceAtEachCellsRate) {
  std::mt19937 random(3);
  for (int round = 0; round < kCases; ++round) {
    const Size size = random_grid(random);
    const auto frame = random_map<Detail>(random, size, -1, 1);
    const auto before = random_map<Detail>(random, size, -1, 1);
    const auto rates = random_map<Plane>(random, size, 0, 1);
    const auto flicker = random_map<Plane>(random, size, 0, 1);
    Detail mean = before;
    Plane learnt = flicker;
    learn_detail(mean, frame, rates);
    learn_flicker(learnt, frame, before, rates);
    for (int at = 0; at < std::ssize(mean.values); ++at) {
      const int cell = at % (size.width * size.height);
      const float rate = rates.values[cell];
      ASSERT_NEAR(mean.values[at], std::lerp(before.values[at], frame.values[at], rate), 1e-6);
      const float change = largest_of_colours(frame, before, cell, squared_difference);
      ASSERT_NEAR(learnt.values[cell], std::lerp(flicker.values[cell], change, rate), 1e-5);
    }
  }
}

TEST(Motion, ABrokenOutlineIsOneRegionAndASpeckIsNone) {
  Flags flags({160, 90});
  for (const Box& box : {Box{10, 10, 20, 2}, Box{10, 16, 2, 14}, Box{16, 28, 14, 2},
                         Box{60, 60, 3, 3}, Box{150, 80, 10, 10}}) {
    flags.fill(box, kCellChanged);
  }
  const std::vector<Region> regions = regions_in(flags);
  ASSERT_EQ(regions.size(), 2U);
  EXPECT_EQ(regions[0].box, (Box{150, 80, 10, 10}));
  EXPECT_EQ(regions[1].box, (Box{10, 10, 20, 20}));
}

}  // namespace
}  // namespace sbcformer::tasks
