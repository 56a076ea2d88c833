#include "runtime/gpu/gpu_targets.h"

#include <chrono>
#include <map>
#include <numeric>

#include "runtime/base/forks.h"
#include "runtime/base/variant.h"
#include "runtime/gpu/launch_recorder.h"
#include "runtime/network/packing.h"

namespace sbcformer {

extern const KernelTable cuda_kernels, opencl_kernels, cuda_aarch64_kernels;

namespace {

Arena plan_arena(const Program& program) {
  Arena::Options options{.steps = std::vector<int>(program.layers.size())};
  std::iota(options.steps.begin(), options.steps.end(), 0);
  return {program, options};
}

// A driver's threads and its connection to the device do not survive a fork, and OpenCL would hang.
template <Device& (*open)()>
Device& usable_device() {
  static const Birth first_use;
  if (first_use.forked_since()) {
    throw Error("a process cannot use a GPU that was opened before it was forked");
  }
  return open();
}

class GpuExecutor final : public Executor {
 public:
  GpuExecutor(Device& device, const Program& program, Address weights)
      : Executor(program),
        device_(device),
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
    replay_of(0, launches_.size());
  }

  std::span<const float> run(std::span<const float> input, std::span<Tap> taps) override {
    std::size_t done = 0;
    for (Tap& tap : taps) {
      const std::span values = replay_of(done, tap.layer + 1).run(input);
      fill(tap, values.data(), place(program_.layers[tap.layer].output).stride);
      done = tap.layer + 1;
    }
    return replay_of(done, launches_.size()).run(input);
  }

  // A download of its own, so that only those who ask pay for it.
  std::span<const float> embedding() override {
    return replay_of(launches_.size() - 1, launches_.size() - 1).run({});
  }

  // Kernels overlap, so a layer's time is what it adds to the layers before it. The first layer's
  // includes the cost of launching a graph at all.
  std::vector<double> time_layers(std::span<const float> input) override {
    using Clock = std::chrono::steady_clock;
    while (prefixes_.size() < launches_.size()) {
      prefixes_.push_back(device_.record({}, std::span(launches_).first(prefixes_.size() + 1), {}));
    }
    std::vector<double> seconds;
    for (const std::unique_ptr<Replay>& prefix : prefixes_) {
      run(input, {});  // Leaves the cache as the last image did.
      const Clock::time_point start = Clock::now();
      prefix->run({});
      seconds.push_back(std::chrono::duration<double>(Clock::now() - start).count());
    }
    std::adjacent_difference(seconds.begin(), seconds.end(), seconds.begin());
    return seconds;
  }

 private:
  [[nodiscard]] std::vector<std::size_t> whole_layers() const override {
    std::vector<std::size_t> layers(launches_.size());
    std::iota(layers.begin(), layers.end(), 0);
    return layers;
  }

  // Runs the layers from `first` up to `end`, and downloads the output of the one before `end`.
  Replay& replay_of(std::size_t first, std::size_t end) {
    std::unique_ptr<Replay>& replay = replays_[{first, end}];
    if (!replay) {
      replay = device_.record(first == 0 ? *input_ : DeviceRange{},
                              std::span(launches_).subspan(first, end - first),
                              range_of(program_.layers[end - 1].output));
    }
    return *replay;
  }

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
  Arena arena_;
  std::shared_ptr<const DeviceRange> input_;
  std::shared_ptr<const DeviceRange> memory_;
  std::vector<Launch> launches_;
  std::map<std::pair<std::size_t, std::size_t>, std::unique_ptr<Replay>> replays_;
  std::vector<std::unique_ptr<Replay>> prefixes_;
};

template <Device& (*device)()>
class GpuBackend final : public Backend {
 public:
  GpuBackend(const Program& program, const TensorSource& tensors)
      : program_(program), weights_(device().allocate(program.weight_floats() * sizeof(float))) {
    const Pages packed(weights_->bytes);
    pack_weights(program, tensors, packed.floats());
    device().upload(weights_->address, {packed.floats(), program.weight_floats()});
  }

  [[nodiscard]] std::unique_ptr<Executor> make_executor(int /*threads*/) const override {
    return std::make_unique<GpuExecutor>(device(), program_, weights_->address);
  }

 private:
  const Program& program_;
  std::shared_ptr<const DeviceRange> weights_;
};

template <Device& (*open)()>
Target target_on(const KernelTable& table) {
  return {&table, true, [] { return usable_device<open>().name(); },
          [](const Program& program, const TensorSource& tensors) -> std::unique_ptr<Backend> {
            return std::make_unique<GpuBackend<usable_device<open>>>(program, tensors);
          }};
}

}  // namespace

std::vector<Target> gpu_targets() {
#ifdef __aarch64__
  static const KernelTable kCuda{.target = "cuda", .kernels = cuda_aarch64_kernels.kernels};
  return {target_on<cuda_device>(kCuda)};
#else
  return {target_on<cuda_device>(cuda_kernels), target_on<opencl_device>(opencl_kernels)};
#endif
}

}  // namespace sbcformer
