#include "schedules/cpu/int8_loops.h"

namespace sbcformer::schedules {
namespace {

void quantize_input(QuantizedProduct& product, int width) {
  Quantizer& quantizer = product.quantizer;
  const RVar block("block");
  const RVar channel("channel_in_block");
  const Var lane("lane");
  Func partial =
      quantizer.peak.update().split(quantizer.span.x, block, channel, width).rfactor(channel, lane);
  partial.compute_at(quantizer.peak, y)
      .vectorize(lane)
      .update()
      .reorder(lane, block, quantizer.span.y)
      .vectorize(lane);
  // Each pass runs over all rows, so that the rows' long chains of dependent steps overlap.
  quantizer.peak.compute_root().update().atomic().vectorize(channel);
  quantizer.factor.compute_root();
  quantizer.step.compute_root();
  product.codes.compute_root().vectorize(c, width, TailStrategy::RoundUp);
}

}  // namespace

// An instruction multiplies `group` neighbouring terms for each of a vector's channels, and adds
// the products to that channel's sum. The weights are packed in the same order.
void schedule_int8(QuantizedProduct& product, const Parameters& parameters,
                   const Halide::LoopLevel& tile, const RVar& step) {
  quantize_input(product, parameters["quantize_lanes"]);

  const int lanes = parameters["lanes"];
  const RVar groups("group_in_step");
  const RVar member("term_in_group");
  const Var vector("vector");
  if (product.parts > 1) {
    // Only one part's sums fit in the registers.
    Func parts = product.sum.in();
    parts.compute_at(tile).vectorize(c).unroll(p);
    product.sum.compute_at(parts, part);
  } else {
    product.sum.compute_at(tile);
  }
  product.sum.store_in(MemoryType::Register).vectorize(c, lanes).unroll(c).unroll(p);
  product.sum.update()
      .split(product.terms.x, step, groups, parameters["unroll"])
      .split(groups, groups, member, parameters["group"])
      .split(c, vector, c, lanes)
      .reorder(member, c, vector, p, groups, step, product.terms.y)
      .atomic()
      .vectorize(member)
      .vectorize(c)
      .unroll(vector)
      .unroll(p)
      .unroll(groups);
}

}  // namespace sbcformer::schedules
