// Checks that a BMP is of a kind that stb_image reads correctly, and holds all its rows.
#include <cstdint>
#include <cstdlib>

#include "runtime/error.h"
#include "runtime/image/image_limits.h"
#include "runtime/image/stb_decoder.h"

namespace sbcformer {
namespace {

constexpr std::uint32_t kWindowsHeaderBytes = 40;
constexpr std::uint32_t kUncompressed = 0;
constexpr std::uint32_t kBitFields = 3;

}  // namespace

std::unique_ptr<Decoder> open_bmp(Bytes encoded) {
  ByteReader header(encoded, "BMP");
  header.take(10);  // The signature, a file size that is often wrong, and reserved bytes.
  const std::uint64_t pixels_offset = header.little_endian(4);
  // stb_image loses the end of their palettes.
  if (header.little_endian(4) < kWindowsHeaderBytes) throw Error("OS/2 BMPs are not supported");
  const std::int64_t width = header.little_endian(4);
  // Negative when the top row comes first.
  const std::int64_t height =
      std::abs(std::int64_t{static_cast<std::int32_t>(header.little_endian(4))});
  header.take(2);  // Planes.
  const std::int64_t bits_per_pixel = header.little_endian(2);
  const std::uint32_t compression = header.little_endian(4);

  if (compression != kUncompressed && compression != kBitFields) {
    throw Error("compressed BMPs are not supported");
  }
  check_image_size(width, height);
  const std::int64_t row_bytes = (width * bits_per_pixel + 31) / 32 * 4;
  ByteReader(encoded, "BMP").require(pixels_offset + row_bytes * height);
  return decode_with_stb(encoded, "BMP");
}

}  // namespace sbcformer
