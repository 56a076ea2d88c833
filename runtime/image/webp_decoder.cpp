// WebP through libwebp's animation decoder, which reads still images too and is what Pillow uses.
#include <webp/decode.h>
#include <webp/demux.h>

#include <cstdint>
#include <memory>

#include "runtime/image/decoded_image.h"
#include "runtime/image/image_limits.h"

namespace sbcformer {
namespace {

void check_header(Bytes encoded) {
  ByteReader riff(encoded, "WebP");
  riff.take(4);
  riff.require(riff.little_endian(4));

  Size size;
  if (WebPGetInfo(encoded.data(), encoded.size(), &size.width, &size.height) == 0) {
    throw damaged("WebP", "bad header");
  }
  check_image_size(size.width, size.height);
}

Orientation orientation_of(const WebPDemuxer* chunks) {
  WebPChunkIterator exif;
  if (WebPDemuxGetChunk(chunks, "EXIF", 1, &exif) == 0) return {};
  const Bytes contents(exif.chunk.bytes, exif.chunk.size);
  WebPDemuxReleaseChunkIterator(&exif);
  return orientation_from_exif(contents);
}

}  // namespace

std::unique_ptr<Decoder> open_webp(Bytes encoded) {
  check_header(encoded);

  const WebPData data{encoded.data(), encoded.size()};
  const std::shared_ptr<WebPAnimDecoder> frames(WebPAnimDecoderNew(&data, nullptr),
                                                WebPAnimDecoderDelete);
  WebPAnimInfo info;
  std::uint8_t* pixels = nullptr;
  int timestamp = 0;
  if (!frames || WebPAnimDecoderGetInfo(frames.get(), &info) == 0 ||
      WebPAnimDecoderGetNext(frames.get(), &pixels, &timestamp) == 0) {
    throw damaged("WebP", "bad image data, or too little memory");
  }
  const auto width = static_cast<int>(info.canvas_width);
  const auto height = static_cast<int>(info.canvas_height);
  return std::make_unique<DecodedImage>(
      Pixels{pixels, width, height, width * kPixelBytes, PixelFormat::kRgbx},
      orientation_of(WebPAnimDecoderGetDemuxer(frames.get())), frames);
}

}  // namespace sbcformer
