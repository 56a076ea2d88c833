#include "runtime/cpu/cpu_backend.h"

#include <algorithm>
#include <chrono>
#include <deque>
#include <numeric>
#include <optional>
#include <utility>

#include "runtime/base/timing.h"
#include "runtime/base/variant.h"
#include "runtime/cpu/subnormals.h"
#include "runtime/cpu/thread_pool.h"
#include "runtime/cpu/work_split.h"
#include "runtime/network/packing.h"

namespace sbcformer {
namespace {

using Clock = std::chrono::steady_clock;

Arena plan_arena(const Program& program, const WorkSplit& split, int threads) {
  Arena::Options options{.held_pixels = split.band_pixels,
                         .held_channels = split.slice_channels,
                         .odd_strides = true,
                         .copies = split.own_bands ? threads : 1};
  for (std::size_t phase = 0; phase < split.phases.size(); ++phase) {
    options.steps.resize(split.phases[phase].layers.end(), static_cast<int>(phase));
  }
  return {program, options};
}

class CpuExecutor final : public Executor {
 public:
  CpuExecutor(const Program& program, Address weights, int threads)
      : Executor(program),
        split_(split_work(program, threads)),
        arena_(plan_arena(program, split_, threads)),
        memory_(arena_.bytes()),
        lanes_(threads),
        pool_(threads, phases(), [this](int phase, int task) { run_task(phase, lanes_[task]); }) {
    for (int thread = 0; thread < threads; ++thread) bind_lane(thread, weights);
  }

  std::span<const float> run(std::span<const float> input, std::span<Tap> taps) override {
    set_input(input);
    int done = 0;
    // Nothing may throw while the pool is part of the way through the network.
    for (Tap& tap : taps) tap.values.reserve(output_of(tap).pixels() * output_of(tap).channels);
    for (Tap& tap : taps) {
      int end = done + 1;
      while (finished_by(split_.phases.at(end - 1)) != tap.layer) ++end;
      pool_.run(end - std::exchange(done, end));
      fill(tap, values_of(output_of(tap)), arena_.place(0, output_of(tap)).stride);
    }
    pool_.run(phases() - done);
    throw_if_failed();
    return pixel_of(program_.layers.back().output);
  }

  std::span<const float> embedding() override {
    return pixel_of(program_.layers.back().inputs.front());
  }

  // A phase's time, waiting included, is shared among its layers by the time that they worked.
  std::vector<double> time_layers(std::span<const float> input) override {
    for (Lane& lane : lanes_) lane.seconds.assign(program_.layers.size(), 0);
    phase_starts_.assign(phases(), {});
    run(input, {});
    phase_starts_.push_back(Clock::now());

    std::vector<double> seconds(program_.layers.size());
    for (Lane& lane : lanes_) {
      std::ranges::transform(seconds, std::exchange(lane.seconds, {}), seconds.begin(),
                             std::plus{});
    }
    Clock::time_point start = phase_starts_.front();
    for (int phase = 0; phase < phases(); ++phase) {
      if (!split_.phases[phase].finishes) continue;
      const Interval layers = split_.phases[phase].layers;
      const std::span own = std::span(seconds).subspan(layers.first, layers.count);
      const std::chrono::duration<double> wall = phase_starts_[phase + 1] - start;
      start = phase_starts_[phase + 1];
      const double worked = std::accumulate(own.begin(), own.end(), 0.0);
      for (double& layer : own) layer *= wall.count() / worked;
    }
    return seconds;
  }

 private:
  struct Step {
    Step(std::size_t index, const Kernel& kernel) : layer(index), call(kernel) {}
    std::size_t layer;
    KernelCall call;
  };

  // All the tasks with one index, which one thread normally runs.
  struct alignas(128) Lane {
    Pages scratch{kScratchBytes, Pages::Size::kSmall};
    KernelContext context{.scratch = scratch.bytes()};
    std::deque<Step> steps;
    std::vector<std::size_t> phase_starts{0};
    std::vector<double> seconds;  // For each layer, while they are being timed.
  };

  [[nodiscard]] int phases() const { return static_cast<int>(split_.phases.size()); }

  [[nodiscard]] const float* values_of(const Map& map) const {
    return pointer_to<const float>(arena_.place(memory_.address(), map).address);
  }

  [[nodiscard]] std::span<const float> pixel_of(MapId id) const {
    const Map& map = program_.maps[id];
    return {values_of(map), static_cast<std::size_t>(map.channels)};
  }

  static std::optional<std::size_t> finished_by(const Phase& phase) {
    return phase.finishes ? std::optional<std::size_t>(phase.layers.end() - 1) : std::nullopt;
  }

