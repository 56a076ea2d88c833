// Notices HTTP's chunked encoding, whose lines of sizes garble any frame that they fall in.
#pragma once

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <string>
#include <string_view>

namespace sbcformer {

class ChunkWatcher {
 public:
  // Takes all of a stream, in order. Returns whether a chunk began in these bytes. Pixel data looks
  // like a line of size now and then, but not just where the line before said that one would be.
  bool scan(std::string_view bytes) {
    bool found = false;
    while (!bytes.empty()) {
      const std::size_t length = std::min(bytes.find('\n'), bytes.size() - 1) + 1;
      line_.append(bytes.substr(0, std::min(length, kLongestLine - line_.size())));
      position_ += length;
      if (bytes[length - 1] == '\n') found |= end_line();
      bytes.remove_prefix(length);
    }
    return found;
  }

 private:
  static constexpr std::size_t kLongestLine = 64;
  static constexpr std::string_view kLineEnd = "\r\n";

  bool end_line() {
    std::uint32_t size = 0;
    const char* end = line_.data() + line_.size();
    const auto [rest, error] = std::from_chars(line_.c_str(), end, size, 16);
    const std::string_view after(rest, end);  // Extensions may follow the size.
    const bool is_size = error == std::errc() && after.ends_with(kLineEnd) &&
                         (after == kLineEnd || after.starts_with(';') || after.starts_with(' '));
    const bool expected = is_size && position_ - line_.size() == next_chunk_;
    if (is_size) next_chunk_ = position_ + size + kLineEnd.size();
    line_.clear();
    return expected;
  }

  std::string line_;
  std::uint64_t position_ = 0;
  std::uint64_t next_chunk_ = UINT64_MAX;
};

}  // namespace sbcformer
