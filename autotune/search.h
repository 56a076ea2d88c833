// The search, for `tune` and `./run autotune` alike. It holds the best tuning so far, and replaces
// it only by one that makes the whole network faster in fresh confirming runs.
#pragma once

#include <array>
#include <functional>
#include <limits>
#include <span>

#include "autotune/bench.h"

namespace sbcformer::autotune {

// Layers that get the same kernel, and the kernels to try on them.
struct Group {
  LayerShape shape;
  std::vector<std::size_t> layers;  // Indices into Bench::layers().
  std::string entry;                // The kernel in use.
  std::vector<std::string> rivals;
};

// A group for each operation and shape, with every kernel that fits it. An int8 network's float
// layers have none: other rounding there would change its codes, and so its answers.
std::vector<Group> groups_by_shape(std::span<const LayerChoices> layers);

// Gives the group's layers this kernel.
void choose(Tuning& tuning, const Group& group, const std::string& entry);

class Search {
 public:
  struct Options {
    double trial_seconds = 1;
    double budget_seconds = std::numeric_limits<double>::infinity();
    std::function<double()> elapsed = [] { return 0.0; };
    // Hears of each trial before it begins, and of each outcome that lasts.
    std::function<void(const std::string& what)> on_trial = [](const std::string&) {};
    std::function<void(const std::string& what)> on_outcome = [](const std::string&) {};
  };

  Search(Bench& bench, Tuning start, Options options)
      : bench_(bench), best_(std::move(start)), options_(std::move(options)) {}

  // These return whether they changed the best tuning. They leave time for finish().
  bool improve_threads(int most);
  bool improve_banding(const Banding& built_in, bool keeps_cache = false);
  bool improve_kernels(const std::vector<Group>& groups);

  // All of those in turn, with the kernels that are built in, for as long as it helps. Zero `cores`
  // leaves the threads as they are.
  // Returns the baseline: the start, or the built-in schedules if they are faster.
  Tuning improve_all(const Banding& built_in, int cores);

  // Falls back on `baseline` if a last check does not confirm that the best beats it. Then times it
  // by layer against `before`.
  Comparison finish(const Tuning& baseline, const Tuning& before);

  [[nodiscard]] const Tuning& best() const { return best_; }
  // Whether the budget has cut any step short.
  [[nodiscard]] bool ran_out() const { return ran_out_; }

 private:
  using Picks = std::vector<std::pair<const Group*, std::string>>;
  struct Gain {
    std::string entry;
    double share;  // Of the group's time.
  };
  using Gains = std::vector<std::vector<Gain>>;

  bool fits(int trials);
  bool has_time(int trials);
  bool consider(const Tuning& tuning, const std::string& what);
  Comparison run(Trial trial, const std::string& what);
  bool confirm(const Tuning& before, const Tuning& after, const std::string& what);
  bool take_best_of(const std::vector<std::pair<Tuning, std::string>>& rivals);
  Gains screen(const std::vector<Group>& groups);
  void time_picks(const Picks& picks, const Group* first, Gains& gains, const std::string& what);

  Bench& bench_;
  Tuning best_;
  Options options_;
  std::array<double, 3> recent_trials_{};  // In seconds.
  std::size_t trials_ = 0;
  double confirmed_ratio_ = 1;
  bool ran_out_ = false;
};

}  // namespace sbcformer::autotune
