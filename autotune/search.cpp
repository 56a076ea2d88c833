#include "autotune/search.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace sbcformer::autotune {
namespace {

// Where memory happens to lie changes a network's time by up to a percent, so one run is no proof.
constexpr int kConfirmations = 3;
constexpr double kLeastNetworkGain = 0.003;
constexpr double kLeastLayerGain = 0.01;
constexpr std::size_t kFinalists = 2;

// An entry begins with its precision and operation, and goes on with NAME=VALUE words.
std::string_view operation_of(std::string_view entry) {
  const std::size_t equals = entry.find('=');
  return equals == std::string_view::npos ? entry : entry.substr(0, entry.rfind(' ', equals));
}

std::vector<int> other_values(std::set<int> values, int own) {
  values.erase(own);
  return {values.rbegin(), values.rend()};
}

}  // namespace

std::vector<Group> groups_by_shape(std::span<const LayerChoices> layers) {
  const auto is_int8 = [](const LayerChoices& layer) {
    return layer.precision == Precision::kInt8;
  };
  const bool any_int8 = std::ranges::any_of(layers, is_int8);
  std::vector<Group> groups;
  for (std::size_t index = 0; index < layers.size(); ++index) {
    const LayerChoices& layer = layers[index];
    if (any_int8 && !is_int8(layer)) continue;
    auto group = std::ranges::find_if(groups, [&](const Group& each) {
      return each.shape == layer.shape && each.entry == layer.entry;
    });
    if (group == groups.end()) {
      group = groups.insert(group, {layer.shape, {}, layer.entry, layer.fitting});
      std::erase(group->rivals, layer.entry);
    }
    group->layers.push_back(index);
  }
  return groups;
}

void choose(Tuning& tuning, const Group& group, const std::string& entry) {
  const auto own = std::ranges::find_if(tuning.kernels, [&](const KernelChoice& choice) {
    return choice.shape == group.shape && operation_of(choice.entry) == operation_of(entry);
  });
  if (own != tuning.kernels.end()) {
    own->entry = entry;
  } else {
    tuning.kernels.insert(tuning.kernels.begin(), {group.shape, entry});
  }
}

bool Search::consider(const Tuning& tuning, const std::string& what) {
  if (tuning == best_ || !fits(2 * kConfirmations + 1) || !confirm(best_, tuning, what))
    return false;
  best_ = tuning;
  options_.on_outcome(fmt::format("{:.1f}% faster with {}", 100 * (1 - confirmed_ratio_), what));
  return true;
}

bool Search::improve_threads(int most) {
  const int own = best_.threads > 0 ? std::min(best_.threads, most) : most;
  std::vector<std::pair<Tuning, std::string>> rivals;
  for (const int threads : other_values({most, most - 1, most * 3 / 4, most / 2, most / 4}, own)) {
    if (threads == 0) continue;
    rivals.emplace_back(best_, fmt::format("threads={}", threads)).first.threads =
        threads == most ? 0 : threads;
  }
  return take_best_of(rivals);
}

// Without bands no layers are fused. Past 28 rows, all but the stem is split by channel.
bool Search::improve_banding(const Banding& built_in, bool keeps_cache) {
  const auto vary = [&](int Banding::* field, const char* name, const auto& values_near) {
    const Banding own = best_.banding.value_or(built_in);
    std::vector<std::pair<Tuning, std::string>> rivals;
    for (const int value : other_values(values_near(own.*field), own.*field)) {
      Banding banding = own;
      banding.*field = value;
      if (!is_valid(banding)) continue;
      rivals.emplace_back(best_, fmt::format("{}={}", name, value)).first.banding = banding;
    }
    return take_best_of(rivals);
  };
  const bool shares = !keeps_cache && vary(&Banding::shared_bytes, "shared_bytes", [](int own) {
    return own == 0 ? std::set{1 << 20} : std::set{0, own / 2, own * 2};
  });
  const bool bands = vary(&Banding::band_bytes, "band_bytes", [&](int own) {
    return std::set{0, own / 4, own / 2, own * 2, own * 4, built_in.band_bytes};
  });
  const bool rows =
      vary(&Banding::min_rows, "min_rows", [](int) { return std::set{4, 7, 14, 29}; });
  return shares || bands || rows;
}

// The luckiest of many candidates looks better than it is, so the best few are timed again.
bool Search::improve_kernels(const std::vector<Group>& groups) {
  std::vector<Group> finalists = groups;
  Gains gains = screen(groups);
  for (std::size_t index = 0; index < groups.size(); ++index) {
    gains[index].resize(std::min(gains[index].size(), kFinalists));
    finalists[index].rivals.clear();
    for (const Gain& gain : gains[index]) finalists[index].rivals.push_back(gain.entry);
  }
  if (has_time(kFinalists)) gains = screen(finalists);

  Tuning tuning = best_;
  int changed = 0;
  for (std::size_t index = 0; index < groups.size(); ++index) {
    if (gains[index].empty()) continue;
    choose(tuning, groups[index], gains[index].front().entry);
    ++changed;
  }
  return consider(tuning, fmt::format("{} other kernel{}", changed, changed == 1 ? "" : "s"));
}

