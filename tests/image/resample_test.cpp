// The Halide resize passes against the formula in resample.h.
#include "runtime/image/resample.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <random>

#include "tests/image/test_pixels.h"

namespace sbcformer {
namespace {

constexpr int kOne = 1 << 22;
constexpr int kCases = 60;

// Weights of both signs and a gain near one, so that results clamp at both ends but mostly do not.
Filter random_filter(std::mt19937& random, int outputs, int taps, int source_length) {
  Filter filter{.taps = taps};
  for (int output = 0; output < outputs; ++output) {
    filter.first.push_back(random_between(random, 0, source_length - taps));
    for (int tap = 0; tap < taps; ++tap) {
      filter.weights.push_back(random_between(random, -kOne / taps, 2 * kOne / taps));
    }
  }
  return filter;
}

void filter_one_pixel(const std::uint8_t* line, std::ptrdiff_t step, const Filter& filter,
                      int output, std::uint8_t* result) {
  for (int channel = 0; channel < kPixelBytes; ++channel) {
    std::int64_t sum = kOne / 2;
    for (int tap = 0; tap < filter.taps; ++tap) {
      sum += std::int64_t{filter.weights[output * filter.taps + tap]} *
             line[(filter.first[output] + tap) * step + channel];
    }
    result[channel] = static_cast<std::uint8_t>(std::clamp<std::int64_t>(sum >> 22, 0, 255));
  }
}

enum class Pass : std::uint8_t { kAcross, kDown };

// The gaps between the result's rows are compared too: a pass must leave them alone.
void check_pass(std::mt19937& random, Pass pass, int lines, int outputs, int taps) {
  SCOPED_TRACE(testing::Message() << lines << " lines, " << outputs << " outputs, taps " << taps);
  const bool across = pass == Pass::kAcross;
  const int length = taps + random_between(random, 0, 40);
  const Filter filter = random_filter(random, outputs, taps, length);
  TestPixels source(random, across ? Size{length, lines} : Size{lines, length},
                    random_between(random, 0, 3));
  TestPixels result(random, across ? Size{outputs, lines} : Size{lines, outputs},
                    random_between(random, 0, 3));

  TestPixels expected = result;
  for (int line = 0; line < lines; ++line) {
    for (int output = 0; output < outputs; ++output) {
      if (across) {
        filter_one_pixel(source.at(0, line), kPixelBytes, filter, output,
                         expected.at(output, line));
      } else {
        filter_one_pixel(source.at(line, 0), source.stride, filter, output,
                         expected.at(line, output));
      }
    }
  }
  (across ? resample_across : resample_down)(source.rows(), filter, result.rows());
  EXPECT_EQ(result.bytes, expected.bytes);
}

TEST(Resample, AcrossFollowsTheFormula) {
  std::mt19937 random(1);
  for (int i = 0; i < kCases; ++i) {
    check_pass(random, Pass::kAcross, 1 + i % 20, 224, kTapMultiple * (1 + i * i / kCases));
  }
}

TEST(Resample, DownFollowsTheFormula) {
  std::mt19937 random(2);
  for (int i = 0; i < kCases; ++i) {
    check_pass(random, Pass::kDown, 16 + i * 7 % 100, i % 2 == 0 ? 8 : 224, 1 + i * i / 16);
  }
}

}  // namespace
}  // namespace sbcformer
