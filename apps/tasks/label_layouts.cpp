#include "apps/tasks/label_layouts.h"

#include <strings.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <locale>
#include <nlohmann/json.hpp>
#include <optional>
#include <span>

#include "runtime/base/error.h"

namespace sbcformer::tasks {
namespace {

using nlohmann::json;

constexpr std::string_view kSpace = " \t\r\n";
constexpr std::string_view kSeparators = " \t,;:=|";
constexpr std::string_view kEmptyCells = " \t,;";
constexpr std::size_t kNowhere = std::string_view::npos;

struct Row {
  std::size_t number = 0;
  std::string name;
  bool only_spaced = false;  // As in "10 rose", which could also be a folder's whole name.
  bool has_more_cells = false;
};

std::optional<std::size_t> number_in(std::string_view text) {
  std::size_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

std::string_view without_empty_cells(std::string_view line) {
  line = line.substr(0, line.find_last_not_of(kEmptyCells) + 1);
  return line.substr(std::min(line.find_first_not_of(kEmptyCells), line.size()));
}

// One cell as CSV quotes it, or as Python does. Anything else stays as it is.
std::string unquoted(std::string_view cell) {
  cell = without_empty_cells(cell);
  const char quote = cell.size() < 2 ? '\0' : cell.front();
  if ((quote != '"' && quote != '\'') || cell.back() != quote) return std::string(cell);
  std::string name;
  for (std::size_t at = 1; at + 1 < cell.size(); ++at) {
    if (cell[at] == quote) {
      ++at;
      if (cell[at] != quote || at + 1 == cell.size()) return std::string(cell);
    }
    name += cell[at];
  }
  return std::string(trimmed(name));
}

std::optional<Row> row_of(std::string_view number, std::string_view gap, std::string_view name) {
  // As a list or a spreadsheet may write it.
  for (const std::string_view end : {".0", ".", ")"}) {
    if (number.ends_with(end)) number.remove_suffix(end.size());
  }
  const std::optional<std::size_t> value = number_in(unquoted(number));
  if (!value || gap.empty() || name.empty()) return std::nullopt;
  const std::size_t separator = gap.find_first_of(",;\t|");
  std::string cell = unquoted(name);
  const bool has_more =
      separator != kNowhere && cell == name && cell.find(gap[separator]) != kNowhere;
  return Row{*value, std::move(cell), gap.find_first_not_of(' ') == kNowhere, has_more};
}

std::optional<Row> number_first(std::string_view line) {
  const std::size_t end = std::min(line.find_first_of(kSeparators), line.size());
  std::size_t name = std::min(line.find_first_not_of(kSeparators, end), line.size());
  for (const std::string_view rest_of_gap : {"- ", "-> ", "> "}) {
    if (line.substr(name).starts_with(rest_of_gap)) name += rest_of_gap.size();
  }
  return row_of(line.substr(0, end), line.substr(end, name - end), line.substr(name));
}

// "Barn 2" is a name, so this takes more than a space.
std::optional<Row> number_last(std::string_view line) {
  const std::size_t start = line.find_last_of(kSeparators) + 1;
  const std::size_t gap = start == 0 ? 0 : line.find_last_not_of(kSeparators, start - 1) + 1;
  auto row = row_of(line.substr(start), line.substr(gap, start - gap), line.substr(0, gap));
  return row && !row->only_spaced ? row : std::nullopt;
}

// None unless the numbers count from `first` with no gap.
std::optional<std::vector<std::string>> by_number(std::vector<Row> rows, std::size_t first) {
  std::ranges::sort(rows, {}, &Row::number);
  std::vector<std::string> names;
  for (Row& row : rows) {
    if (row.number != first + names.size()) return std::nullopt;
    names.push_back(std::move(row.name));
  }
  return names;
}

std::vector<std::string> by_number_or_fail(const std::vector<Row>& rows) {
  for (const std::size_t first : {0, 1}) {
    if (auto names = by_number(rows, first)) return *std::move(names);
  }
  throw Error("its class numbers do not count from 0 or 1 with each one once");
}

// The numbers are then what tells the classes apart, as in "1 euro" and "2 euro".
bool have_one_name(const std::vector<Row>& rows) {
  return rows.size() > 1 &&
         std::ranges::adjacent_find(rows, std::not_equal_to(), &Row::name) == rows.end();
}

// None unless each line has a number beside its name.
std::optional<std::vector<std::string>> from_table(std::span<const std::string> lines) {
  for (const auto split : {number_first, number_last}) {
    std::vector<Row> rows;
    for (const std::string& line : lines) {
      std::optional<Row> row = split(without_empty_cells(line));
      if (!row || row->number > lines.size()) break;  // "12:30" is a name.
      rows.push_back(*std::move(row));
    }
    if (rows.empty() || rows.size() < lines.size()) continue;
    if (have_one_name(rows)) return std::nullopt;
    if (std::ranges::all_of(rows, &Row::only_spaced)) return by_number(rows, 0);
    if (std::ranges::all_of(rows, &Row::has_more_cells)) {
      throw Error("it has more than two columns; keep only the class numbers and the names");
    }
    return by_number_or_fail(rows);
  }
  return std::nullopt;
}

// For layouts such as "[2] eel" and "cat 2". Joined by a letter or an underscore, or in quotes, a
// number is part of a name.
void refuse_numbers_out_of_order(std::span<const std::string> lines) {
  constexpr std::string_view kDigits = "0123456789";
  std::vector<Row> rows;
  for (const std::string& line : lines) {
    const std::size_t start = line.find_first_of(kDigits);
    if (start == kNowhere || unquoted(line) != without_empty_cells(line)) return;
    const std::size_t end = std::min(line.find_first_not_of(kDigits, start), line.size());
    for (const char beside : {start > 0 ? line[start - 1] : ' ', line[end]}) {
      if (beside == '_' || std::isalpha(beside, std::locale::classic())) return;
    }
    rows.push_back({number_in(line.substr(start, end - start)).value_or(kNowhere),
                    line.substr(0, start) + line.substr(end)});
  }
  if (std::ranges::is_sorted(rows, {}, &Row::number) || have_one_name(rows)) return;
  if (!by_number(rows, 0) && !by_number(rows, 1)) return;
  throw Error(
      "its lines have numbers that are out of order, which may be class numbers or parts of the "
      "names; write each as '0: name', or put the whole line in quotes");
}

bool is_heading(std::string_view line) {
  constexpr std::array kWords{"category", "class", "classes", "id",   "idx",
                              "index",    "label", "labels",  "name", "names"};
  const std::size_t start = std::min(line.find_first_not_of("\"#, "), line.size());
  const std::string word(line.substr(start, line.find_first_of("\"_ \t,;:", start) - start));
  return std::ranges::any_of(kWords,
                             [&](auto known) { return strcasecmp(known, word.c_str()) == 0; });
}

std::string name_in(const json& value) {
  // Keras lists a WordNet id and a name.
  const json& name = value.is_array() && value.size() == 2 ? value[1] : value;
  if (!name.is_string()) throw Error("it has a JSON {} where a name should be", name.type_name());
  return name.get<std::string>();
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  text = text.substr(0, text.find_last_not_of(kSpace) + 1);
  return text.substr(std::min(text.find_first_not_of(kSpace), text.size()));
}

std::vector<std::string> labels_from_lines(std::vector<std::string> lines, std::size_t classes) {
  // A spreadsheet's empty row is commas.
  const auto is_blank = [](const std::string& line) { return without_empty_cells(line).empty(); };
  const auto first_blank = std::ranges::find_if(lines, is_blank);
  const bool has_gap = !std::all_of(first_blank, lines.end(), is_blank);
  const auto gap = first_blank - lines.begin() + 1;
  std::erase_if(lines, is_blank);
  if (lines.size() > 1 && is_heading(lines[0]) && !is_heading(lines[1]) && !from_table(lines) &&
      (lines.size() == classes + 1 ||
       (lines.size() > 2 && from_table(std::span(lines).subspan(1))))) {
    lines.erase(lines.begin());
  }
  if (auto names = from_table(lines)) return *std::move(names);
  refuse_numbers_out_of_order(lines);
  if (has_gap) throw Error("line {} is blank; each line must name a class", gap);
  for (std::string& line : lines) line = unquoted(line);
  return lines;
}

std::vector<std::string> labels_from_json(std::string_view text) {
  const json whole = json::parse(text, nullptr, /*allow_exceptions=*/false);
  if (whole.is_discarded()) {
    throw Error("it begins as JSON and is not valid JSON; for Python's values, use json.dump");
  }
  const json* list = &whole;
  for (const char* key : {"classes", "names", "label_names", "labels", "label2id", "id2label"}) {
    if (whole.contains(key) && whole[key].is_structured()) list = &whole[key];
  }
  std::vector<Row> rows;
  for (const auto& [key, value] : list->items()) {
    if (value.is_number_unsigned() && list->is_object()) {
      rows.push_back({value.get<std::size_t>(), key});
    } else if (const auto number = number_in(key)) {
      rows.push_back({*number, name_in(value)});
    } else {
      throw Error("its JSON has no \"id2label\", and the key '{:.40}' is no class number", key);
    }
  }
  return by_number_or_fail(rows);
}

}  // namespace sbcformer::tasks
