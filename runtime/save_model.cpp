#include "runtime/save_model.h"

#include <algorithm>

#include "runtime/backend.h"
#include "runtime/error.h"
#include "runtime/model/finite.h"
#include "runtime/model/safetensors_writer.h"
#include "runtime/network.h"
#include "runtime/tensor_table.h"

namespace sbcformer {
namespace {

// Returns the tensors that are still to write: the head's weight and its bias.
std::vector<TensorSpec> write_all_but_head(AtomicFile& file, const TensorSource& tensors,
                                           std::span<const std::string> labels) {
  // Every target needs the same tensors.
  std::vector<TensorSpec> table = tensor_table(describe_network(
      variant_of(tensors), static_cast<int>(labels.size()), *usable_target("auto").table));
  const auto head = std::stable_partition(table.begin(), table.end(), [](const TensorSpec& spec) {
    return !spec.name.starts_with("head.");
  });
  write_safetensors_header(file, table, labels);
  write_tensors(file, {table.begin(), head}, tensors);
  return {head, table.end()};
}

}  // namespace

void save_model(AtomicFile& file, const TensorSource& tensors,
                std::span<const std::string> labels) {
  if (const int classes = classes_of(tensors); std::ssize(labels) != classes) {
    throw Error("it has {} labels for {} classes", labels.size(), classes);
  }
  write_tensors(file, write_all_but_head(file, tensors, labels), tensors);
  file.commit();
}

void save_backbone(AtomicFile& file, const TensorSource& tensors,
                   std::span<const std::string> labels) {
  write_all_but_head(file, tensors, labels);
  file.flush();
}

void save_head(AtomicFile& file, std::span<const float> weight, std::span<const float> bias) {
  for (const std::span values : {weight, bias}) {
    if (!all_finite(values)) throw Error("the new head holds a value that is not finite");
    write_values(file, values);
  }
  file.commit();
}

}  // namespace sbcformer
