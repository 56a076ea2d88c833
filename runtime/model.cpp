#include "runtime/model.h"

#include <algorithm>

#include "runtime/backend.h"
#include "runtime/context.h"
#include "runtime/cpu/cores.h"
#include "runtime/error.h"
#include "runtime/model/formula.h"
#include "runtime/model/model_file.h"
#include "runtime/network.h"
#include "runtime/tensor_table.h"
#include "runtime/tuning/saved_tuning.h"

namespace sbcformer {

std::shared_ptr<const Model> Model::load(const std::filesystem::path& file, std::string_view target,
                                         Precision precision,
                                         const std::filesystem::path& profile) {
  usable_target(target, precision);  // Its errors are not the file's.
  try {
    return std::make_shared<const Model>(*open_model_file(file), target, precision, profile);
  } catch (const Error& error) {
    throw Error("cannot load the model {}: {}", file.string(), error.what());
  }
}

std::shared_ptr<const Model> Model::from_formula(const Variant& variant, std::string_view target,
                                                 Precision precision,
                                                 const std::filesystem::path& profile) {
  const Program program =
      describe_network(variant, kFormulaClasses, *usable_target(target, precision).table);
  return std::make_shared<const Model>(FormulaTensors(tensor_table(program)), target, precision,
                                       profile);
}

Model::Model(const TensorSource& tensors, std::string_view target, Precision precision,
             const std::filesystem::path& profile)
    : variant_(variant_of(tensors)), labels_(tensors.labels()), precision_(precision) {
  const Target chosen = usable_target(target, precision);
  const int classes = classes_of(tensors);
  target_ = chosen.table->target;
  runs_on_gpu_ = chosen.is_gpu;
  const SavedTuning saved =
      find_tuning(profile, tuning_key(variant_, *chosen.table, precision), *chosen.table);
  profile_ = saved.file;
  profile_warning_ = saved.warning;
  tuned_threads_ = saved.tuning.threads;
  kernels_ = std::make_unique<TunedTable>(*chosen.table, saved.tuning);
  program_ = std::make_unique<Program>(describe_network(variant_, classes, kernels_->table()));
  check_tensors(*program_, tensors);

  if (labels_.empty()) {
    for (int index = 0; index < classes; ++index) labels_.push_back(std::to_string(index));
  } else if (std::ssize(labels_) != classes) {
    throw Error("it has {} labels for {} classes", labels_.size(), classes);
  }
  backend_ = chosen.make_backend(*program_, tensors);
}

Model::~Model() = default;

int Model::default_threads() const {
  return std::min(
      {available_cores(), tuned_threads_ > 0 ? tuned_threads_ : kMaxThreads, kMaxThreads});
}

std::int64_t Model::multiply_adds() const {
  std::int64_t total = 0;
  for (const Layer& layer : program_->layers) total += layer.multiply_adds;
  return total;
}

std::size_t Model::packed_bytes() const {
  return program_->weight_floats() * sizeof(float);
}

}  // namespace sbcformer
