// Splits a stream twice, whole and in small pieces, and expects the same frames.
// Sources: runtime/image/frame_splitter.cpp runtime/image/format.cpp
#include <algorithm>
#include <cstdlib>
#include <string>
#include <vector>

#include "runtime/image/frame_splitter.h"

namespace sbcformer {
namespace {

constexpr std::size_t kMaxBytes = 1500;  // Within the inputs' reach.

std::vector<std::string> split(Bytes stream, std::size_t piece) {
  std::vector<std::string> results;
  FrameSplitter splitter(
      [&](const Piece& found) {
        if ((found.bytes.empty() && found.damage.empty()) || found.bytes.size() > kMaxBytes)
          std::abort();
        results.push_back(
            fmt::format("{}{}{}", as_text(found.bytes), found.damage, found.follows_junk));
      },
      kMaxBytes);
  try {
    for (std::size_t at = 0; at < stream.size(); at += piece) {
      splitter.feed(stream.subspan(at, std::min(piece, stream.size() - at)));
    }
    splitter.finish();
  } catch (const Error& error) {
    results.emplace_back(error.what());
  }
  return results;
}

}  // namespace
}  // namespace sbcformer

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const sbcformer::Bytes stream(data, size);
  if (sbcformer::split(stream, size) != sbcformer::split(stream, 1 + size % 13)) std::abort();
  return 0;
}
