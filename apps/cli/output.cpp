#include "apps/cli/output.h"

#include <fmt/format.h>

#include <cerrno>
#include <cstdio>
#include <nlohmann/json.hpp>
#include <system_error>

#include "apps/tasks/escape.h"
#include "runtime/base/error.h"

namespace sbcformer::cli {
namespace {

std::string csv_cell(const Json& value) {
  if (value.is_null()) return "";
  if (!value.is_string()) return value.dump();
  return for_csv(for_terminal(value.get_ref<const std::string&>()));
}

}  // namespace

void print_line(std::string_view line) {
  if (std::fwrite(line.data(), 1, line.size(), stdout) != line.size() ||
      std::putchar('\n') == EOF || std::fflush(stdout) != 0) {
    throw Error("cannot write the results: {}", std::generic_category().message(errno));
  }
}

void print_json(const Json& object) {
  print_line(json_text(object));
}

void add_exact_name(Json& object, const std::string& key) {
  const std::string name = object[key].is_string() ? object[key].get<std::string>() : "";
  if (is_utf8(name)) return;
  const std::vector<unsigned char> bytes(name.begin(), name.end());
  object[key + "_hex"] = fmt::format("{:02x}", fmt::join(bytes, ""));
}

Json with_box_in_columns(const Json& row) {
  Json flat;
  for (const auto& item : row.items()) {
    if (item.key() != "box") {
      flat[item.key()] = item.value();
      continue;
    }
    for (std::size_t at = 0; const char* key : {"x", "y", "width", "height"})
      flat[key] = item.value().is_null() ? Json() : item.value()[at++];
  }
  return flat;
}

void CsvTable::print_row(const Json& row) {
  std::vector<std::string> keys;
  std::vector<std::string> cells;
  for (const auto& item : row.items()) {
    keys.push_back(item.key());
    cells.push_back(csv_cell(item.value()));
  }
  if (!std::exchange(has_heading_, true)) print_line(fmt::to_string(fmt::join(keys, ",")));
  print_line(fmt::to_string(fmt::join(cells, ",")));
}

void print_report(Format format, const Json& report, const ReportPrinter& as_text,
                  const ReportPrinter& as_csv) {
  switch (format) {
    case Format::kText:
      return as_text(report);
    case Format::kJson:
      return print_json(report);
    case Format::kCsv:
      return as_csv(report);
  }
}

void print_message(std::string_view message) {
  std::fputs(fmt::format("sbcformer: {}\n", for_terminal(message)).c_str(), stderr);
}

}  // namespace sbcformer::cli
