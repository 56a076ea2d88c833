// Checks that a GIF is whole, and makes its first frame opaque: Pillow keeps the palette colour of
// transparent pixels, where stb_image would leave them black.
#include <cstdint>
#include <vector>

#include "runtime/image/image_limits.h"
#include "runtime/image/stb_decoder.h"

namespace sbcformer {
namespace {

constexpr std::uint8_t kExtension = 0x21;
constexpr std::uint8_t kFrame = 0x2c;
constexpr std::uint8_t kTrailer = 0x3b;
constexpr std::uint8_t kGraphicControl = 0xf9;
constexpr std::uint8_t kGraphicControlBytes = 4;
constexpr std::uint8_t kHasTransparency = 0x01;
constexpr std::uint8_t kHasPalette = 0x80;

void skip_palette(ByteReader& gif, std::uint8_t flags) {
  if ((flags & kHasPalette) != 0) gif.take(6U << (flags & 7));
}

void skip_blocks(ByteReader& gif) {
  while (const std::uint8_t length = gif.byte()) gif.take(length);
}

void skip_frame(ByteReader& gif) {
  skip_palette(gif, gif.take(9).back());
  gif.take(1);  // Code size.
  skip_blocks(gif);
}

// As in Pillow, the trailer may be missing, and stray bytes may lie between blocks.
void check_later_frames(ByteReader gif) {
  while (!gif.rest().empty() && gif.peek() != kTrailer) {
    const std::uint8_t kind = gif.byte();
    if (kind == kFrame) skip_frame(gif);
    if (kind != kExtension) continue;
    const bool announces_frame = gif.byte() == kGraphicControl;
    skip_blocks(gif);
    if (announces_frame) gif.require(1);
  }
}

}  // namespace

std::unique_ptr<Decoder> open_gif(Bytes encoded) {
  ByteReader gif(encoded, "GIF");
  gif.take(6);  // Signature.
  const std::uint32_t width = gif.little_endian(2);
  const Size size = check_image_size(width, gif.little_endian(2));
  skip_palette(gif, gif.take(3).front());

  std::vector<std::size_t> control_flag_offsets;
  while (gif.peek() == kExtension) {
    if (gif.take(2).back() == kGraphicControl) {
      // After any other length, stb_image would lose its place among the blocks.
      if (gif.peek() != kGraphicControlBytes) throw damaged("GIF", "bad graphic control block");
      control_flag_offsets.push_back(encoded.size() - gif.rest().size() + 1);
    }
    skip_blocks(gif);
  }
  if (gif.byte() != kFrame) throw damaged("GIF", "no frame");
  skip_frame(gif);
  check_later_frames(gif);

  std::vector<std::uint8_t> opaque(encoded.data(), gif.rest().data());
  for (const std::size_t offset : control_flag_offsets) opaque[offset] &= ~kHasTransparency;
  return decode_with_stb(opaque, "GIF", size);
}

}  // namespace sbcformer
