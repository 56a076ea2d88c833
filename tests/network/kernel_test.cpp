// Each kernel at each of its real shapes.
#include "runtime/checkpoint/formula.h"
#include "runtime/network/network.h"
#include "runtime/network/tensor_table.h"
#include "tests/network/each_target.h"
#include "tests/network/naive_layer.h"
#include "tools/isolated_layer.h"

namespace sbcformer {
namespace {

// Not a multiple of any panel.
constexpr int kClasses = 17;

// So that a linear layer's output shrinks with its input.
class UnbiasedTensors : public FormulaTensors {
 public:
  using FormulaTensors::FormulaTensors;

  void read(const std::string& name, std::size_t first, std::span<float> values) const override {
    FormulaTensors::read(name, first, values);
    if (name.ends_with("bias") || name.ends_with("mean")) std::ranges::fill(values, 0);
  }
};

class Kernels : public EachTarget {
 protected:
  int below(int limit) { return std::uniform_int_distribution(0, limit - 1)(random_); }

  // At least `least` of `count` units.
  Interval some_of(int count, int least, int unit) {
    const int taken = least + below(count - least + 1);
    return {below(count - taken + 1) * unit, taken * unit};
  }

  Region some_region(const Layer& layer) {
    const int side = layer.shape.side;
    Region region = whole_region(layer);
    if (layer.kernel->operation == "embed") return region;
    region.channels = some_of(layer.panels(), 1, layer.kernel->panel);
    if (writes_rows(layer)) {
      region.pixels = some_of(side, 1, side);
    } else if (layer.kernel->form.pairs > 0) {
      region.pixels = some_of(side * side / kPairedPixels, 1, kPairedPixels);
    } else if (layer.heads() == 0) {
      region.pixels = some_of(side * side, layer.kernel->tile_pixels, 1);
    }
    return region;
  }

  // The target's table and, in fp32, the same as the other kind of core orders it, if that differs.
  std::vector<KernelTable> tables() {
    std::vector all{*usable_target(target().name, target().precision).table};
    const auto has_pairs = [](const Kernel& kernel) { return kernel.form.pairs > 0; };
    reordered_.assign(all[0].kernels.begin(), all[0].kernels.end());
    if (target().precision == Precision::kFp32 && std::ranges::any_of(reordered_, has_pairs)) {
      const bool led = has_pairs(reordered_.front());
      std::ranges::stable_partition(reordered_, [&](auto& each) { return has_pairs(each) != led; });
      all.emplace_back(KernelTable(all[0])).kernels = reordered_;
    }
    return all;
  }

  void match_naive_layers(KernelTable unbanded);
  void write_regions(const KernelTable& table);

