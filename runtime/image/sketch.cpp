#include "runtime/image/sketch.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace sbcformer {

Sketch::Sketch(const Crop& crop) {
  constexpr int kCell = kInputSide / kSide;
  const std::uint8_t* pixel = crop.data();
  for (int y = 0; y < kSide; ++y) {
    std::array<std::uint16_t, std::size_t{kInputSide} * 3> columns{};
    for (int row = 0; row < kCell; ++row) {
      for (std::uint16_t& sum : columns) sum += *pixel++;
    }
    for (int at = 0; at < kRow; ++at) {
      int sum = 0;
      for (int x = 0; x < kCell; ++x) sum += columns[(at / 3 * kCell + x) * 3 + at % 3];
      cells_[y * kRow + at] = sum / (kCell * kCell);
    }
  }
  draw_outline();
}

Sketch Sketch::mirrored() const {
  Sketch result = *this;
  for (int cell = 0; cell < kSide * kSide; ++cell) {
    std::copy_n(&cells_[3 * cell], 3, &result.cells_[3 * (cell ^ (kSide - 1))]);
  }
  result.draw_outline();
  return result;
}

Sketch Sketch::transposed() const {
  Sketch result = *this;
  for (int cell = 0; cell < kSide * kSide; ++cell) {
    std::copy_n(&cells_[3 * cell], 3, &result.cells_[cell % kSide * kRow + cell / kSide * 3]);
  }
  result.draw_outline();
  return result;
}

void Sketch::draw_outline() {
  constexpr int kHalf = kSide / 2;
  std::array<std::array<int, kHalf>, kHalf> grey{};
  for (int at = 0; at < kSide * kRow; ++at) grey[at / kRow / 2][at % kRow / 6] += cells_[at];
  auto* edge = outline_.data();
  for (int a = 0; a < kHalf; ++a) {
    for (int b = 1; b < kHalf; ++b) {
      *edge++ = grey[a][b] - grey[a][b - 1];
      *edge++ = grey[b][a] - grey[b - 1][a];
    }
  }
  const double scale = 127 / std::sqrt(std::max(rough_likeness(*this), 1));
  for (std::int16_t& value : outline_) value = std::lround(value * scale);
}

int Sketch::rough_likeness(const Sketch& other) const {
  return std::inner_product(outline_.begin(), outline_.end(), other.outline_.begin(), 0);
}

float Sketch::likeness(const Sketch& other) const {
  // An edge is the difference of a cell's two neighbours, across or down.
  const auto correlation = [&](int down, int across) {
    const int first = 3 * (1 + std::max(-across, 0));
    const int last = 3 * (kSide - 1 - std::max(across, 0));
    int both = 0;
    int own = 0;
    int others = 0;
    for (int y = 1 + std::max(-down, 0); y < kSide - 1 - std::max(down, 0); ++y) {
      const std::uint8_t* a = &cells_[y * kRow];
      const std::uint8_t* b = other.cells_.data() + (y + down) * kRow;
      for (const int step : {3, kRow}) {
        for (int at = first; at < last; ++at) {
          const auto edge_a = static_cast<std::int16_t>(a[at + step] - a[at - step]);
          const auto edge_b =
              static_cast<std::int16_t>(b[at + 3 * across + step] - b[at + 3 * across - step]);
          both += edge_a * edge_b;
          own += edge_a * edge_a;
          others += edge_b * edge_b;
        }
      }
    }
    return static_cast<float>(both / std::sqrt(std::max(1.0 * own * others, 1.0)));
  };
  float best = 0;
  for (const int down : {-1, 0, 1}) {
    for (const int across : {-1, 0, 1}) best = std::max(best, correlation(down, across));
  }
  return best;
}

}  // namespace sbcformer
