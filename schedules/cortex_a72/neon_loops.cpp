#include "schedules/cortex_a72/neon_loops.h"

#include <cstdlib>

#include "schedules/cortex_a72/zero_border.h"

namespace sbcformer::schedules {
namespace {

namespace ir = Halide::Internal;

// Staging the operand is not enough to keep it in registers: LLVM widens the scalar loads from the
// stage until they overlap, and then leaves it in memory. Lanes of whole vectors stay lanes.
class LoadWholeVectors : public ir::IRMutator {
 public:
  LoadWholeVectors(std::string stage, int lanes) : stage_(std::move(stage)), lanes_(lanes) {}

 private:
  using ir::IRMutator::visit;

  Expr visit(const ir::Load* load) override {
    const std::optional<std::int64_t> index = ir::as_const_int(load->index);
    if (load->name != stage_ || !index || load->type.is_vector()) return IRMutator::visit(load);
    const int lane = static_cast<int>(*index % lanes_);
    const Expr vector = ir::Load::make(load->type.with_lanes(lanes_), stage_,
                                       ir::Ramp::make(static_cast<int>(*index) - lane, 1, lanes_),
                                       {}, {}, ir::const_true(lanes_), ir::ModulusRemainder());
    return ir::Shuffle::make_extract_element(vector, lane);
  }

  std::string stage_;
  int lanes_;
};

}  // namespace

void adapt_to_neon(Halide::Pipeline& pipeline, Operation& operation, const Ports& ports,
                   const RVar& step, int terms) {
  // NEON multiplies by a lane of a register, so one load serves a pixel for a whole step.
  Product& product = operation.product.value();
  product.operand.compute_at(product.sum, step).store_in(MemoryType::Register);
  product.operand.vectorize(k).unroll(p);
  pipeline.add_custom_lowering_pass(new LoadWholeVectors(product.operand.name(), terms));

  if (operation.padded_input.defined()) {
    operation.output.never_partition_all();
    product.sum.update().never_partition_all();
    read_border_from_zeros(pipeline, ports.buffers().front(), product.terms.y, step);
  }
}

void tune_llvm_for_neon(Halide::Module& module) {
  // The loops that LLVM would turn into calls of memset are shorter than the call.
  std::string options = "-disable-loop-idiom-all";
  if (module.target().bits == 32) {
    // A multiply and an add take twice as long as a vmla. LLVM selects that only if it may not fuse
    // at will, and for the Cortex-A9, which Halide names, a later pass takes chains of them apart.
    module.set_any_strict_float(true);
    options += " -expand-limit=0";
  }
  setenv("HL_LLVM_ARGS", options.c_str(), /*replace=*/0);
}

}  // namespace sbcformer::schedules