  [[nodiscard]] std::vector<std::size_t> whole_layers() const override {
    std::vector<std::size_t> layers;
    for (const Phase& phase : split_.phases) {
      if (const auto layer = finished_by(phase)) layers.push_back(*layer);
    }
    return layers;
  }

  [[nodiscard]] Placement place(MapId id, int thread, Interval pixels) const {
    if (id == kInputMap) return place_input(0);
    const Map& map = program_.maps[id];
    const int band = split_.band_pixels[map.storage];
    return band > 0 ? arena_.place(memory_.address(), map, pixels, thread)
                    : arena_.place(memory_.address(), map);
  }

  void bind_lane(int thread, Address weights) {
    Lane& lane = lanes_[thread];
    std::vector<Piece> pieces;
    for (const Phase& phase : split_.phases) {
      pieces.insert(pieces.end(), phase.tasks[thread].begin(), phase.tasks[thread].end());
      lane.phase_starts.push_back(pieces.size());
    }
    for (std::size_t index = 0; index < pieces.size(); ++index) {
      const Piece& piece = pieces[index];
      const Layer& layer = program_.layers[piece.layer];
      LayerOperands operands{
          .output = place(layer.output, thread, piece.band),
          .weights = weights,
          .upcoming = weights + first_streamed(std::span(pieces).subspan(index + 1)),
          .terms = piece.terms};
      operands.output.address -= piece.first_held_channel * sizeof(float);
      for (const MapId input : layer.inputs) {
        operands.inputs.push_back(
            place(input, thread, pixels_read(layer, program_.maps[input], piece.band)));
      }
      if (piece.terms.first > 0) operands.inputs.back() = operands.output;
      Step& step = lane.steps.emplace_back(piece.layer, *piece.kernel);
      bind_layer(step.call, program_, layer, operands, piece.region);
      if (layer.inputs.front() == kInputMap) input_readers_.push_back(&step.call);
    }
  }

  // The offset of the first panel that any of `pieces` multiplies by.
  [[nodiscard]] std::size_t first_streamed(std::span<const Piece> pieces) const {
    for (const Piece& piece : pieces) {
      const Layer& layer = program_.layers[piece.layer];
      const std::size_t panel = piece.region.channels.first / layer.kernel->panel;
      if (layer.heads() > 0) {
        return (layer.end_of_panels() + panel * kTokens * kPaddedTokens) * sizeof(float);
      }
      if (layer.foldings.empty() || layer.foldings.front().depth() == 1) continue;
      return (layer.first_weight + panel * layer.panel_floats() +
              piece.terms.first * layer.kernel->panel) *
             sizeof(float);
    }
    return 0;
  }

  void set_input(std::span<const float> input) {
    for (KernelCall* call : input_readers_) {
      call->move_argument(0, reinterpret_cast<std::uintptr_t>(input.data()));
    }
  }

  void run_task(int phase, Lane& lane) {
    [[maybe_unused]] const FlushSubnormals flush;
    const bool timed = !lane.seconds.empty();
    if (timed && &lane == lanes_.data()) phase_starts_[phase] = Clock::now();
    for (std::size_t at = lane.phase_starts[phase]; at < lane.phase_starts[phase + 1]; ++at) {
      Step& step = lane.steps[at];
      const Clock::time_point start = timed ? Clock::now() : Clock::time_point{};
      step.call.run(lane.context);
      if (timed) lane.seconds[step.layer] += seconds_since(start);
    }
  }

  void throw_if_failed() {
    for (Lane& lane : lanes_) lane.context.throw_if_failed();
  }

  WorkSplit split_;
  Arena arena_;
  Pages memory_;
  std::vector<Lane> lanes_;
  std::vector<KernelCall*> input_readers_;
  std::vector<Clock::time_point> phase_starts_;
  ThreadPool pool_;
};

class CpuBackend final : public Backend {
 public:
  CpuBackend(const Program& program, const TensorSource& tensors)
      : program_(program), weights_(program.weight_floats() * sizeof(float)) {
    pack_weights(program, tensors, weights_.floats());
  }

  [[nodiscard]] std::unique_ptr<Executor> make_executor(int threads) const override {
    return std::make_unique<CpuExecutor>(program_, weights_.address(), threads);
  }

 private:
  const Program& program_;
  Pages weights_;
};

}  // namespace

std::unique_ptr<Backend> make_cpu_backend(const Program& program, const TensorSource& tensors) {
  return std::make_unique<CpuBackend>(program, tensors);
}

}  // namespace sbcformer
