// What a kind of processor adds to a program: a home for its weights, and a way to run it.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "runtime/precision.h"
#include "runtime/program.h"

namespace sbcformer {

// Receives a layer's output, laid out as height, width, channel.
using LayerObserver = std::function<void(const Layer& layer, std::span<const float> values)>;

// Owns an arena and a plan. The program and the backend outlive it.
class Executor {
 public:
  virtual ~Executor() = default;

  virtual std::span<const float> run(std::span<const float> input) = 0;
  // Seconds for each layer.
  virtual std::vector<double> time_layers(std::span<const float> input) = 0;
  // Shows every output that exists as a whole, which each block's does.
  virtual void observe(std::span<const float> input, const LayerObserver& observer) = 0;
};

class Backend {
 public:
  virtual ~Backend() = default;

  [[nodiscard]] virtual std::unique_ptr<Executor> make_executor(int threads) const = 0;
};

// A target that this build has kernels for.
struct Target {
  const KernelTable* table;
  bool is_gpu;
  // Throws Error if it cannot run here. Returns a GPU's name.
  std::function<std::string()> probe;
  std::unique_ptr<Backend> (*make_backend)(const Program& program, const TensorSource& tensors);
};

// Takes "auto" too. Throws Error for a target that is unknown or cannot run here.
Target usable_target(std::string_view name, Precision precision = Precision::kFp32);

}  // namespace sbcformer
