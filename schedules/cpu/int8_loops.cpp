#include "schedules/cpu/int8_loops.h"

#include "schedules/cortex_a72/paired_products.h"
#include "schedules/cpu/lane_reduction.h"

namespace sbcformer::schedules {
namespace {

namespace ir = Halide::Internal;

// A group of activations goes to every lane. Seen as bytes, LLVM gathers it one byte at a time on
// Arm.
class BroadcastWords : public ir::IRMutator {
  using ir::IRMutator::visit;

  Expr visit(const ir::Shuffle* shuffle) override {
    const Expr& group = shuffle->vectors.front();
    const int members = group.type().lanes();
    bool repeats = shuffle->vectors.size() == 1 && group.type().bits() * members == 32 &&
                   shuffle->type.lanes() > members;
    for (int lane = 0; lane < shuffle->type.lanes(); ++lane)
      repeats &= shuffle->indices[lane] == lane % members;
    if (!repeats) return IRMutator::visit(shuffle);
    const Expr word = ir::Reinterpret::make(Halide::Int(32), group);
    return ir::Reinterpret::make(shuffle->type,
                                 ir::Broadcast::make(word, shuffle->type.lanes() / members));
  }
};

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
  quantizer.peak.compute_root();
  reduce_lanes(quantizer.peak, channel, width, y);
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

  if (parameters["pair_distance"] != 0) return schedule_pairs(product, parameters, tile, step);

  const RVar groups("group_in_step");
  const RVar member("term_in_group");
  if (product.parts > 1) {
    // Only one part's sums fit in the registers.
    Func parts = product.sum.in();
    parts.compute_at(tile).vectorize(c).unroll(p);
    product.sum.compute_at(parts, part);
  } else {
    product.sum.compute_at(tile);
  }
  product.sum.store_in(MemoryType::Register).vectorize(c).unroll(p);
  product.sum.update()
      .split(product.terms.x, step, groups, parameters["unroll"])
      .split(groups, groups, member, parameters["group"])
      .reorder(member, c, p, groups, step, product.terms.y)
      .atomic()
      .vectorize(member)
      .vectorize(c)
      .unroll(p)
      .unroll(groups);
}

void broadcast_groups_as_words(Halide::Pipeline& pipeline) {
  pipeline.add_custom_lowering_pass(new BroadcastWords);
}

}  // namespace sbcformer::schedules
