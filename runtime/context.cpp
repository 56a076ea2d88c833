#include "runtime/context.h"

#include <algorithm>

#include "runtime/backend.h"
#include "runtime/error.h"
#include "runtime/model/finite.h"

namespace sbcformer {
namespace {

std::span<const float> checked(std::span<const float> input) {
  if (input.size() != kInputSize)
    throw Error("the input has {} values, not {}", input.size(), kInputSize);
  return input;
}

}  // namespace

Context::Context(std::shared_ptr<const Model> model, int threads)
    : model_(std::move(model)), threads_(threads == 0 ? model_->default_threads() : threads) {
  if (threads_ < 1 || threads_ > kMaxThreads) {
    throw Error("the number of threads must be from 1 to {}, not {}", kMaxThreads, threads);
  }
  executor_ = model_->backend_->make_executor(threads_);
}

Context::~Context() = default;

std::span<const float> Context::run(std::span<const float> input) {
  const std::span logits = executor_->run(checked(input));
  if (!all_finite(logits)) {
    throw Error("the logits are not finite: the model's weights or the input overflow fp32");
  }
  return logits;
}

std::vector<LayerTime> Context::time_layers(std::span<const float> input) {
  const std::vector<double> seconds = executor_->time_layers(checked(input));
  std::vector<LayerTime> times;
  for (const Layer& layer : model_->program_->layers) {
    times.push_back({layer.name, layer.multiply_adds, seconds[times.size()]});
  }
  return times;
}

void Context::observe_blocks(std::span<const float> input, const BlockObserver& observer) {
  executor_->observe(checked(input), [&](const Layer& layer, std::span<const float> values) {
    if (!layer.block.empty()) observer(layer.block, values);
  });
}

}  // namespace sbcformer
