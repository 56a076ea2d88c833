#include "apps/cli/labels_file.h"

#include <cerrno>
#include <fstream>
#include <string_view>
#include <system_error>

#include "apps/cli/escape.h"
#include "runtime/error.h"

namespace sbcformer::cli {
namespace {

constexpr std::size_t kMaxLineBytes = 4096;
constexpr std::size_t kMaxFileBytes = 16 << 20;

std::string_view trim(std::string_view line) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  constexpr std::string_view kSpace = " \t\r\n";
  if (line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());
  const std::size_t first = line.find_first_not_of(kSpace);
  if (first == std::string_view::npos) return {};
  return line.substr(first, line.find_last_not_of(kSpace) + 1 - first);
}

std::string read_text(const std::string& file) {
  std::ifstream stream(file);
  std::string text;
  for (char next = 0; stream.get(next); text += next) {
    if (text.size() == kMaxFileBytes)
      throw Error("{}: it is over {} MiB long", file, kMaxFileBytes >> 20);
  }
  if (!stream.eof() || stream.bad())
    throw Error("{}: {}", file, std::generic_category().message(errno));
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

}  // namespace

std::vector<std::string> read_labels(const std::string& file, std::size_t classes) {
  const std::string text = read_text(file);
  std::vector<std::string> labels;
  std::size_t number = 1;
  std::size_t names = 0;
  for (std::string_view rest = text; !rest.empty(); ++number) {
    const std::string_view line = take_line(rest);
    if (line.size() > kMaxLineBytes)
      throw Error("{}: line {} is over {} bytes long", file, number, kMaxLineBytes);
    if (!is_utf8(line) || line.find('\0') != std::string_view::npos) {
      throw Error("{}: line {} is not UTF-8 text; save the file as UTF-8", file, number);
    }
    if (trim(line).empty()) continue;
    if (number != ++names) {
      throw Error("{}: line {} is blank; each line must name a class", file, names);
    }
    if (names <= classes) labels.emplace_back(trim(line));
  }
  if (names != classes) {
    throw Error("{}: the model has {} classes, one a line, but the file names {}", file, classes,
                names);
  }
  return labels;
}

}  // namespace sbcformer::cli
