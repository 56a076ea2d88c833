// What int8 promises beyond being close: exact sums, and answers that the thread count cannot move.
#include <cmath>

#include "runtime/api/internals.h"
#include "runtime/checkpoint/formula.h"
#include "runtime/network/network.h"
#include "runtime/network/tensor_table.h"
#include "tests/network/each_target.h"
#include "tests/network/naive_layer.h"
#include "tools/isolated_layer.h"

namespace sbcformer {
namespace {

// Matrices of equal magnitudes, so that every code is its row's largest and nothing is rounded.
class ExtremeWeights : public FormulaTensors {
 public:
  ExtremeWeights(std::vector<TensorSpec> specs, bool all_positive)
      : FormulaTensors(std::move(specs)), all_positive_(all_positive) {}

  void read(const std::string& name, std::size_t first, std::span<float> values) const override {
    FormulaTensors::read(name, first, values);
    if (shape(name)->size() < 2) return;
    for (float& value : values) value = std::copysign(1.0F / 32, all_positive_ ? 1 : value);
  }

 private:
  bool all_positive_;
};

int channel_for(const Layer& layer, int pixel) {
  return pixel * 37 % layer.shape.channels;
}

// Gives each pixel the signs of one channel's weights or their opposites, which makes every partial
// sum of that channel as large as it can be.
void align_with_weights(const Layer& layer, const TensorSource& tensors, std::span<float> input) {
  const std::size_t depth = layer.shape.depth;
  for (int pixel = 0; pixel * depth < input.size(); ++pixel) {
    const std::span values = input.subspan(pixel * depth, depth);
    tensors.read(layer.foldings[0].weight.name, channel_for(layer, pixel) * depth, values);
    if (pixel % 2 == 1) std::ranges::transform(values, values.begin(), std::negate{});
  }
}

using Int8 = EachTarget;

TEST_P(Int8, SumsTheLargestCodesExactly) {
  const Program program =
      describe_network(variant(), 2, *usable_target(target().name, Precision::kInt8).table);
  int tested = 0;
  for (const bool all_positive : {false, true}) {
    const ExtremeWeights tensors(tensor_table(program), all_positive);
    for (const Layer* layer : distinct_layers(program)) {
      // Folding a layer norm makes the magnitudes unequal.
      if (!layer->is_int8() || !layer->foldings[0].layer_norm.empty()) continue;
      IsolatedLayer isolated(program, *layer, tensors);
      NaiveLayer::Maps maps;
      for (const std::span input : isolated.inputs()) {
        if (maps.empty() && layer->foldings[0].taps() == 1)
          align_with_weights(*layer, tensors, input);
        for (float& value : input) value = std::copysign(1.0F, all_positive ? 1 : value);
        maps[layer->inputs[maps.size()]].assign(input.begin(), input.end());
      }
      const Region whole = whole_region(*layer);
      KernelCall call(*layer->kernel);
      isolated.bind(call, whole);
      isolated.run(call);

      NaiveLayer naive(program, *layer, tensors, maps);
      for (int sample = 0; sample < 16; ++sample, ++tested) {
        const int pixel = sample * 101 % whole.pixels.count;
        const int channel = channel_for(*layer, pixel);
        const double expected = naive.at(channel, pixel);
        ASSERT_NEAR(isolated.output()[pixel * whole.channels.count + channel], expected,
                    1e-4 * (1 + std::abs(expected)))
            << layer->name;
      }
    }
  }
  EXPECT_GT(tested, 0);
}

TEST_P(Int8, GivesTheSameLogitsOnAnyThreadCount) {
  const auto model = model_from_formula(variant(), target().name, Precision::kInt8);
  const std::vector<float> input = formula_input();
  Context alone(model, 1);
  const std::span expected = alone.run(input);
  for (const int threads : {2, 4}) {
    EXPECT_TRUE(std::ranges::equal(Context(model, threads).run(input), expected)) << threads;
  }
}

TEST(CoarseGelu, IsNearTheExactOneAndEndsInZero) {
  for (int step = -10'000; step <= 10'000; ++step) {
    const double value = step / 1000.0;
    ASSERT_NEAR(coarse_gelu(value), gelu(value), std::abs(value) < 3 ? 2e-3 : 4e-4) << value;
  }
  EXPECT_EQ(coarse_gelu(-7), 0);
}

TEST(Precision, FallsBackToFp32OnlyWhereThatIsDeclared) {
  KernelTable table = *usable_target("auto", Precision::kInt8).table;
  std::vector<Kernel> kernels(table.kernels.begin(), table.kernels.end());
  std::erase_if(kernels, [](const Kernel& kernel) {
    return kernel.precision == Precision::kInt8 && kernel.operation == "dense_gate";
  });
  table.kernels = kernels;
  EXPECT_THROW(describe_network(variant_named("B"), 2, table), Exception);

  const Fp32Layers gates{"dense_gate"};
  table.in_fp32 = {&gates, 1};
  const Program program = describe_network(variant_named("B"), 2, table);
  for (const Layer& layer : program.layers) {
    const std::string_view operation = layer.kernel->operation;
    const bool is_at_an_end = &layer == &program.layers.front() || &layer == &program.layers.back();
    EXPECT_EQ(layer.is_int8(), multiplies(operation) && operation != "dense_gate" && !is_at_an_end)
        << layer.name;
  }
}

INSTANTIATE_TEST_SUITE_P(, Int8, EachTarget::all_int8(), EachTarget::name);

}  // namespace
}  // namespace sbcformer
