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
namespace {

std::string place_for_default() {
  const std::filesystem::path file = user_default_file();
  if (file.empty()) throw Error("there is nowhere to install a model: set HOME or XDG_DATA_HOME");
  std::error_code found_when_writing;
  std::filesystem::create_directories(file.parent_path(), found_when_writing);
  // Writing through it would replace the model that it leads to.
  if (std::filesystem::is_symlink(file, found_when_writing)) {
    throw Error("{} is a link; delete it to install a copy", file.string());
  }
  return file.string();
}

}  // namespace

ExitStatus convert(const Options& options) {
  const std::string output = options.as_default ? place_for_default() : options.output;
  check_output(output, OutputKind::kModel, {options.checkpoint, options.labels});
  AtomicFile file(output);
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
                                      output, variant_of(*tensors).name, labels.size(),
                                      labels.front(), labels.back())));
  if (options.as_default) {
    print_message(find_default_model().source == ModelSource::kUser
                      ? "it is now this user's default model; delete that file to undo this"
                      : "SBCFORMER_MODEL is set, and comes before this default");
  }
  return ExitStatus::kSuccess;
}

}  // namespace sbcformer::cli
