#include "runtime/image/sketch.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace sbcformer {
namespace {

template <int kMargin, typename Values>
int product(const Values& a, const Values& b, int offset) {
  return std::inner_product(a.begin() + kMargin, a.end() - kMargin, b.begin() + kMargin + offset,
                            0);
}

}  // namespace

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

std::vector<Sketch> Sketch::views() const {
  std::vector<Sketch> all{*this};
  while (all.size() < 8)
    all.push_back(all.size() % 2 == 1 ? all.back().mirrored() : all.back().transposed());
  return all;
}

void Sketch::draw_outline() {
  constexpr int kHalf = kSide / 2;
  std::array<std::array<int, kHalf>, kHalf> grey{};
  for (int at = 0; at < kSide * kRow; ++at) grey[at / kRow / 2][at % kRow / 6] += cells_[at];
  for (int y = 1; y < kHalf; ++y) {
    std::int16_t* across = &outline_[kOutlineMargin + (y - 1) * kHalf];
    for (int x = 1; x < kHalf; ++x, ++across) {
      across[0] = grey[y][x] - grey[y][x - 1];
      across[kHalf * kHalf] = grey[y][x] - grey[y - 1][x];
    }
  }
  const float scale = 1 / std::sqrt(std::max(rough_likeness(*this), 1e-3F));
  for (std::int16_t& value : outline_) value = static_cast<std::int16_t>(value * scale);
}

float Sketch::rough_likeness(const Sketch& other, int most_shift) const {
  constexpr float kLength = 1000;
  int best = 0;
  for (int down = -most_shift; down <= most_shift; ++down) {
    for (int across = -most_shift; across <= most_shift; ++across) {
      best = std::max(best,
                      product<kOutlineMargin>(outline_, other.outline_, down * kSide / 2 + across));
    }
  }
  return static_cast<float>(best) * (1 / (kLength * kLength));
}

Sketch::Edges Sketch::edges() const {
  Edges result{};
  for (int y = 0; y < kInner; ++y) {
    const std::uint8_t* cell = &cells_[(y + 1) * kRow + 3];
    std::int16_t* across = &result[kMargin + y * kPitch];
    for (int at = 0; at < 3 * kInner; ++at) {
      across[at] = cell[at + 3] - cell[at - 3];
      across[kMap + at] = cell[at + kRow] - cell[at - kRow];
    }
  }
  return result;
}

float Sketch::likeness(const Sketch& other) const {
  const Edges own = edges();
  const Edges others = other.edges();
  const double lengths = std::sqrt(
      std::max(1.0 * product<kMargin>(own, own, 0) * product<kMargin>(others, others, 0), 1.0));
  double best = 0;
  for (int down = -kMostShift; down <= kMostShift; ++down) {
    for (int across = -kMostShift; across <= kMostShift; ++across) {
      // The root makes up for only part of what a shift loses, since a small overlap proves less.
      const double overlap = (kInner - std::abs(down)) * (kInner - std::abs(across));
      const double found = product<kMargin>(own, others, down * kPitch + 3 * across);
      best = std::max(best, found * kInner / std::sqrt(overlap));
    }
  }
  return static_cast<float>(std::min(best / lengths, 1.0));
}

}  // namespace sbcformer
