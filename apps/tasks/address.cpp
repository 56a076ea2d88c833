#include "apps/tasks/address.h"

#include <algorithm>
#include <cctype>
#include <charconv>

namespace sbcformer::tasks {
namespace {

constexpr std::string_view kSeparator = "://";
constexpr std::size_t kNone = std::string_view::npos;

std::string percent_decoded(std::string_view text) {
  std::string result;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::string_view digits = text.substr(at + 1, 2);
    unsigned char byte = 0;
    const bool is_encoded =
        text[at] == '%' && digits.size() == 2 &&
        std::from_chars(digits.begin(), digits.end(), byte, 16).ptr == digits.end();
    result += is_encoded ? static_cast<char>(byte) : text[at];
    if (is_encoded) at += 2;
  }
  return result;
}

}  // namespace

Address::Address(std::string_view text) {
  if (const std::size_t end = text.find(kSeparator); is_address(text)) {
    for (const unsigned char letter : text.substr(0, end))
      scheme += static_cast<char>(std::tolower(letter));
    text.remove_prefix(end + kSeparator.size());
  }
  // An @ after "?password=" is a part of that.
  const std::size_t query = text.find('?', text.find('/'));
  const std::size_t query_values = query == kNone ? kNone : text.find('=', query);
  if (const std::size_t at = text.rfind('@', query_values); at != kNone) {
    const std::size_t colon = std::min(text.find(':'), at);
    user = percent_decoded(text.substr(0, colon));
    if (colon < at) password = percent_decoded(text.substr(colon + 1, at - colon - 1));
    text.remove_prefix(at + 1);
  }
  host_and_port = text.substr(0, text.find_first_of("/?#"));
  rest = text.substr(host_and_port.size());
}

std::string Address::shown() const {
  return scheme.empty() ? host_and_port : scheme + std::string(kSeparator) + host_and_port;
}

bool is_address(std::string_view text) {
  const std::size_t end = text.find(kSeparator);
  return end != kNone && end > 0 &&
         std::ranges::all_of(text.substr(0, end),
                             [](unsigned char letter) { return std::isalnum(letter) != 0; });
}

bool may_hold_password(std::string_view text) {
  return text.find_first_of("@=", text.find(':')) != kNone || is_address(text);
}

std::string without_passwords(std::string_view text) {
  std::string result;
  for (std::size_t at = 0; (at = text.find(kSeparator)) != kNone;) {
    const std::size_t start = at + kSeparator.size();
    const std::size_t end = std::min(text.find(' ', start), text.size());
    result += text.substr(0, start);
    result += Address(text.substr(start, end - start)).host_and_port;
    text.remove_prefix(end);
  }
  return result.append(text);
}

}  // namespace sbcformer::tasks
