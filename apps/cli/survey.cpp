// sbcformer bench --report: all that a board's owner needs to check the modelled times.
#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "apps/cli/board.h"
#include "apps/cli/commands.h"
#include "apps/cli/model_choice.h"
#include "apps/cli/output.h"
#include "apps/tasks/escape.h"
#include "apps/tasks/stopwatch.h"
#include "runtime/base/timing.h"
#include "runtime/base/variant.h"
#include "runtime/checkpoint/formula.h"
#include "runtime/kernels/instruction_sets.h"

namespace sbcformer::cli {
namespace {

// Enough for a median on the slowest board, and too short to heat the fastest.
constexpr std::size_t kFewestRuns = 5;
constexpr std::size_t kMostRuns = 30;
constexpr double kMilliseconds = 1000;

Json time_row(const ChosenModel& chosen) {
  Context context(chosen.model, chosen.threads);
  const std::vector<float> input = formula_input();
  context.run_unchecked(input);
  std::vector<double> times;
  for (const Stopwatch all; times.size() < kFewestRuns ||
                            (times.size() < kMostRuns && all.milliseconds() < kMilliseconds);) {
    const Stopwatch one;
    context.run_unchecked(input);
    times.push_back(one.milliseconds());
  }
  Json row = settings_report(chosen);
  row.update({{"runs", times.size()},
              {"fastest_ms", std::ranges::min(times)},
              {"median_ms", median(times)}});
  row.update(board_report());  // At once, before the clock falls and the chip cools.
  return row;
}

void print_as_text(const Json& row) {
  const Json clock = row.value("clock_mhz", Json());
  print_line(fmt::format(
      "{:<7} {:<9} {:<7} {:7} {:10.1f} {:9.1f}{}", row["variant"].get<std::string>(),
      row["precision"].get<std::string>(), row["target"].get<std::string>(),
      row["threads"].get<int>(), row["fastest_ms"].get<double>(), row["median_ms"].get<double>(),
      clock.is_null() ? "" : fmt::format("  at {:.0f} MHz", clock.get<double>())));
}

}  // namespace

ExitStatus survey(const Options& options) {
  Options each = options;
  if (each.profile.empty()) each.profile = "none";  // The modelled times are not tuned either.
  if (options.format == Format::kText) {
    print_line(fmt::format("sbcformer " SBCFORMER_VERSION " on {}\n", for_terminal(cpu_name())));
    print_line("variant precision target  threads fastest ms median ms");
  }
  CsvTable table;
  Json row;
  for (const Variant& variant : kVariants) {
    for (const Precision precision : {Precision::kFp32, Precision::kInt8}) {
      each.variant = variant.name;
      each.precision = precision;
      ChosenModel chosen = choose_model(each);
      for (const int threads : std::set{1, options.threads}) {
        chosen.threads = threads;
        row = time_row(chosen);
        print_report(options.format, row, print_as_text,
                     [&](const Json& timed) { table.print_row(timed); });
      }
    }
  }
  if (options.format == Format::kText && row.contains("board")) {
    print_line("");
    print_board_as_text(row);
  }
  return ExitStatus::kSuccess;
}

}  // namespace sbcformer::cli
