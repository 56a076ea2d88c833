// Checks that a binary PGM or PPM is of a kind that stb_image reads correctly, and is whole.
#include <cstdint>
#include <string_view>

#include "runtime/error.h"
#include "runtime/image/image_limits.h"
#include "runtime/image/stb_decoder.h"

namespace sbcformer {
namespace {

constexpr int kMaxDigits = 9;  // Any more could overflow stb_image's int.

bool next_is_one_of(const ByteReader& pnm, std::string_view characters) {
  return characters.find(static_cast<char>(pnm.peek())) != std::string_view::npos;
}

void skip_space_and_comments(ByteReader& pnm) {
  while (next_is_one_of(pnm, " \t\n\v\f\r#")) {
    if (pnm.byte() != '#') continue;
    while (!next_is_one_of(pnm, "\n\r")) pnm.take(1);
  }
}

std::int64_t read_number(ByteReader& pnm) {
  skip_space_and_comments(pnm);
  std::int64_t number = 0;
  int digits = 0;
  for (; digits <= kMaxDigits && next_is_one_of(pnm, "0123456789"); ++digits) {
    number = number * 10 + (pnm.byte() - '0');
  }
  if (digits == 0 || digits > kMaxDigits) throw damaged("PNM", "bad header");
  return number;
}

}  // namespace

std::unique_ptr<Decoder> open_pnm(Bytes encoded) {
  ByteReader pnm(encoded, "PNM");
  const int channels = as_text(pnm.take(2)) == "P6" ? 3 : 1;
  const std::int64_t width = read_number(pnm);
  const std::int64_t height = read_number(pnm);
  check_image_size(width, height);
  // stb_image does not scale other ranges, and overruns its buffer on 16-bit samples.
  if (const std::int64_t white = read_number(pnm); white != 255) {
    throw Error("PNMs with a maximum value of {} are not supported, only of 255", white);
  }
  pnm.require(1 + width * height * channels);
  return decode_with_stb(encoded, "PNM");
}

}  // namespace sbcformer
