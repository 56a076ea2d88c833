// sbcformer watch: one event for each visitor that a camera sees.
#include "apps/tasks/watch/watch.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "apps/cli/model_choice.h"
#include "apps/cli/output.h"
#include "apps/cli/terminal.h"
#include "apps/tasks/escape.h"
#include "apps/tasks/stream_events.h"

namespace sbcformer::cli {
namespace {

void print_as_text(const Json& event) {
  const auto text = [&](const char* key) { return for_terminal(event[key].get<std::string>()); };
  const auto seconds = event["seconds"].get<double>();
  std::string line =
      fmt::format("{}  {:.0f}:{:04.1f}  #{} {}", text("time"), std::floor(seconds / 60),
                  std::fmod(seconds, 60), event["id"].dump(), text("label"));
  if (event.contains("duration")) {
    return print_line(fmt::format("{} left after {:.1f} s", line, event["duration"].get<double>()));
  }
  if (event["unknown"] == false)
    line += fmt::format(" ({:.0f}%)", 100 * event["probability"].get<double>());
  line += " at " + event["box"].dump();
  print_line(event["picture"].is_null() ? line : line + "  " + text("picture"));
}

}  // namespace

ExitStatus watch(const Options& options) {
  watch_stream_events();
  const ChosenModel chosen = choose_model_for_photos(options);
  Terminal terminal;
  Watch watching(chosen, options.watch, terminal);
  if (options.format == Format::kText) print_message(describe(chosen));

  CsvTable table;
  const auto print_as_csv = [&](Json event) {
    event.emplace("duration", nullptr);
    table.print_row(with_box_in_columns(event));
  };
  // Once the results cannot be written, the receivers still hear how the visits ended.
  std::string failure;
  while (!watching.is_over()) {
    if (wait_for_events(false, std::chrono::seconds(0)).stop || !failure.empty()) watching.stop();
    for (const Json& event : watching.step(terminal)) {
      try {
        print_report(options.format, event, print_as_text, print_as_csv);
      } catch (const Error& error) {
        if (!wait_for_events(false, std::chrono::seconds(0)).stop) failure = error.what();
      }
    }
  }

  const Watch::Outcome& outcome = watching.outcome();
  if (outcome.frames > 1) {
    print_message(fmt::format("{} visit{} in {} frames{}", outcome.visits,
                              outcome.visits == 1 ? "" : "s", outcome.frames,
                              outcome.damaged > 0 ? ", some of them damaged" : ""));
  }
  if (!outcome.failure.empty()) failure = outcome.failure;
  if (!failure.empty()) print_message(failure);
  const bool is_sound =
      failure.empty() && outcome.damaged + outcome.unsaved + outcome.undelivered == 0;
  return is_sound ? ExitStatus::kSuccess : ExitStatus::kFailure;
}

}  // namespace sbcformer::cli
