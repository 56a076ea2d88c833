#include "apps/cli/labels_file.h"

#include <array>
#include <cerrno>
#include <fstream>
#include <string_view>
#include <system_error>

#include "apps/cli/escape.h"
#include "runtime/error.h"

namespace sbcformer::cli {
namespace {

constexpr std::size_t kMaxLineBytes = 4096;
constexpr std::streamsize kMaxFileBytes = 16 << 20;

std::string_view trim(std::string_view line) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  constexpr std::string_view kSpace = " \t\r\n";
  if (line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());
  const std::size_t first = line.find_first_not_of(kSpace);
  if (first == std::string_view::npos) return {};
  return line.substr(first, line.find_last_not_of(kSpace) + 1 - first);
}

}  // namespace

std::vector<std::string> read_labels(const std::string& file, std::size_t classes) {
  std::ifstream stream(file);
  std::vector<std::string> labels;
  std::array<char, kMaxLineBytes + 1> buffer{};
  std::size_t number = 1;
  std::size_t names = 0;
  std::streamsize bytes = 0;
  for (; stream.getline(buffer.data(), buffer.size()); ++number) {
    bytes += stream.gcount();
    if (bytes > kMaxFileBytes) throw Error("{}: it is over {} MiB long", file, kMaxFileBytes >> 20);
    const std::string_view line(buffer.data(), stream.gcount() - (stream.eof() ? 0 : 1));
    if (!is_utf8(line) || line.find('\0') != std::string_view::npos) {
      throw Error("{}: line {} is not UTF-8 text; save the file as UTF-8", file, number);
    }
    if (trim(line).empty()) continue;
    if (number != ++names) {
      throw Error("{}: line {} is blank; each line must name a class", file, names);
    }
    if (names <= classes) labels.emplace_back(trim(line));
  }
  if (!stream.is_open() || stream.bad()) {
    throw Error("{}: {}", file, std::generic_category().message(errno));
  }
  if (!stream.eof()) throw Error("{}: line {} is over {} bytes long", file, number, kMaxLineBytes);
  if (names != classes) {
    throw Error("{}: the model has {} classes, one a line, but the file names {}", file, classes,
                names);
  }
  return labels;
}

}  // namespace sbcformer::cli
