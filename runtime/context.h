// What one caller needs to run a model: an arena, a plan of kernel calls, and threads or a stream.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "runtime/model.h"

namespace sbcformer {

class Executor;

inline constexpr int kMaxThreads = 256;

struct LayerTime {
  std::string name;
  std::int64_t multiply_adds = 0;
  double seconds = 0;
};

// Receives a block's output, laid out as height, width, channel, under its module name.
using BlockObserver = std::function<void(const std::string& name, std::span<const float> values)>;

// One thread at a time may use a context.
class Context {
 public:
  // Zero threads means the model's default. Throws Error.
  explicit Context(std::shared_ptr<const Model> model, int threads = 0);
  ~Context();

  // Takes the normalised crop, kInputSize finite floats laid out as height, width, channel. The
  // logits stay valid until the next run. Allocates nothing. Throws Error if a logit is not finite.
  std::span<const float> run(std::span<const float> input);

  // Slower runs that look inside the network.
  std::vector<LayerTime> time_layers(std::span<const float> input);
  void observe_blocks(std::span<const float> input, const BlockObserver& observer);

  [[nodiscard]] int threads() const { return threads_; }

 private:
  std::shared_ptr<const Model> model_;
  int threads_;
  std::unique_ptr<Executor> executor_;
};

}  // namespace sbcformer
