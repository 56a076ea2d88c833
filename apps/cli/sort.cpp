// sbcformer sort: copies a card's photos and videos into a folder for each label.
#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "apps/cli/model_choice.h"
#include "apps/cli/output.h"
#include "apps/cli/terminal.h"
#include "apps/tasks/escape.h"
#include "apps/tasks/sort/sort_folder.h"

namespace sbcformer::cli {
namespace {

void print_as_text(const Json& row) {
  if (!row["error"].is_null()) return;
  const auto text = [&](const char* key) { return for_terminal(row[key].get<std::string>()); };
  const bool is_named = row["unknown"] == false && !row["probability"].is_null();
  print_line(
      fmt::format("{:<20} {:>6}  {}{}", text("taken"),
                  is_named ? fmt::format("{:.1f}%", 100 * row["probability"].get<double>()) : "",
                  text("destination"), row["new"] == true ? "" : "  (already there)"));
}

void print_as_json(Json row) {
  if (row["error"].is_null()) row.erase("error");
  add_exact_name(row, "input");
  add_exact_name(row, "destination");
  print_json(row);
}

}  // namespace

ExitStatus sort(const Options& options) {
  const ChosenModel chosen = choose_model_for_photos(options);
  Terminal terminal(heading_for(chosen, options), /*with_videos=*/true);
  CsvTable table;
  const auto print_as_csv = [&](const Json& row) { table.print_row(with_box_in_columns(row)); };
  const SortCounts counts = sort_folder(chosen, options.sort, terminal, [&](const Json& row) {
    if (options.format == Format::kJson) return print_as_json(row);
    print_report(options.format, row, print_as_text, print_as_csv);
  });

  std::string summary = fmt::format("{} sorted into {} labels, and {} failed", counts.done,
                                    counts.by_label.size(), counts.failed);
  if (counts.skipped > 0) summary += fmt::format("; {} skipped", counts.skipped);
  if (counts.already_there > 0)
    summary +=
        fmt::format("; {} were there already, and stay where they are", counts.already_there);
  print_message(summary);
  return counts.failed == 0 ? ExitStatus::kSuccess : ExitStatus::kFailure;
}

}  // namespace sbcformer::cli
