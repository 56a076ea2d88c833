// sbcformer bench: times the network, from the crop in host memory to the logits in host memory.
#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <numeric>

#include "apps/cli/board.h"
#include "apps/cli/commands.h"
#include "apps/cli/model_choice.h"
#include "apps/cli/output.h"
#include "apps/tasks/stopwatch.h"
#include "runtime/api/internals.h"
#include "runtime/api/targets.h"
#include "runtime/base/timing.h"
#include "runtime/checkpoint/formula.h"

namespace sbcformer::cli {
namespace {

constexpr int kWarmUpRuns = 10;
constexpr int kPeakTrials = 3;

struct Statistics {
  double median;
  double mean;
  double p99;
};

Statistics summarize(std::vector<double> times) {
  std::ranges::sort(times);
  const std::size_t count = times.size();
  return {.median = median(times),
          .mean = std::reduce(times.begin(), times.end()) / static_cast<double>(count),
          .p99 = times[(count * 99 - 1) / 100]};
}

// As for an image, whose crop cannot hold a NaN and is not searched for one.
std::vector<double> time_network(Context& context, std::span<const float> input, int runs) {
  for (int run = 0; run < std::min(runs, kWarmUpRuns); ++run) context.run_unchecked(input);
  std::vector<double> times(runs);
  for (double& time : times) {
    const Stopwatch stopwatch;
    context.run_unchecked(input);
    time = stopwatch.milliseconds();
  }
  return times;
}

std::vector<LayerTime> median_layer_times(Context& context, std::span<const float> input,
                                          int runs) {
  std::vector<LayerTime> layers = Internals::time_layers(context, input);
  std::vector<std::vector<double>> times(layers.size());
  for (int run = 0; run < runs; ++run) {
    layers = Internals::time_layers(context, input);
    for (std::size_t i = 0; i < layers.size(); ++i) times[i].push_back(layers[i].seconds);
  }
  for (std::size_t i = 0; i < layers.size(); ++i) layers[i].seconds = median(times[i]);
  return layers;
}

// Disturbances only lower a measured peak, and a low one would flatter the share.
double best_peak(const Model& model) {
  if (model.precision() != Precision::kFp32) return 0;
  double best = 0;
  for (int trial = 0; trial < kPeakTrials; ++trial)
    best = std::max(best, measure_peak(model.target()));
  return best;
}

// Rates are in 10^9 multiply-adds a second. A GPU or int8 has no peak, and so no share.
Json rate_fields(std::int64_t multiply_adds, double seconds, double peak) {
  const double rate = seconds > 0 ? static_cast<double>(multiply_adds) / seconds : 0;
  return {{"multiply_adds", multiply_adds},
          {"gmacs", rate / 1e9},
          {"peak_share", peak > 0 ? Json(rate / peak) : Json()}};
}

std::string share_text(const Json& record) {
  const Json& share = record["peak_share"];
  return share.is_null() ? "-" : fmt::format("{:.1f}%", 100 * share.get<double>());
}

void print_as_text(const Json& report) {
  const auto number = [&](const char* key) { return report[key].get<double>(); };
  print_line(fmt::format("{} runs: median {:.2f} ms, mean {:.2f} ms, p99 {:.2f} ms", number("runs"),
                         number("median_ms"), number("mean_ms"), number("p99_ms")));
  std::string rate = fmt::format("{:.1f} G multiply-adds/s", number("gmacs"));
  if (!report["peak_gmacs"].is_null()) {
    rate += fmt::format(", {} of the measured peak of {:.1f}", share_text(report),
                        number("peak_gmacs"));
  }
  print_line(rate);
  if (report.contains("board")) print_board_as_text(report);

  if (!report.contains("layers")) return;
  print_line(fmt::format("\n{:>8} {:>8} {:>7}  layer", "ms", "G/s", "share"));
  for (const Json& layer : report["layers"]) {
    print_line(fmt::format("{:8.3f} {:8.1f} {:>7}  {}", layer["median_ms"].get<double>(),
                           layer["gmacs"].get<double>(), share_text(layer),
                           layer["name"].get<std::string>()));
  }
}

void print_as_csv(const Json& report) {
  CsvTable table;
  for (const Json& row : report.value("layers", Json::array({report}))) table.print_row(row);
}

Json measure(const ChosenModel& chosen, const Options& options) {
  const auto& model = chosen.model;
  Context context(model, chosen.threads);
  const std::vector<float> input = formula_input();
  const double peak_before = best_peak(*model);
  const std::vector<double> times = time_network(context, input, options.runs);
  const Json board = board_report();  // At once, before the clock falls and the chip cools.
  const Statistics summary = summarize(times);
  const double peak = std::max(peak_before, best_peak(*model)) * context.threads();

  Json report = settings_report(chosen);
  report.update({{"runs", options.runs},
                 {"median_ms", summary.median},
                 {"mean_ms", summary.mean},
                 {"p99_ms", summary.p99},
                 {"peak_gmacs", peak > 0 ? Json(peak / 1e9) : Json()}});
  report.update(rate_fields(Internals::multiply_adds(*model), summary.median / 1000, peak));
  report.update(board);
  if (options.layers) {
    for (const LayerTime& layer : median_layer_times(context, input, options.runs)) {
      Json row{{"name", layer.name}, {"median_ms", layer.seconds * 1000}};
      row.update(rate_fields(layer.multiply_adds, layer.seconds, peak));
      report["layers"].push_back(row);
    }
  }
  if (options.format == Format::kJson) report["times_ms"] = times;
  if (options.logits) report["logits"] = context.run(input);
  return report;
}

}  // namespace

ExitStatus bench(const Options& options) {
  if (options.survey) return survey(options);
  const ChosenModel chosen = choose_model(options);
  if (options.format == Format::kText) print_line(describe(chosen));
  print_report(options.format, measure(chosen, options), print_as_text, print_as_csv);
  return ExitStatus::kSuccess;
}

}  // namespace sbcformer::cli
