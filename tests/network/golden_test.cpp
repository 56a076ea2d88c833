// The whole network against what the authors' model computes in float64.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>
#include <fstream>
#include <nlohmann/json.hpp>

#include "runtime/context.h"
#include "runtime/model/formula.h"
#include "tests/network/each_target.h"

namespace sbcformer {
namespace {

constexpr double kTolerance = 1e-4;

void expect_block(const nlohmann::json& expected, std::span<const float> values) {
  const std::vector<std::size_t> shape = expected["hwc"];
  ASSERT_EQ(values.size(), shape[0] * shape[1] * shape[2]);
  double squares = 0;
  for (const double value : values) squares += value * value;
  EXPECT_NEAR(std::sqrt(squares / static_cast<double>(values.size())), expected["rms"], kTolerance);
  std::vector<float> samples;
  for (std::uint64_t index = 0; index < 32; ++index)
    samples.push_back(values[index * 1000003 % values.size()]);
  ASSERT_THAT(samples, testing::Pointwise(testing::FloatNear(kTolerance),
                                          expected["samples"].get<std::vector<float>>()));
}

using Golden = EachTarget;

TEST_P(Golden, MatchesBlockByBlockWithTheSameLogitsOnAnyThreadCount) {
  const auto golden = nlohmann::json::parse(
      std::ifstream(fmt::format("{}/tests/golden/{}.json", SBCFORMER_SOURCE_DIR, variant().name)));
  const auto model = Model::from_formula(variant(), target().name);
  const std::vector<float> input = formula_input();

  std::vector<float> first_logits;
  for (const int threads : target().is_gpu ? std::vector{1, 1} : std::vector{1, 2, 4}) {
    SCOPED_TRACE(fmt::format("{} threads", threads));
    Context context(model, threads);
    std::size_t blocks = 0;
    context.observe_blocks(input, [&](const std::string& name, std::span<const float> values) {
      const nlohmann::json& expected = golden["layers"].at(blocks++);
      SCOPED_TRACE(name);
      EXPECT_EQ(name, expected["name"]);
      if (!HasFailure()) expect_block(expected, values);
    });
    ASSERT_FALSE(HasFailure());
    EXPECT_EQ(blocks, golden["layers"].size());

    const std::span logits = context.run(input);
    if (first_logits.empty()) first_logits.assign(logits.begin(), logits.end());
    EXPECT_TRUE(std::ranges::equal(logits, first_logits));
  }
  EXPECT_THAT(first_logits, testing::Pointwise(testing::FloatNear(kTolerance),
                                               golden["logits"].get<std::vector<float>>()));
}

INSTANTIATE_TEST_SUITE_P(, Golden, EachTarget::all(), EachTarget::name);

}  // namespace
}  // namespace sbcformer
