// The search, on a simulated machine whose true times are known.
#include "autotune/search.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cmath>
#include <random>

namespace sbcformer::autotune {
namespace {

constexpr int kLayers = 12;
constexpr int kKernels = 5;
constexpr int kCores = 4;
constexpr Banding kBuiltIn{1 << 20, 7, 0};

class Simulation : public Bench {
 public:
  // The built-in kernel takes 1, and the others from `least` to `most`.
  Simulation(unsigned seed, double least, double most) : random_(seed) {
    for (std::array<double, kKernels>& layer : costs) {
      std::ranges::generate(layer,
                            [&] { return std::uniform_real_distribution(least, most)(random_); });
      layer[0] = 1;
    }
  }

  std::vector<LayerChoices> layers(const Tuning& tuning) override {
    std::vector<LayerChoices> all;
    for (int layer = 0; layer < kLayers; ++layer) {
      all.push_back({"XS", "", {7, layer + 1, 8}, entry(kernel_of(tuning, layer))});
      for (int kernel = 0; kernel < kKernels; ++kernel) all.back().fitting.push_back(entry(kernel));
    }
    return all;
  }

  Comparison compare(const Trial& trial) override {
    constexpr double kNoise = 0.004;
    now += std::max(trial.seconds, least_trial * (trial.after.threads == 1 ? 2.5 : 1));
    if (kernel_of(trial.after, 3) == wrong_kernel) return {.fault = "wrong"};
    std::normal_distribution<double> noise(0, kNoise);
    Comparison result{
        .log_ratio = std::log(total(trial.after) / total(trial.before)) + noise(random_),
        .standard_error = kNoise};
    for (int layer = 0; layer < kLayers; ++layer) {
      result.layers.push_back(
          {cost(trial.before, layer), cost(trial.after, layer) + 3 * noise(random_)});
    }
    return result;
  }

  [[nodiscard]] double total(const Tuning& tuning) const {
    double sum = 0;
    for (int layer = 0; layer < kLayers; ++layer) sum += cost(tuning, layer);
    const int threads = tuning.threads > 0 ? tuning.threads : kCores;
    const int band_bytes = std::max(tuning.banding.value_or(kBuiltIn).band_bytes, 1);
    return sum * (1 + 0.1 * std::abs(threads - best_threads)) *
           (1 + 0.02 * std::abs(std::log2(band_bytes / best_band_bytes)));
  }

  Tuning search_from(const Tuning& start, double budget) {
    Search search(*this, start,
                  {.trial_seconds = budget / 80,
                   .budget_seconds = budget,
                   .elapsed = [this] { return now; },
                   .on_outcome = [this](const std::string& what) { outcomes.push_back(what); }});
    search.finish(search.improve_all(kBuiltIn, kCores), start);
    return search.best();
  }

  static std::string entry(int kernel) { return fmt::format("dense unroll={}", kernel); }
  static int kernel_of(const Tuning& tuning, int layer) {
    for (const KernelChoice& choice : tuning.kernels) {
      if (choice.shape.depth == layer + 1) return choice.entry.back() - '0';
    }
    return 0;
  }

  std::array<std::array<double, kKernels>, kLayers> costs{};
  int best_threads = kCores;
  double best_band_bytes = kBuiltIn.band_bytes;
  int wrong_kernel = -1;
  double least_trial = 0.3;
  double now = 0;
  std::vector<std::string> outcomes;

 private:
  [[nodiscard]] double cost(const Tuning& tuning, int layer) const {
    return costs.at(layer).at(kernel_of(tuning, layer));
  }

  std::mt19937 random_;
};

TEST(Search, GetsFromAPoorProfileToNearTheBest) {
  for (unsigned seed = 0; seed < 50; ++seed) {
    Simulation machine(seed, 0.7, 1.4);
    machine.best_threads = 3;
    machine.best_band_bytes = 1 << 18;
    Tuning poor{.threads = 1, .banding = Banding{kMinBandBytes, 2, 0}};
    double best = 0;
    for (int layer = 0; layer < kLayers; ++layer) {
      const auto& costs = machine.costs.at(layer);
      const auto slowest = static_cast<int>(std::ranges::max_element(costs) - costs.begin());
      poor.kernels.push_back({{7, layer + 1, 8}, Simulation::entry(slowest)});
      best += std::ranges::min(costs);
    }
    EXPECT_LT(machine.total(machine.search_from(poor, 60)), 1.03 * best) << seed;
  }
}

TEST(Search, IsNotFooledByNoise) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    Simulation machine(seed, 1, 1.02);
    EXPECT_LE(machine.total(machine.search_from({}, 60)), machine.total({})) << seed;
  }
}

TEST(Search, FindsTheWrongKernelAndKeepsTheGainsBesideIt) {
  Simulation machine(1, 1.1, 1.2);
  machine.wrong_kernel = 2;
  for (auto& layer : machine.costs) layer[2] = 0.5;
  const Tuning best = machine.search_from({}, 60);
  for (int layer = 0; layer < kLayers; ++layer)
    EXPECT_EQ(Simulation::kernel_of(best, layer), layer == 3 ? 0 : 2);
  EXPECT_THAT(machine.outcomes, testing::Contains("rejected dense unroll=2: wrong"));
}

TEST(Search, KeepsItsBudget) {
  for (const double budget : {2.0, 3.3, 5.0, 10.0, 20.0, 60.0, 600.0}) {
    for (unsigned seed = 0; seed < 20; ++seed) {
      Simulation machine(seed, 0.7, 1.4);
      const Tuning best = machine.search_from({.threads = 1}, budget);
      EXPECT_LE(machine.now, budget) << seed;
      EXPECT_LE(machine.total(best), machine.total({.threads = 1}))
          << budget << " s, seed " << seed;
    }
  }
}

TEST(Search, KeepsASavedTuningThatItHasNoTimeToJudge) {
  const Tuning saved{.threads = 3};
  EXPECT_EQ(Simulation(1, 0.7, 1.4).search_from(saved, 1), saved);
}

TEST(Search, ReachesTheBandingOnASlowBoard) {
  Simulation machine(1, 0.7, 1.4);
  machine.least_trial = 1.4;
  machine.best_band_bytes = 1 << 18;
  EXPECT_EQ(machine.search_from({}, 60).banding.value_or(kBuiltIn).band_bytes, 1 << 18);
}

}  // namespace
}  // namespace sbcformer::autotune
