#include "schedules/neon/neon_loops.h"

#include "schedules/passes/zero_border.h"

namespace sbcformer::schedules {
namespace {

// NEON multiplies by a lane of a register, so one load serves a pixel for a whole step.
void hold_in_lanes(Func& operand, const Func& sum, const RVar& step) {
  operand.compute_at(sum, step).store_in(MemoryType::Register).vectorize(k).unroll(p);
}

}  // namespace

// Without dot product instructions, sixteen terms of one output take three: smull and smlal give
// eight 16-bit sums of two products, and sadalp adds those in pairs to four 32-bit lanes. So each
// output of a tile has a whole register, and the lanes meet at the end.
void NeonLoops::sum_codes(QuantizedProduct& product, const Parameters& parameters,
                          const Halide::LoopLevel& tile, const RVar& step) const {
  if (parameters.pair_distance == 0) {
    CoreLoops::sum_codes(product, parameters, tile, step);
    if (parameters.lane_operands) hold_in_lanes(product.operand, product.sum, step);
    return;
  }
  const RVar in_step("in_step");
  const RVar which("which_lane");
  const RVar member("in_lane");
  const Var lane("lane");
  const Var few("few_channels");
  Halide::Stage sum = product.sum.update();
  if (parameters.pairs > 0) {
    sum.rename(product.terms.x, step).rename(product.terms.z, in_step);
  } else {
    sum.split(product.terms.x, step, in_step, parameters.pair_distance);
  }
  Func partial = sum.split(in_step, which, member, 2).rfactor(which, lane);

  Func sums = product.sum.in();
  sums.compute_at(tile).split(c, few, c, parameters.register_channels, TailStrategy::RoundUp);
  sums.reorder(c, p, few).vectorize(c).unroll(p);
  product.sum.compute_at(sums, few).store_in(MemoryType::Register).vectorize(c).unroll(p);
  product.sum.update().reorder(which, c, p).atomic().vectorize(which).vectorize(c).unroll(p);

  partial.compute_at(sums, few).store_in(MemoryType::Register).reorder_storage(lane, c, p, part);
  partial.reorder(lane, c, p).vectorize(lane).unroll(c).unroll(p);
  partial.update()
      .reorder(member, lane, c, p, step, product.terms.y)
      .atomic()
      .vectorize(member)
      .vectorize(lane)
      .unroll(c)
      .unroll(p);
  // One addition makes the factors of both multiplications.
  if (parameters.pairs > 0) {
    product.factors.compute_at(partial, c).store_in(MemoryType::Register).vectorize(x).unroll(y);
  }
}

void NeonLoops::adapt(Halide::Pipeline& pipeline, Operation& operation,
                      const Parameters& parameters, const Ports& ports, const RVar& step) const {
  if (!parameters.lane_operands) return;
  Product& product = operation.product.value();
  hold_in_lanes(product.operand, product.sum, step);

  if (!operation.padded_input.defined()) return;
  operation.output.never_partition_all();
  product.sum.update().never_partition_all();
  if (parameters.zero_border) {
    read_border_from_zeros(pipeline, ports.buffers().front(), product.terms.y, step);
  }
}

}  // namespace sbcformer::schedules
