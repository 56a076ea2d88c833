// Folds the norms into the weights and lays them out in each kernel's panels.
#pragma once

#include "runtime/program.h"

namespace sbcformer {

// `packed` is the program's weight_floats(), zeroed. At most one tensor is resident beside it.
void pack_layer(const Layer& layer, const TensorSource& tensors, float* packed);
void pack_weights(const Program& program, const TensorSource& tensors, float* packed);

}  // namespace sbcformer
