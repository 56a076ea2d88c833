// Checks a PNG's chunks and finds its EXIF block, neither of which stb_image does.
#include <zlib.h>

#include <cstdint>
#include <string_view>

#include "runtime/image/image_limits.h"
#include "runtime/image/stb_decoder.h"

namespace sbcformer {
namespace {

constexpr int kPngSignatureBytes = 8;
constexpr int kChunkTypeBytes = 4;

struct Chunk {
  std::string_view type;
  Bytes contents;
};

Chunk read_chunk(ByteReader& png) {
  const std::uint64_t length = png.big_endian(4);
  const Bytes summed = png.take(kChunkTypeBytes + length);
  if (png.big_endian(4) != crc32_z(0, summed.data(), summed.size())) {
    throw damaged("PNG", "wrong checksum");
  }
  return {as_text(summed.first(kChunkTypeBytes)), summed.subspan(kChunkTypeBytes)};
}

}  // namespace

std::unique_ptr<Decoder> open_png(Bytes encoded) {
  ByteReader png(encoded, "PNG");
  png.take(kPngSignatureBytes);
  Bytes exif;
  for (Chunk chunk = read_chunk(png); chunk.type != "IEND"; chunk = read_chunk(png)) {
    if (chunk.type == "eXIf") exif = chunk.contents;
    if (chunk.type == "IHDR") {
      ByteReader header(chunk.contents, "PNG's header");
      const std::uint32_t width = header.big_endian(4);
      check_image_size(width, header.big_endian(4));
    }
  }
  return decode_with_stb(encoded, "PNG", orientation_from_exif(exif));
}

}  // namespace sbcformer
