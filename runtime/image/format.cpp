#include "runtime/image/format.h"

#include <algorithm>
#include <array>
#include <string_view>

#include "runtime/error.h"

namespace sbcformer {
namespace {

using namespace std::string_view_literals;

struct Format {
  std::string_view name;
  std::string_view signature;  // A question mark stands for any byte.
  DecoderFactory open = nullptr;
};

// The first match counts. HEIC and AVIF share a container, and may both begin with its own brand.
constexpr auto kFormats = std::to_array<Format>({
    {"JPEG", "\xff\xd8\xff", open_jpeg},
    {"PNG", "\x89PNG\r\n\x1a\n", open_png},
    {"WebP", "RIFF????WEBP", open_webp},
    {"GIF", "GIF8?a", open_gif},
    {"BMP", "BM?????????????\0\0\0"sv, open_bmp},
    {"PGM", "P5", open_pnm},
    {"PPM", "P6", open_pnm},
    {"plain-text PBM", "P1\n"},
    {"plain-text PGM", "P2\n"},
    {"plain-text PPM", "P3\n"},
    {"PBM", "P4\n"},
    {"TIFF", "II*\0"sv},
    {"TIFF", "MM\0*"sv},
    {"BigTIFF", "II+\0"sv},
    {"BigTIFF", "MM\0+"sv},
    {"AVIF", "????ftypavi"},
    {"AVIF", "????ftypmif1????avif"},
    {"AVIF", "????ftypmif1????mif1avif"},
    {"HEIC", "????ftyphe"},
    {"HEIC", "????ftypm?f1"},
    {"JPEG XL", "\xff\x0a"},
    {"JPEG XL", "????JXL \r\n"},
    {"JPEG 2000", "????jP  \r\n"},
});
static_assert(std::ranges::all_of(kFormats, [](const Format& format) {
  return format.signature.size() <= kSignatureBytes;
}));

bool matches(std::string_view signature, std::string_view start) {
  return std::ranges::equal(
      signature, start.substr(0, signature.size()),
      [](char wanted, char found) { return wanted == '?' || wanted == found; });
}

const Format* find_format(Bytes start) {
  const auto* format = std::ranges::find_if(
      kFormats, [&](const Format& known) { return matches(known.signature, as_text(start)); });
  return format == kFormats.end() ? nullptr : format;
}

}  // namespace

Support support_for(Bytes start) {
  const Format* format = find_format(start);
  if (format == nullptr) return Support::kUnknown;
  return format->open == nullptr ? Support::kOnlyNamed : Support::kDecoded;
}

DecoderFactory decoder_for(Bytes start) {
  if (start.empty()) throw Error("the file is empty");
  const Format* format = find_format(start);
  if (format == nullptr) throw Error("not a JPEG, PNG, WebP, GIF, BMP or PNM image");
  if (format->open != nullptr) return format->open;
  throw Error("{} images are not supported; convert it to JPEG or PNG", format->name);
}

}  // namespace sbcformer
