// Halide forgets that a stride is a multiple of four once a clamp and a few lets lie between, and
// then loads a vector one float at a time. This pass reminds it.
#pragma once

#include <algorithm>

#include "schedules/ports.h"

namespace sbcformer::schedules {

// Floats in the widest load.
inline constexpr int kVector = 4;

// The schedule must start every vector of these buffers at a multiple of `kVector` channels.
class AlignedLoads : public Halide::Internal::IRMutator {
 public:
  explicit AlignedLoads(std::vector<std::string> buffers) : buffers_(std::move(buffers)) {}

 private:
  using IRMutator::visit;
  using Load = Halide::Internal::Load;

  Expr visit(const Load* load) override {
    const auto* ramp = load->index.as<Halide::Internal::Ramp>();
    if (ramp == nullptr || ramp->lanes != kVector || !is_const_one(ramp->stride) ||
        std::ranges::find(buffers_, load->name) == buffers_.end()) {
      return IRMutator::visit(load);
    }
    return Load::make(load->type, load->name, load->index, load->image, load->param,
                      load->predicate, {kVector, 0});
  }

  std::vector<std::string> buffers_;
};

}  // namespace sbcformer::schedules
