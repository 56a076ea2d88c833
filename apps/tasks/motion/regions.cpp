#include "apps/tasks/motion/regions.h"

#include <functional>

namespace sbcformer::tasks {
namespace {

constexpr int kFewestInPiece = 4;
constexpr std::size_t kMostPieces = 100;
constexpr int kFewestCells = 14;
constexpr int kShortestSide = 4;
constexpr std::size_t kMostRegions = 16;

// Clears the cells that it takes. Detail is zero on an edge itself, so it reaches across one cell.
Region take_piece(Flags& flags, int x, int y) {
  Region piece{.box = {x, y, 1, 1}};
  std::vector<Box> waiting;
  const auto take = [&](const Box& cell) {
    std::uint8_t& bits = flags.values[cell.y * flags.size.width + cell.x];
    if ((bits & kCellChanged) == 0) return;
    ++piece.changed;
    if ((bits & kCellMoving) != 0) ++piece.moving;
    piece.box = around_both(piece.box, cell);
    bits &= ~kCellChanged;
    waiting.push_back(cell);
  };
  for (take(piece.box); !waiting.empty();) {
    const Box near = overlap(grown(waiting.back(), 2), all_of(flags.size));
    waiting.pop_back();
    for (int row = near.y; row < near.bottom(); ++row) {
      for (int column = near.x; column < near.right(); ++column) take({column, row, 1, 1});
    }
  }
  return piece;
}

void keep_largest(std::vector<Region>& regions, std::size_t count) {
  std::ranges::stable_sort(regions, std::greater(), &Region::changed);
  regions.resize(std::min(regions.size(), count));
}

// An animal of one colour shows only its outline, which breaks where the ground has that colour.
bool join_two(std::vector<Region>& pieces) {
  for (auto one = pieces.begin(); one != pieces.end(); ++one) {
    for (auto other = one + 1; other != pieces.end(); ++other) {
      const int side = std::min(long_side(one->box), long_side(other->box));
      if (gap_between(one->box, other->box) > 1 + side / 4) continue;
      *one = {around_both(one->box, other->box), one->changed + other->changed,
              one->moving + other->moving};
      pieces.erase(other);
      return true;
    }
  }
  return false;
}

bool is_vacated(const Flags& flags, const Box& box) {
  constexpr double kAlike = 0.12;  // In the share of cells that have detail.
  const Box outer = overlap(grown(box, 2 + long_side(box) / 4), all_of(flags.size));
  if (outer == box) return false;
  const int inside = count_with(flags, kCellDetailed, box);
  const double around =
      (count_with(flags, kCellDetailed, outer) - inside) / (area_of(outer) - area_of(box));
  const double now = inside / area_of(box);
  const double before = count_with(flags, kCellTextured, box) / area_of(box);
  // A smooth animal has left rough ground, or any animal smooth ground.
  const bool stood_out = around > 0.6 ? before < now - 2 * kAlike : before > 2 * now + kAlike;
  return stood_out && std::abs(now - around) < kAlike;
}

}  // namespace

int count_with(const Flags& flags, int bits, const Box& box) {
  int count = 0;
  for (int y = box.y; y < box.bottom(); ++y) {
    for (int x = box.x; x < box.right(); ++x)
      count += (flags.values[y * flags.size.width + x] & bits) == bits ? 1 : 0;
  }
  return count;
}

// An edge shows in the detail of the cell outside it too.
Box Region::in_pixels(Size grid, Size whole) const {
  const auto inner = [](int edge, int side, int inwards) {
    return edge == 0 || edge == side ? edge : edge + inwards;
  };
  return rescaled(between(inner(box.x, grid.width, 1), inner(box.y, grid.height, 1),
                          inner(box.right(), grid.width, -1), inner(box.bottom(), grid.height, -1)),
                  grid, whole);
}

std::vector<Region> regions_in(Flags flags) {
  std::vector<Region> regions;
  for (int at = 0; at < std::ssize(flags.values); ++at) {
    if ((flags.values[at] & kCellChanged) == 0) continue;
    const Region piece = take_piece(flags, at % flags.size.width, at / flags.size.width);
    if (piece.changed >= kFewestInPiece) regions.push_back(piece);
  }
  keep_largest(regions, kMostPieces);
  while (join_two(regions)) continue;
  std::erase_if(regions, [](const Region& region) {
    return region.changed < kFewestCells ||
           std::min(region.box.width, region.box.height) < kShortestSide;
  });
  keep_largest(regions, kMostRegions);
  for (Region& region : regions) region.is_vacated = is_vacated(flags, region.box);
  return regions;
}

}  // namespace sbcformer::tasks
