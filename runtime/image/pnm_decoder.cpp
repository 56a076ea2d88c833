// A binary PGM or PPM is a header before plain pixels, which are used where they lie.
#include <cstdint>
#include <string_view>

#include "runtime/base/error.h"
#include "runtime/image/decoded_image.h"
#include "runtime/image/format.h"
#include "runtime/image/image_limits.h"

namespace sbcformer {
namespace {

constexpr int kMaxDigits = 9;  // Any more could overflow an int.

bool next_is_one_of(const ByteReader& pnm, std::string_view characters) {
  return characters.contains(static_cast<char>(pnm.peek()));
}

void skip_space_and_comments(ByteReader& pnm) {
  while (next_is_one_of(pnm, " \t\n\v\f\r#")) {
    if (pnm.byte() != '#') continue;
    while (!next_is_one_of(pnm, "\n\r")) pnm.take(1);
  }
}

int read_number(ByteReader& pnm) {
  skip_space_and_comments(pnm);
  std::int64_t number = 0;
  int digits = 0;
  for (; digits <= kMaxDigits && next_is_one_of(pnm, "0123456789"); ++digits) {
    number = number * 10 + (pnm.byte() - '0');
  }
  if (digits == 0 || digits > kMaxDigits) throw damaged("PNM", "bad header");
  return static_cast<int>(number);
}

}  // namespace

bool has_pnm_header(Bytes start) try {
  ByteReader pnm(start, "PNM");
  pnm.take(2);
  const int width = read_number(pnm);
  const int height = read_number(pnm);
  if (width == 0 || height == 0) return false;
  const int white = read_number(pnm);
  return white >= 255 && (white & (white + 1)) == 0;  // All ones, in 8 bits or more.
} catch (const Error&) {
  return false;
}

std::unique_ptr<Decoder> open_pnm(Bytes encoded) {
  ByteReader pnm(encoded, "PNM");
  const PixelFormat format = as_text(pnm.take(2)) == "P6" ? PixelFormat::kRgb : PixelFormat::kGrey;
  const int width = read_number(pnm);
  const int height = read_number(pnm);
  check_image_size(width, height);
  if (const int white = read_number(pnm); white != 255) {
    throw Error("PNMs with a maximum value of {} are not supported, only of 255", white);
  }
  pnm.take(1);
  const int stride = width * bytes_per_pixel(format);
  const Bytes pixels = pnm.take(std::int64_t{stride} * height);
  return std::make_unique<DecodedImage>(Pixels{pixels.data(), width, height, stride, format});
}

}  // namespace sbcformer