// One choice changes what is best for the others. When nothing helps, one more pass looks closer.
Tuning Search::improve_all(const Banding& built_in, int cores) {
  if (best_ != Tuning{}) take_best_of({{Tuning{}, "the built-in schedules"}});
  Tuning baseline = best_;
  for (int fruitless = 0; fruitless < 2 && !ran_out_;) {
    bool improved = improve_kernels(groups_by_shape(bench_.layers(best_)));
    improved |= improve_banding(built_in);
    // Last, because a trial on few threads is slow.
    improved |= cores > 0 && improve_threads(cores);
    if (!improved && ++fruitless == 1) options_.trial_seconds *= 2;
  }
  return baseline;
}

Comparison Search::finish(const Tuning& baseline, const Tuning& before) {
  if (best_ != baseline && fits(kConfirmations + 1) && !confirm(baseline, best_, "the result")) {
    best_ = baseline;
    options_.on_outcome("the last check confirms no gain");
  }
  return run({.before = before, .after = best_, .by_layer = true, .fresh = true}, "each layer");
}

// Trials vary, so one is kept in hand.
bool Search::fits(int trials) {
  const double each = std::max(std::ranges::max(recent_trials_), options_.trial_seconds);
  const bool enough = options_.elapsed() + (trials + 1) * each < options_.budget_seconds;
  ran_out_ |= !enough;
  return enough;
}

// Besides, there must be time to confirm what they find, and then for finish().
bool Search::has_time(int trials) {
  return fits(trials + 2 * kConfirmations + 2);
}

Comparison Search::run(Trial trial, const std::string& what) {
  options_.on_trial(what);
  trial.seconds = options_.trial_seconds;
  const double start = options_.elapsed();
  Comparison result = bench_.compare(trial);
  recent_trials_.at(trials_++ % recent_trials_.size()) = options_.elapsed() - start;
  return result;
}

bool Search::confirm(const Tuning& before, const Tuning& after, const std::string& what) {
  double log_ratio = 0;
  double error = 0;
  for (int repeat = 0; repeat < kConfirmations; ++repeat) {
    const Comparison result =
        run({.before = before, .after = after, .fresh = true}, "confirming " + what);
    if (!result.fault.empty() || result.log_ratio >= 0) return false;
    log_ratio += result.log_ratio / kConfirmations;
    error = std::hypot(error, result.standard_error / kConfirmations);
  }
  confirmed_ratio_ = std::exp(log_ratio);
  return log_ratio + 2 * error < -kLeastNetworkGain;
}

bool Search::take_best_of(const std::vector<std::pair<Tuning, std::string>>& rivals) {
  const std::pair<Tuning, std::string>* winner = nullptr;
  double least = -kLeastNetworkGain;
  for (const auto& rival : rivals) {
    if (!has_time(1)) break;
    const Comparison result = run({best_, rival.first}, rival.second);
    if (!result.fault.empty()) {
      options_.on_outcome(fmt::format("rejected {}: {}", rival.second, result.fault));
    } else if (result.log_ratio < least) {
      least = result.log_ratio;
      winner = &rival;
    }
  }
  return winner != nullptr && consider(winner->first, winner->second);
}

// All groups try a rival at once, so there are only as many trials as one group has rivals.
// Returns each group's gains, the largest first.
Search::Gains Search::screen(const std::vector<Group>& groups) {
  std::size_t most = 0;
  for (const Group& group : groups) most = std::max(most, group.rivals.size());
  Gains gains(groups.size());
  for (std::size_t turn = 0; turn < most; ++turn) {
    Picks picks;
    for (const Group& group : groups) {
      if (turn < group.rivals.size()) picks.emplace_back(&group, group.rivals[turn]);
    }
    time_picks(picks, groups.data(), gains, fmt::format("kernels {}/{}", turn + 1, most));
  }
  for (std::vector<Gain>& own : gains) std::ranges::stable_sort(own, std::greater{}, &Gain::share);
  return gains;
}

// A wrong value spoils all the layers after it, so the kernel at fault is found by halving.
// NOLINTNEXTLINE(misc-no-recursion)
void Search::time_picks(const Picks& picks, const Group* first, Gains& gains,
                        const std::string& what) {
  if (!has_time(1)) return;
  Trial trial{.before = best_, .after = best_, .by_layer = true};
  for (const auto& [group, entry] : picks) choose(trial.after, *group, entry);
  const Comparison result = run(trial, what);
  if (result.fault.empty()) {
    for (const auto& [group, entry] : picks) {
      Times total;
      for (const std::size_t layer : group->layers) total += result.layers[layer];
      // A GPU's overlapped layers can take a negative time.
      const double share = (total.before - total.after) / std::abs(total.before);
      if (share > kLeastLayerGain) gains[group - first].push_back({entry, share});
    }
  } else if (picks.size() == 1) {
    options_.on_outcome(fmt::format("rejected {}: {}", picks.front().second, result.fault));
  } else {
    const auto middle = picks.begin() + std::ssize(picks) / 2;
    time_picks({picks.begin(), middle}, first, gains, what);
    time_picks({middle, picks.end()}, first, gains, what);
  }
}

}  // namespace sbcformer::autotune
