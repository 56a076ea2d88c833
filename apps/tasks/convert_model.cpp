#include "apps/tasks/convert_model.h"

#include "apps/tasks/labels_file.h"
#include "apps/tasks/output_guard.h"
#include "apps/tasks/save_model.h"
#include "runtime/api/internals.h"
#include "runtime/checkpoint/imagenet_classes.h"
#include "runtime/checkpoint/model_file.h"

namespace sbcformer::tasks {

Converted convert_model(const std::filesystem::path& checkpoint,
                        const std::filesystem::path& output,
                        const std::filesystem::path& labels_file) {
  check_output(output, OutputKind::kModel, {checkpoint, labels_file});
  AtomicFile file(output);
  std::unique_ptr<TensorSource> tensors;
  Converted made;
  try {
    tensors = open_model_file(checkpoint);
    // Loading finds what only folding shows, so that a file that is written will also load.
    const auto model = Internals::load(*tensors, "auto");
    made = {std::string(model->variant_name()), model->labels(),
            Internals::has_own_labels(*model) || !labels_file.empty(), tensors->remark()};
  } catch (const Error& error) {
    throw Error("cannot convert {}: {}", checkpoint.string(), error.what());
  }
  if (!labels_file.empty()) made.labels = read_labels(labels_file, made.labels.size());
  const bool named = made.has_own_labels || made.labels.size() == kImagenetClasses;
  ModelWriter writer(file, *tensors, named ? made.labels : std::vector<std::string>(),
                     tensors->taught());
  writer.write_backbone();
  writer.commit_with_own_head();
  return made;
}

}  // namespace sbcformer::tasks
