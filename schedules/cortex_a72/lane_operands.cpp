#include "schedules/cortex_a72/lane_operands.h"

namespace sbcformer::schedules {
namespace {

namespace ir = Halide::Internal;

class LoadWholeVectors : public ir::IRMutator {
 public:
  LoadWholeVectors(std::string stage, int lanes) : stage_(std::move(stage)), lanes_(lanes) {}

 private:
  using ir::IRMutator::visit;

  Halide::Expr visit(const ir::Load* load) override {
    const std::optional<std::int64_t> index = ir::as_const_int(load->index);
    if (load->name != stage_ || !index || load->type.is_vector()) return IRMutator::visit(load);
    const int lane = static_cast<int>(*index % lanes_);
    const Halide::Expr vector =
        ir::Load::make(load->type.with_lanes(lanes_), stage_,
                       ir::Ramp::make(static_cast<int>(*index) - lane, 1, lanes_), {}, {},
                       ir::const_true(lanes_), ir::ModulusRemainder());
    return ir::Shuffle::make_extract_element(vector, lane);
  }

  std::string stage_;
  int lanes_;
};

}  // namespace

void stage_in_lanes(Halide::Pipeline& pipeline, generators::Product& product,
                    const Halide::RVar& step, int terms) {
  product.operand.compute_at(product.sum, step)
      .store_in(Halide::MemoryType::Register)
      .vectorize(generators::k)
      .unroll(generators::p);
  pipeline.add_custom_lowering_pass(new LoadWholeVectors(product.operand.name(), terms));
}

}  // namespace sbcformer::schedules
