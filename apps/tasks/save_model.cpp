#include "apps/tasks/save_model.h"

#include "runtime/api/targets.h"
#include "runtime/base/error.h"
#include "runtime/base/finite.h"
#include "runtime/checkpoint/safetensors_writer.h"
#include "runtime/network/network.h"
#include "runtime/network/tensor_table.h"

namespace sbcformer::tasks {
namespace {

constexpr std::size_t kHeadTensors = 2;

}  // namespace

// Every target needs the same tensors.
ModelWriter::ModelWriter(AtomicFile& file, const TensorSource& tensors,
                         std::span<const std::string> labels, std::string_view taught)
    : file_(file),
      tensors_(tensors),
      table_(tensor_table(
          describe_network(variant_of(tensors),
                           labels.empty() ? classes_of(tensors) : static_cast<int>(labels.size()),
                           *usable_target("auto").table))),
      labels_(labels.begin(), labels.end()),
      header_(safetensors_header(table_, labels, taught)) {
  std::uint64_t bytes = header_.size();
  for (const TensorSpec& spec : table_) bytes += elements_of(spec.shape) * sizeof(float);
  file_.reserve(bytes);
}

void ModelWriter::write_backbone() {
  file_.write(header_);
  write_tensors(file_, std::span(table_).first(table_.size() - kHeadTensors), tensors_);
  file_.flush();
}

void ModelWriter::commit_with_own_head() {
  write_tensors(file_, std::span(table_).last(kHeadTensors), tensors_);
  file_.commit();
}

void ModelWriter::commit_with_head(std::span<const float> weight, std::span<const float> bias,
                                   std::string_view taught) {
  for (const std::span values : {weight, bias}) {
    if (!all_finite(values)) throw Error("the new head holds a value that is not finite");
    write_values(file_, values);
  }
  file_.rewrite_start(safetensors_header(table_, labels_, taught));
  file_.commit();
}

}  // namespace sbcformer::tasks
