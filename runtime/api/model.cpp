#include <algorithm>

#include "runtime/api/internals.h"
#include "runtime/api/model_state.h"
#include "runtime/api/taught.h"
#include "runtime/base/error.h"
#include "runtime/checkpoint/formula.h"
#include "runtime/checkpoint/imagenet_classes.h"
#include "runtime/checkpoint/model_file.h"
#include "runtime/cpu/cores.h"
#include "runtime/network/network.h"
#include "runtime/network/tensor_table.h"

namespace sbcformer {

const char* version() noexcept {
  return SBCFORMER_VERSION;
}

std::unique_ptr<const Model> Model::open(const std::filesystem::path& file, std::string_view target,
                                         Precision precision,
                                         const std::filesystem::path& profile) {
  usable_target(target, precision);  // Its errors are not the file's.
  try {
    return Internals::load(*open_model_file(file), target, precision, profile);
  } catch (const Error& error) {
    throw Error("cannot load the model {}: {}", file.string(), error.what());
  }
}

std::shared_ptr<const Model> model_from_formula(const Variant& variant, std::string_view target,
                                                Precision precision,
                                                const std::filesystem::path& profile) {
  const Program program =
      describe_network(variant, kFormulaClasses, *usable_target(target, precision).table);
  return Internals::load(FormulaTensors(tensor_table(program)), target, precision, profile);
}

Model::State::State(const TensorSource& tensors, std::string_view target_name,
                    Precision chosen_precision, const std::filesystem::path& profile)
    : variant(variant_of(tensors)),
      labels(tensors.labels()),
      has_own_labels(!labels.empty()),
      remark(tensors.remark()),
      precision(chosen_precision),
      target(usable_target(target_name, precision)),
      saved(find_tuning(profile, tuning_key(variant, *target.table, precision), *target.table)),
      kernels(*target.table, saved.tuning) {
  // A wrapper's own classifier is a better thing to name than the head that it replaces.
  const int classes = tensors.shape("head.weight") ? classes_of(tensors) : 1;
  program = describe_network(variant, classes, kernels.table());
  check_tensors(program, tensors);

  if (labels.empty() && classes == kImagenetClasses) {
    labels = imagenet_labels();
  } else if (labels.empty()) {
    for (int index = 0; index < classes; ++index) labels.push_back(std::to_string(index));
  } else if (std::ssize(labels) != classes) {
    throw Error("it has {} labels for {} classes", labels.size(), classes);
  }
  if (!tensors.taught().empty()) {
    taught = std::make_unique<Taught>(Taught::from_text(tensors.taught(), variant.widths.back()));
  }
  backend = target.make_backend(program, tensors);
}

Model::State::~State() {
  // The device's memory is the parent's to free.
  if (target.is_gpu && birth.forked_since()) std::ignore = backend.release();
}

std::unique_ptr<const Model> Internals::load(const TensorSource& tensors, std::string_view target,
                                             Precision precision,
                                             const std::filesystem::path& profile) {
  return std::unique_ptr<const Model>(
      new Model(std::make_unique<Model::State>(tensors, target, precision, profile)));
}

Model::Model(std::unique_ptr<State> state) : state_(std::move(state)) {}

Model::~Model() = default;

const std::vector<std::string>& Model::labels() const {
  return state_->labels;
}

const Variant& Internals::variant(const Model& model) {
  return model.state_->variant;
}

bool Internals::has_own_labels(const Model& model) {
  return model.state_->has_own_labels;
}

const std::string& Internals::remark(const Model& model) {
  return model.state_->remark;
}

const Taught* Internals::taught(const Model& model) {
  return model.state_->taught.get();
}

bool Internals::knows_looks(const Model& model) {
  return model.state_->taught && model.state_->taught->threshold > 0;
}

std::string_view Model::variant_name() const {
  return state_->variant.name;
}

std::string_view Model::target() const {
  return state_->target.table->target;
}

Precision Model::precision() const {
  return state_->precision;
}

bool Model::runs_on_gpu() const {
  return state_->target.is_gpu;
}

const std::string& Model::profile() const {
  return state_->saved.file;
}

const std::string& Model::profile_warning() const {
  return state_->saved.warning;
}

int Model::default_threads() const {
  const int tuned = state_->saved.tuning.threads;
  return std::min({available_cores(), tuned > 0 ? tuned : kMaxThreads, kMaxThreads});
}

std::int64_t Internals::multiply_adds(const Model& model) {
  std::int64_t total = 0;
  for (const Layer& layer : model.state_->program.layers) total += layer.multiply_adds;
  return total;
}

std::size_t Internals::packed_bytes(const Model& model) {
  return model.state_->program.weight_floats() * sizeof(float);
}

}  // namespace sbcformer
