// Results go to standard output, and messages to standard error.
#pragma once

#include <functional>
#include <string_view>

#include "apps/cli/commands.h"

namespace sbcformer::cli {

// These flush, so that a pipe sees each result at once, and throw Error if that fails.
void print_line(std::string_view line);
void print_json(const Json& object);

// JSON cannot hold a name that is not UTF-8, so such a one gets KEY_hex too.
void add_exact_name(Json& object, const std::string& key);

// With x, y, width and height in the place of its box.
Json with_box_in_columns(const Json& row);

// Prints flat objects that have the same keys, with those keys as a heading before the first.
class CsvTable {
 public:
  void print_row(const Json& row);

 private:
  bool has_heading_ = false;
};

using ReportPrinter = std::function<void(const Json& report)>;

// A report is its own JSON form.
void print_report(Format format, const Json& report, const ReportPrinter& as_text,
                  const ReportPrinter& as_csv);

void print_message(std::string_view message);

}  // namespace sbcformer::cli
