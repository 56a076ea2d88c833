// Writes the tensors that the network uses, and the labels, as a safetensors file.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "runtime/base/atomic_file.h"
#include "runtime/checkpoint/tensor_source.h"

namespace sbcformer::tasks {

// Call write_backbone, then one of the commits. Everything throws Error.
class ModelWriter {
 public:
  // `tensors` must be a model that loads. There is one label for each class of the head that will
  // be written, or none for its own head. Fails at once if the disk lacks room. `taught` is
  // for the metadata, or empty.
  ModelWriter(AtomicFile& file, const TensorSource& tensors, std::span<const std::string> labels,
              std::string_view taught);

  // Gets nearly all of the file onto the disk, before the head is known.
  void write_backbone();
  void commit_with_own_head();
  // Takes a row of weights for each label, and the final `taught`, which is as long as the first.
  void commit_with_head(std::span<const float> weight, std::span<const float> bias,
                        std::string_view taught);

 private:
  AtomicFile& file_;
  const TensorSource& tensors_;
  std::vector<TensorSpec> table_;  // The head's weight and its bias come last.
  std::vector<std::string> labels_;
  std::string header_;
};

}  // namespace sbcformer::tasks
