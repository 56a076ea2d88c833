// sbcformer convert: a checkpoint as safetensors, with only what the network needs, and its labels.
#include <fmt/core.h>

#include <filesystem>

#include "apps/cli/commands.h"
#include "apps/cli/escape.h"
#include "apps/cli/labels_file.h"
#include "apps/cli/output.h"
#include "apps/cli/output_guard.h"
#include "runtime/error.h"
#include "runtime/model.h"
#include "runtime/model/model_file.h"
#include "runtime/save_model.h"
#include "runtime/tensor_table.h"

namespace sbcformer::cli {

ExitStatus convert(const Options& options) {
  check_output(options.output, OutputKind::kModel, {options.checkpoint, options.labels});
  AtomicFile file(options.output);
  std::unique_ptr<TensorSource> tensors;
  std::vector<std::string> labels;
  try {
    tensors = open_model_file(options.checkpoint);
    // Loading finds what only folding shows, so that a file that is written will also load.
    labels = Model(*tensors, "auto").labels();
  } catch (const Error& error) {
    throw Error("cannot convert {}: {}", options.checkpoint, error.what());
  }
  if (!options.labels.empty()) labels = read_labels(options.labels, labels.size());
  const bool named = !options.labels.empty() || !tensors->labels().empty() || labels.front() != "0";
  ModelWriter writer(file, *tensors, named ? labels : std::vector<std::string>());
  writer.write_backbone();
  writer.commit_with_own_head();

  if (!tensors->remark().empty()) print_message(tensors->remark());
  print_line(for_terminal(fmt::format("wrote {}: SBCFormer-{}, {} classes, from '{}' to '{}'",
                                      options.output, variant_of(*tensors).name, labels.size(),
                                      labels.front(), labels.back())));
  return ExitStatus::kSuccess;
}

}  // namespace sbcformer::cli
