// Checks a PNG's chunks and finds its EXIF block, neither of which stb_image does.
#include <zlib.h>

#include <cstdint>
#include <string_view>
#include <vector>

#include "runtime/image/image_limits.h"
#include "runtime/image/stb_decoder.h"

namespace sbcformer {
namespace {

constexpr int kPngSignatureBytes = 8;
constexpr int kChunkTypeBytes = 4;
constexpr std::size_t kPaletteBytes = 256 * 3;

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

// Adds black, where stb_image would take colours from uninitialised memory. It ignores checksums.
std::vector<std::uint8_t> with_full_palette(Bytes file, Bytes palette) {
  std::vector<std::uint8_t> copy(file.begin(), file.end());
  const auto start = copy.begin() + (palette.data() - file.data());
  start[-kChunkTypeBytes - 2] = kPaletteBytes >> 8;  // The low half of the chunk's length.
  start[-kChunkTypeBytes - 1] = kPaletteBytes & 0xff;
  copy.insert(start + std::ssize(palette), kPaletteBytes - palette.size(), 0);
  return copy;
}

}  // namespace

std::unique_ptr<Decoder> open_png(Bytes encoded) {
  ByteReader png(encoded, "PNG");
  png.take(kPngSignatureBytes);
  Size size;
  Bytes palette;
  Bytes exif;
  for (Chunk chunk = read_chunk(png); chunk.type != "IEND"; chunk = read_chunk(png)) {
    if (chunk.type == "eXIf") exif = chunk.contents;
    if (chunk.type == "PLTE") palette = chunk.contents;
    if (chunk.type == "IHDR") {
      ByteReader header(chunk.contents, "PNG's header");
      const std::uint32_t width = header.big_endian(4);
      size = check_image_size(width, header.big_endian(4));
    }
  }
  std::vector<std::uint8_t> padded;
  if (!palette.empty() && palette.size() < kPaletteBytes) {
    padded = with_full_palette(encoded, palette);
    encoded = padded;
  }
  return decode_with_stb(encoded, "PNG", size, orientation_from_exif(exif));
}

}  // namespace sbcformer
