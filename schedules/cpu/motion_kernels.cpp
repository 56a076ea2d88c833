#include "schedules/cpu/motion_kernels.h"

#include "generators/motion.h"

namespace sbcformer::schedules {
namespace {

// No cell is computed twice, so a result may replace its input.
Func by_vectors(Func stage) {
  return stage.vectorize(x, kCellMultiple, TailStrategy::RoundUp);
}

}  // namespace

Halide::Pipeline motion_detail(Ports& ports) {
  ImageParam pixels = ports.buffer("pixels", 3, Halide::UInt(8));
  pixels.dim(1).set_stride(4);
  const Detail made = detail_of(pixels, pixels.dim(1).extent(), pixels.dim(2).extent());
  by_vectors(made.level).compute_at(made.output, c).hoist_storage_root();
  by_vectors(made.column_sum).compute_at(made.output, y).hoist_storage_root();
  return by_vectors(made.output);
}

Halide::Pipeline motion_change(Ports& ports) {
  const ImageParam detail = ports.buffer("detail", 3);
  const ImageParam background = ports.buffer("background", 3);
  const ImageParam recent = ports.buffer("recent", 3);
  const ImageParam flicker = ports.buffer("flicker", 2);
  const Change made =
      change_of(detail, background, recent, flicker, flicker.width(), flicker.height());
  by_vectors(made.padded_flicker).compute_root();
  return by_vectors(made.output);
}

Halide::Pipeline motion_learn(Ports& ports) {
  const ImageParam mean = ports.buffer("mean", 3);
  const ImageParam detail = ports.buffer("detail", 3);
  return by_vectors(learnt_detail(mean, detail, ports.buffer("rates", 2)));
}

Halide::Pipeline motion_flicker(Ports& ports) {
  const ImageParam mean = ports.buffer("mean", 2);
  const ImageParam detail = ports.buffer("detail", 3);
  const ImageParam recent = ports.buffer("recent", 3);
  return by_vectors(learnt_flicker(mean, detail, recent, ports.buffer("rates", 2)));
}

}  // namespace sbcformer::schedules
