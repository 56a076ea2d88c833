// Writes the tensors that the network uses, and the labels, as a safetensors file.
#pragma once

#include <span>
#include <string>

#include "runtime/atomic_file.h"
#include "runtime/model/tensor_source.h"

namespace sbcformer {

// All of these throw Error. `tensors` must be a model that loads, and there is one label a class.

// Commits the file.
void save_model(AtomicFile& file, const TensorSource& tensors, std::span<const std::string> labels);

// The same in two steps, with new classes. The first gets nearly all of the file onto the disk
// before the head is known. The second takes a row of weights for each label, and commits.
void save_backbone(AtomicFile& file, const TensorSource& tensors,
                   std::span<const std::string> labels);
void save_head(AtomicFile& file, std::span<const float> weight, std::span<const float> bias);

}  // namespace sbcformer