 private:
  std::vector<Kernel> reordered_;
  std::mt19937 random_{2027};
};

void Kernels::match_naive_layers(KernelTable unbanded) {
  // Rounding in a sum of n terms of size 1 / sqrt(n) stays near 1e-7 * sqrt(n), and n <= 2592.
  constexpr double kTolerance = 1e-5;
  // Rounding to 127ths of a peak 8 times the rms errs by 8 / 127 / sqrt(12) of the rms: 1.8%.
  // Weights add a little, and ReLU and GELU can halve the rms that the error is measured against.
  constexpr double kInt8Tolerance = 0.04;
  constexpr int kSamples = 48;
  const Target chosen = usable_target(target().name, target().precision);
  unbanded.banding = {};  // So that every layer's output exists as a whole.
  const Program program = describe_network(variant(), kClasses, unbanded);
  const FormulaTensors tensors(tensor_table(program));

  NaiveLayer::Maps maps{{kInputMap, formula_input()}};
  chosen.make_backend(program, tensors)
      ->make_executor(3)
      ->observe(maps[kInputMap], [&](const Layer& layer, std::span<const float> values) {
        maps[layer.output].assign(values.begin(), values.end());
      });

  for (const Layer* layer : distinct_layers(program)) {
    NaiveLayer naive(program, *layer, tensors, maps);
    const auto [side, depth, channels] = layer->shape;
    const std::array corners{0, side - 1, side * side - side, side * side - 1};
    double squares = 0;
    double squared_errors = 0;
    for (int sample = 0; sample < kSamples; ++sample) {
      const int pixel = sample < 8 ? corners.at(sample % 4) : below(side * side);
      const int channel = sample < 8 ? sample / 4 * (channels - 1) : below(channels);
      const double expected = naive.at(channel, pixel);
      const double actual = maps.at(layer->output).at(pixel * channels + channel);
      squares += expected * expected;
      squared_errors += (actual - expected) * (actual - expected);
      if (layer->is_int8()) continue;
      ASSERT_NEAR(actual, expected, kTolerance * (1 + std::abs(expected)))
          << layer->name << ", channel " << channel << ", pixel " << pixel;
    }
    // Codes of 7 bits have steps twice as large.
    const int coarseness = layer->is_int8() && layer->kernel->form.step > 0 ? 2 : 1;
    EXPECT_LT(std::sqrt(squared_errors / squares), coarseness * kInt8Tolerance) << layer->name;
  }
}

TEST_P(Kernels, MatchNaiveLayers) {
  for (const KernelTable& table : tables()) match_naive_layers(table);
}

void Kernels::write_regions(const KernelTable& table) {
  constexpr float kUnwritten = -12345;
  const Program program = describe_network(variant(), kClasses, table);
  const FormulaTensors tensors(tensor_table(program));

  for (const Layer* layer : distinct_layers(program)) {
    IsolatedLayer isolated(program, *layer, tensors);
    const auto compute = [&](const Region& region) {
      std::ranges::fill(isolated.output(), kUnwritten);
      KernelCall call(*layer->kernel);
      isolated.bind(call, region);
      isolated.run(call);
      return std::vector(isolated.output().begin(), isolated.output().end());
    };
    const int stride = whole_region(*layer).channels.count;
    const std::vector<float> whole = compute(whole_region(*layer));
    for (int trial = 0; trial < 3; ++trial) {
      const Region region = some_region(*layer);
      std::vector<float> expected(whole.size(), kUnwritten);
      for (int pixel = region.pixels.first; pixel < region.pixels.end(); ++pixel) {
        const int first = pixel * stride + region.channels.first;
        std::copy_n(&whole[first], region.channels.count, &expected[first]);
      }
      EXPECT_TRUE(compute(region) == expected)
          << layer->name << ", " << region.pixels.count << " pixels from " << region.pixels.first;
    }
  }
}

TEST_P(Kernels, WriteTheSameBitsInAnyRegionAndNothingOutsideIt) {
  if (target().is_gpu) GTEST_SKIP() << "a GPU kernel always computes its whole map";
  for (const KernelTable& table : tables()) write_regions(table);
}

using Pairs = Kernels;

// A pair adds an activation to a weight, which would lose the smaller one's digits.
TEST_P(Pairs, KeepTheirDigitsAtAnySizeOfInput) {
  int tested = 0;
  for (const KernelTable& table : tables()) {
    const Program program = describe_network(variant(), kClasses, table);
    const UnbiasedTensors tensors(tensor_table(program));
    for (const Layer* layer : distinct_layers(program)) {
      const std::string_view operation = layer->kernel->operation;
      if (!layer->has_codes() || (operation != "dense" && operation != "convolve")) continue;
      for (const float size : {0.0F, 1e-12F, 1e-3F, 1e3F, 1e12F}) {
        IsolatedLayer isolated(program, *layer, tensors);
        const std::span input = isolated.inputs().front();
        for (float& value : input) value *= size;
        const Region whole = whole_region(*layer);
        KernelCall call(*layer->kernel);
        isolated.bind(call, whole);
        isolated.run(call);
        const NaiveLayer::Maps maps{{layer->inputs.front(), {input.begin(), input.end()}}};
        NaiveLayer naive(program, *layer, tensors, maps);
        for (int sample = 0; sample < 8; ++sample, ++tested) {
          const int pixel = below(whole.pixels.count);
          const int channel = below(layer->shape.channels);
          ASSERT_NEAR(isolated.output()[pixel * whole.channels.count + channel],
                      naive.at(channel, pixel), 1e-5 * std::max(size, 1e-15F))
              << layer->name << " at " << size;
        }
      }
    }
  }
  if (tested == 0) GTEST_SKIP() << "this target has no pairs";
}

INSTANTIATE_TEST_SUITE_P(, Kernels, EachTarget::all(), EachTarget::name);
INSTANTIATE_TEST_SUITE_P(, Pairs, EachTarget::all(), EachTarget::name);
INSTANTIATE_TEST_SUITE_P(Int8, Kernels, EachTarget::all_int8(), EachTarget::name);

}  // namespace
}  // namespace sbcformer
