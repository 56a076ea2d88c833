// Learns what the new classes look like, and how unlike them a photo must be to count as unknown.
#pragma once

#include <span>

#include "apps/tasks/fit/logistic_regression.h"
#include "runtime/api/internals.h"
#include "runtime/api/taught.h"

namespace sbcformer::tasks {

// With its final sizes, and with the first head that `model` has kept, or else its own.
Taught untaught(const Model& model, const TensorSource& tensors, std::size_t classes);

// Each example is held out in turn, with its scene. They come class by class. Sets no threshold if
// no class has two photos.
void teach(Taught& taught, std::span<const Example> examples);

}  // namespace sbcformer::tasks
