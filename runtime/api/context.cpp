#include <algorithm>
#include <array>

#include "runtime/api/internals.h"
#include "runtime/api/model_state.h"
#include "runtime/api/taught.h"
#include "runtime/base/error.h"
#include "runtime/base/finite.h"
#include "runtime/base/forks.h"
#include "runtime/image/crop.h"
#include "runtime/image/image_limits.h"

namespace sbcformer {
namespace {

static_assert(Context::kTensorSize == kInputSize);
static_assert(Pixels::kMaxCount == kMaxImagePixels);

std::span<const float> sized(std::span<const float> tensor) {
  if (tensor.size() != kInputSize)
    throw Error("the input has {} values, not {}", tensor.size(), kInputSize);
  return tensor;
}

std::array<Tap, kStages> stage_taps(const Program& program) {
  std::array<Tap, kStages> taps;
  for (int stage = 0; stage < kStages; ++stage) {
    const std::string block = fmt::format("sbcformer_blocks.{}", stage);
    taps.at(stage).layer =
        std::ranges::find(program.layers, block, &Layer::block) - program.layers.begin();
  }
  return taps;
}

// Halfway from a blind guess to certainty. Many classes include kin, which share the probability.
double least_probability(std::size_t classes) {
  constexpr std::size_t kMany = 100;
  return classes >= kMany ? 0.2 : (1 + 1 / static_cast<double>(classes)) / 2;
}

}  // namespace

struct Context::State {
  struct Image {
    Crop crop;
    std::array<float, kInputSize> tensor;
  };

  const Model* model;
  std::any owner;  // Keeps it alive.
  int threads = 0;
  const Program& program = model->state_->program;
  ProcessOwned<Executor> own_executor;
  // Its pages stay untouched if only tensors are run.
  std::unique_ptr<Image> image = std::make_unique_for_overwrite<Image>();
  std::array<Tap, kStages> stage_maps = stage_taps(program);
  bool keeps_stage_maps = false;

  // Of the last run.
  std::span<const float> logits;
  bool has_stage_maps = false;

  Executor& executor() {
    if (!own_executor.usable()) {
      logits = {};
      own_executor.reset(model->state_->backend->make_executor(threads));
    }
    return *own_executor;
  }

  void require_results() const {
    if (logits.empty()) throw Error("there are no results: the last run failed, or there was none");
    if (!own_executor.usable()) throw Error("there are no results: the last run was before a fork");
  }

  std::span<const float> run(std::span<const float> tensor) {
    logits = {};
    has_stage_maps = keeps_stage_maps;
    const std::span result =
        executor().run(sized(tensor), std::span(stage_maps).first(has_stage_maps ? kStages : 0));
    if (!all_finite(result)) {
      throw Error("the logits are not finite: the model's weights or the input overflow fp32");
    }
    return logits = result;
  }

  template <typename Source>
  std::span<const float> run_image(void (*crop)(Source, Crop&), std::type_identity_t<Source> from) {
    logits = {};
    crop(from, image->crop);
    normalize(image->crop, image->tensor);
    return run(image->tensor);
  }
};

Context::Context(const Model* model, std::any owner, int threads) {
  if (model == nullptr) throw Error("a context needs a model");
  if (threads == 0) threads = model->default_threads();
  if (threads < 1 || threads > kMaxThreads) {
    throw Error("the number of threads must be from 1 to {}, not {}", kMaxThreads, threads);
  }
  // NOLINTNEXTLINE(modernize-make-unique): an aggregate
  state_.reset(new State{model, std::move(owner), threads});
  state_->executor();
}

Context::Context(Context&& other) noexcept = default;
Context& Context::operator=(Context&& other) noexcept = default;
Context::~Context() = default;

std::span<const float> Context::run_file(const std::filesystem::path& file) {
  return state_->run_image(crop_file, file);
}

std::span<const float> Context::run_encoded(std::span<const std::uint8_t> bytes) {
  return state_->run_image(crop_encoded, bytes);
}

std::span<const float> Context::run_pixels(const Pixels& pixels) {
  return state_->run_image(crop_pixels, pixels);
}

std::span<const float> Context::run(std::span<const float> tensor) {
  Internals::forget_results(*this);
  check_normalized(sized(tensor));
  return state_->run(tensor);
}

std::span<const float> Context::run_unchecked(std::span<const float> tensor) {
  return state_->run(tensor);
}

std::span<const float> Context::logits() const {
  state_->require_results();
  return state_->logits;
}

std::vector<Guess> Context::top(std::size_t count) const {
  return top_classes(logits(), count);
}

bool Context::unknown() {
  return Internals::familiarity(*this) < 1;
}

std::span<const float> Context::embedding() {
  state_->require_results();
  return state_->executor().embedding();
}

StageMap Context::stage_map(int stage) const {
  if (stage < 0 || stage >= kStages) throw Error("the stages are 0, 1 and 2, not {}", stage);
  state_->require_results();
  if (!state_->has_stage_maps) throw Error("call keep_stage_maps before the run");
  const Tap& tap = state_->stage_maps.at(stage);
  const Map& map = state_->program.maps[state_->program.layers[tap.layer].output];
  return {tap.values, map.side, map.channels};
}

void Context::keep_stage_maps(bool keep) noexcept {
  state_->keeps_stage_maps = keep;
}

int Context::threads() const noexcept {
  return state_->threads;
}

double Internals::familiarity(Context& context) {
  if (const Model& model = *context.state_->model; knows_looks(model)) {
    return taught(model)->nearness(context.embedding()) / taught(model)->threshold;
  }
  const std::size_t classes = context.logits().size();
  return classes == 1 ? 1 : context.top(1)[0].probability / least_probability(classes);
}

void Internals::forget_results(Context& context) noexcept {
  context.state_->logits = {};
}

std::vector<LayerTime> Internals::time_layers(Context& context, std::span<const float> tensor) {
  forget_results(context);
  const std::vector<double> seconds = context.state_->executor().time_layers(sized(tensor));
  std::vector<LayerTime> times;
  for (const Layer& layer : context.state_->program.layers) {
    times.push_back({layer.name, layer.multiply_adds, seconds[times.size()]});
  }
  return times;
}

void Internals::observe_blocks(Context& context, std::span<const float> tensor,
                               const BlockObserver& observer) {
  forget_results(context);
  context.state_->executor().observe(sized(tensor),
                                     [&](const Layer& layer, std::span<const float> values) {
                                       if (!layer.block.empty()) observer(layer.block, values);
                                     });
}

}  // namespace sbcformer
