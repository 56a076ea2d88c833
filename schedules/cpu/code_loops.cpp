#include "schedules/cpu/code_loops.h"

#include "schedules/cpu/lane_reduction.h"

namespace sbcformer::schedules {
namespace {

using Halide::LoopLevel;

// An instruction multiplies `group` neighbouring terms for each of a vector's channels, and adds
// the products to that channel's sum. The weights are packed in the same order.
void sum_groups(QuantizedProduct& product, const Parameters& parameters, const RVar& step) {
  Halide::Stage sum = product.sum.update();
  const RVar groups("group_in_step");
  const RVar member("term_in_group");
  if (parameters.pairs > 0) {
    sum.rename(product.terms.x, step)
        .rename(product.terms.z, groups)
        .rename(product.terms.w, member);
    if (parameters.group > 1) {
      // Halide would gather bytes for two loads of one expression whose addresses are related.
      product.step_weights.compute_at(product.sum, step).store_in(MemoryType::Register);
      product.step_weights.vectorize(x).vectorize(c).unroll(y);
    }
  } else {
    sum.split(product.terms.x, step, groups, parameters.unroll);
    sum.split(groups, groups, member, parameters.group);
  }
  sum.reorder(member, c, p, groups, step, product.terms.y).unroll(p).unroll(groups);
  if (parameters.group > 1) sum.atomic().vectorize(member);
  if (parameters.group > 1 && parameters.lanes == 8) {
    // Halide would join two vectors into one of 512 bits: see with_vnni_in_256_bits.
    sum.vectorize(c, parameters.lanes, TailStrategy::RoundUp).unroll(c);
  } else {
    sum.vectorize(c);
  }
}

// One multiplication gives two 16-bit sums for each of a vector's channels. They are widened only
// once a step, since that takes the multiplier too. A step's weights stay in registers.
void sum_narrow(QuantizedProduct& product, const RVar& step) {
  product.sum.update()
      .rename(product.terms.x, step)
      .reorder(product.terms.z, c, p, step, product.terms.y)
      .atomic()
      .vectorize(product.terms.z)
      .vectorize(c)
      .unroll(p);
  product.narrow.compute_at(product.sum, p).store_in(MemoryType::Register);
  product.narrow.vectorize(half).vectorize(c);
  product.narrow.update().reorder(half, c, product.groups).vectorize(half).vectorize(c);
  product.narrow.update().unroll(product.groups);
  product.dot.compute_at(product.narrow, product.groups).store_in(MemoryType::Register);
  product.dot.vectorize(half).vectorize(c);
  // Halide cannot know that nothing saturates, which makes the order free.
  product.dot.update().atomic(/*override_associativity_test=*/true).vectorize(product.two);
  product.dot.update().vectorize(half).vectorize(c);
}

// A tile's pixels go through both passes together, so that their chains of sums overlap.
void prepare_pairs(QuantizedProduct& product, const Parameters& parameters,
                   const LoopLevel& level) {
  const ProductForm form = parameters.form();
  product.codes.bound(c, 0, form.step).bound(x, 0, kPairedPixels);
  product.codes.vectorize(c).unroll(x).never_partition_all();

  const Var tile("cross_tile");
  product.cross.compute_at(level).hoist_storage_root();
  product.cross.split(p, tile, p, kPairedPixels, TailStrategy::RoundUp).unroll(p);
  Func& lanes = product.cross_lanes.compute_at(product.cross, tile).store_in(MemoryType::Register);
  lanes.bound(k, 0, form.step / form.group / 2).vectorize(k).unroll(p);
  lanes.update().reorder(product.steps.x, k, p, product.steps.y, product.steps.z);
  if (form.group > 1) lanes.update().atomic().vectorize(product.steps.x);
  lanes.update().vectorize(k).unroll(p);
}

}  // namespace

void quantize_input(QuantizedProduct& product, const Parameters& parameters,
                    const LoopLevel& level) {
  const int width = parameters.quantize_lanes;
  Quantizer& quantizer = product.quantizer;
  const RVar block("block");
  const RVar channel("channel_in_block");
  const Var lane("lane");
  Func partial = quantizer.extent.update()
                     .split(quantizer.span.x, block, channel, width)
                     .rfactor(channel, lane);
  Halide::Stage measuring = partial.compute_at(quantizer.extent, y).vectorize(lane).update();
  if (parameters.pairs > 0) {
    // The taps of a window, whose addresses then stay out of the loop.
    measuring.reorder(lane, quantizer.span.y, block).unroll(quantizer.span.y).never_partition_all();
  } else {
    measuring.reorder(lane, block, quantizer.span.y);
  }
  measuring.vectorize(lane);
  reduce_lanes(quantizer.extent, channel, width, y);

  // Each pass runs over all rows, so that the rows' long chains of dependent steps overlap.
  std::vector passes{quantizer.extent, quantizer.factor, quantizer.step, product.codes};
  if (parameters.unsigned_codes) passes.push_back(quantizer.zero);
  for (Func& pass : passes) pass.compute_at(level).hoist_storage_root();
  if (parameters.pairs > 0) return prepare_pairs(product, parameters, level);
  product.codes.vectorize(c, width, TailStrategy::RoundUp);
}

void CoreLoops::sum_codes(QuantizedProduct& product, const Parameters& parameters,
                          const LoopLevel& tile, const RVar& step) const {
  if (product.parts > 1) {
    // Only one part's sums fit in the registers.
    Func parts = product.sum.in();
    parts.compute_at(tile).vectorize(c).unroll(p);
    product.sum.compute_at(parts, part);
  } else {
    product.sum.compute_at(tile);
  }
  product.sum.store_in(MemoryType::Register).vectorize(c).unroll(p);
  if (parameters.narrow_sums) return sum_narrow(product, step);
  sum_groups(product, parameters, step);
}

}  // namespace sbcformer::schedules
