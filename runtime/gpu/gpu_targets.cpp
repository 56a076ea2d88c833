#include "runtime/gpu/gpu_targets.h"

#include <chrono>
#include <numeric>

#include "runtime/gpu/launch_recorder.h"
#include "runtime/model/variant.h"
#include "runtime/packing.h"

namespace sbcformer {

extern const KernelTable cuda_kernels, opencl_kernels;

namespace {

Arena plan_arena(const Program& program) {
  Arena::Options options{.steps = std::vector<int>(program.layers.size())};
  std::iota(options.steps.begin(), options.steps.end(), 0);
  return {program, options};
}

class GpuExecutor final : public Executor {
 public:
  GpuExecutor(Device& device, const Program& program, Address weights)
      : device_(device),
        program_(program),
        arena_(plan_arena(program)),
        input_(device.allocate(kInputSize * sizeof(float))),
        memory_(device.allocate(arena_.bytes())) {
    for (const Layer& layer : program.layers) {
      LayerOperands operands{.output = place(layer.output), .weights = weights};
      for (const MapId input : layer.inputs) operands.inputs.push_back(place(input));
      KernelCall call(*layer.kernel);
      bind_layer(call, program, layer, operands, whole_region(layer));
      launches_.push_back(record_launch(call));
    }
    // The larger variants' weights outgrow the L2 cache, so each image reads them from memory.
    for (std::size_t next = 1; next < launches_.size(); ++next) {
      const Layer& layer = program.layers[next];
      launches_[next - 1].prefetch = {
          weights + layer.first_weight * sizeof(float),
          (layer.end_of_weights() - layer.first_weight) * sizeof(float)};
    }
    network_ = device.record(*input_, launches_, range_of(program.layers.back().output));
  }

  std::span<const float> run(std::span<const float> input) override { return network_->run(input); }

  // Kernels overlap, so a layer's time is what it adds to the layers before it. The first layer's
  // includes the cost of launching a graph at all.
  std::vector<double> time_layers(std::span<const float> input) override {
    using Clock = std::chrono::steady_clock;
    while (prefixes_.size() < launches_.size()) {
      prefixes_.push_back(device_.record({}, std::span(launches_).first(prefixes_.size() + 1), {}));
    }
    std::vector<double> seconds;
    for (const std::unique_ptr<Replay>& prefix : prefixes_) {
      run(input);  // Leaves the cache as the last image did.
      const Clock::time_point start = Clock::now();
      prefix->run({});
      seconds.push_back(std::chrono::duration<double>(Clock::now() - start).count());
    }
    std::adjacent_difference(seconds.begin(), seconds.end(), seconds.begin());
    return seconds;
  }

  void observe(std::span<const float> input, const LayerObserver& observer) override {
    device_.upload(input_->address, input);
    for (std::size_t index = 0; index < launches_.size(); ++index) {
      const Layer& layer = program_.layers[index];
      const auto replay =
          device_.record({}, std::span(launches_).subspan(index, 1), range_of(layer.output));
      observer(layer, gather(replay->run({}).data(), place(layer.output).stride,
                             program_.maps[layer.output]));
    }
  }

 private:
  [[nodiscard]] Placement place(MapId id) const {
    return id == kInputMap ? place_input(input_->address)
                           : arena_.place(memory_->address, program_.maps[id]);
  }

  [[nodiscard]] DeviceRange range_of(MapId id) const {
    const Map& map = program_.maps[id];
    const Placement placement = place(id);
    return {placement.address,
            sizeof(float) * ((map.pixels() - 1) * placement.stride + map.channels)};
  }

  Device& device_;
  const Program& program_;
  Arena arena_;
  std::shared_ptr<const DeviceRange> input_;
  std::shared_ptr<const DeviceRange> memory_;
  std::vector<Launch> launches_;
  std::unique_ptr<Replay> network_;
  std::vector<std::unique_ptr<Replay>> prefixes_;
};

class GpuBackend final : public Backend {
 public:
  GpuBackend(Device& device, const Program& program, const TensorSource& tensors)
      : device_(device),
        program_(program),
        weights_(device.allocate(program.weight_floats() * sizeof(float))) {
    const Pages packed(weights_->bytes);
    pack_weights(program, tensors, packed.floats());
    device.upload(weights_->address, {packed.floats(), program.weight_floats()});
  }

  [[nodiscard]] std::unique_ptr<Executor> make_executor(int /*threads*/) const override {
    return std::make_unique<GpuExecutor>(device_, program_, weights_->address);
  }

 private:
  Device& device_;
  const Program& program_;
  std::shared_ptr<const DeviceRange> weights_;
};

template <Device& (*open)()>
Target target_on(const KernelTable& table) {
  return {&table, true, [] { return open().name(); },
          [](const Program& program, const TensorSource& tensors) -> std::unique_ptr<Backend> {
            return std::make_unique<GpuBackend>(open(), program, tensors);
          }};
}

}  // namespace

std::vector<Target> gpu_targets() {
  return {target_on<cuda_device>(cuda_kernels), target_on<opencl_device>(opencl_kernels)};
}

}  // namespace sbcformer
