#include "apps/tasks/labels_file.h"

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <string_view>
#include <system_error>

#include "apps/tasks/escape.h"
#include "apps/tasks/label_layouts.h"
#include "runtime/base/error.h"

namespace sbcformer::tasks {
namespace {

constexpr std::size_t kMaxLineBytes = 4096;
constexpr std::size_t kMaxFileBytes = 16 << 20;
constexpr std::size_t kMaxLines = 2'000'000;  // Twice the most classes that a model has.
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

std::string_view without_mark(std::string_view text) {
  return text.substr(text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
}

std::string read_text(const std::string& file) {
  std::ifstream stream(file);
  std::string text;
  for (char next = 0; stream.get(next); text += next) {
    if (text.size() == kMaxFileBytes) throw Error("it is over {} MiB long", kMaxFileBytes >> 20);
  }
  if (!stream.eof() || stream.bad()) throw Error("{}", std::generic_category().message(errno));
  return text;
}

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
  text.remove_prefix(line.size());
  // The first is a CRLF that was converted again.
  for (const std::string_view end : {"\r\r\n", "\r\n", "\n\r", "\r", "\n"}) {
    if (!text.starts_with(end)) continue;
    text.remove_prefix(end.size());
    break;
  }
  return line;
}

std::vector<std::string> lines_of(std::string_view text) {
  std::vector<std::string> lines;
  for (std::size_t number = 1; !text.empty(); ++number) {
    const std::string_view line = take_line(text);
    if (line.size() > kMaxLineBytes)
      throw Error("line {} is over {} bytes long", number, kMaxLineBytes);
    if (!is_utf8(line) || line.contains('\0')) {
      throw Error("line {} is not UTF-8 text; save the file as UTF-8", number);
    }
    if (lines.size() > kMaxLines) throw Error("it has over {} lines", kMaxLines);
    lines.emplace_back(trimmed(without_mark(line)));
  }
  return lines;
}

// "[unknown]" is a name.
bool begins_as_json(std::string_view text) {
  text = trimmed(text);
  if (!text.starts_with('[') && !text.starts_with('{')) return false;
  const std::string_view second = trimmed(text.substr(1)).substr(0, 1);
  return second == "\"" || second == "'" || second == "[" || second == "{" ||
         (text.starts_with('{') && text.ends_with('}') && text.contains(':'));
}

}  // namespace

std::vector<std::string> read_labels(const std::string& file, std::size_t classes) try {
  const std::string whole = read_text(file);
  const std::string_view text = without_mark(whole);
  const bool is_json = begins_as_json(text);
  std::vector<std::string> labels =
      is_json ? labels_from_json(text) : labels_from_lines(lines_of(text), classes);
  if (labels.size() != classes) {
    throw Error("the model has {} classes{}, but the file names {}", classes,
                is_json ? "" : ", one a line", labels.size());
  }
  for (std::size_t index = 0; index < classes; ++index) {
    if (labels[index].empty() || labels[index].contains('\0')) {
      throw Error("class {} has no name, or one with a zero byte", index);
    }
  }
  return labels;
} catch (const Error& error) {
  throw Error("{}: {}", file, error.what());
}

}  // namespace sbcformer::tasks
