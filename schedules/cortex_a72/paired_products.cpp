#include "schedules/cortex_a72/paired_products.h"

namespace sbcformer::schedules {

void schedule_pairs(QuantizedProduct& product, const Parameters& parameters,
                    const Halide::LoopLevel& tile, const RVar& step) {
  const RVar in_step("in_step");
  const RVar which("which_lane");
  const RVar member("in_lane");
  const Var lane("lane");
  const Var few("few_channels");
  Func partial = product.sum.update()
                     .split(product.terms.x, step, in_step, parameters["pair_distance"])
                     .split(in_step, which, member, 2)
                     .rfactor(which, lane);

  Func sums = product.sum.in();
  sums.compute_at(tile).split(c, few, c, parameters["register_channels"], TailStrategy::RoundUp);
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
}

}  // namespace sbcformer::schedules
