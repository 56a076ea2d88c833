#include "apps/tasks/motion/cell_maps.h"

#include "runtime/base/rounding.h"
#include "runtime/kernels/instruction_sets.h"
#include "runtime/kernels/kernel_call.h"

namespace sbcformer::tasks {
namespace {

constexpr int kCells = 160;      // A 720p JPEG's blocks.
constexpr int kLeastPixels = 4;  // Along a cell's side, so that noise averages out.
constexpr int kFewestCells = 48;

template <typename Value, int kPlanes>
void add(KernelCall& call, const CellMap<Value, kPlanes>& map) {
  const auto [width, height] = map.size;
  if (kPlanes == 1) return call.add(map.values.data(), {{0, width, 1}, {0, height, width}});
  call.add(map.values.data(), {{0, width, 1}, {0, height, width}, {0, kPlanes, width * height}});
}

void add(KernelCall& call, const Picture& cells) {
  constexpr int kBytes = kPixelBytes;
  const auto [width, height] = cells.size;
  call.add(cells.bytes.data(), {{0, kBytes, 1}, {0, width, kBytes}, {0, height, width * kBytes}});
}

void run(std::string_view operation, const auto&... maps) {
  constexpr std::size_t kPadded = kCells + 2 * kCellMultiple;
  KernelCall call(*find_kernel(best_cpu_kernels(), operation));
  (add(call, maps), ...);
  call.run_alone(kPadded * kPadded * sizeof(float));
}

}  // namespace

Picture cells_of(Bytes encoded) {
  return picture_of(encoded, [](Size whole) {
    const int longest = long_side(all_of(whole));
    const double scale = 1.0 * std::clamp(longest / kLeastPixels, kFewestCells, kCells) / longest;
    const auto cells = [&](int side) {
      return std::max(static_cast<int>(std::lround(side * scale)), kLeastViewSide);
    };
    return View{all_of(whole), {round_up(cells(whole.width), kCellMultiple), cells(whole.height)}};
  });
}

Detail detail_of(const Picture& cells) {
  Detail detail(cells.size);
  run("motion_detail", cells, detail);
  return detail;
}

Flags changes_in(const Detail& frame, const Detail& background, const Detail& recent,
                 const Plane& flicker) {
  Flags flags(frame.size);
  run("motion_change", frame, background, recent, flicker, flags);
  return flags;
}

void learn_detail(Detail& mean, const Detail& frame, const Plane& rates) {
  run("motion_learn", mean, frame, rates, mean);
}

void learn_flicker(Plane& flicker, const Detail& frame, const Detail& recent, const Plane& rates) {
  run("motion_flicker", flicker, frame, recent, rates, flicker);
}

}  // namespace sbcformer::tasks
