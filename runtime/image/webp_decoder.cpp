// WebP through libwebp's animation decoder, which reads still images too and is what Pillow uses.
#include <webp/decode.h>
#include <webp/demux.h>

#include <cerrno>
#include <cstdint>
#include <memory>
#include <new>

#include "runtime/image/decoded_image.h"
#include "runtime/image/image_limits.h"

namespace sbcformer {
namespace {

Size checked_size(Bytes encoded) {
  ByteReader riff(encoded, "WebP");
  riff.take(4);
  riff.require(riff.little_endian(4));

  Size size;
  if (WebPGetInfo(encoded.data(), encoded.size(), &size.width, &size.height) == 0) {
    throw damaged("WebP", "bad header");
  }
  return check_image_size(size.width, size.height);
}

Bytes exif_of(const WebPDemuxer* chunks) {
  WebPChunkIterator exif;
  if (WebPDemuxGetChunk(chunks, "EXIF", 1, &exif) == 0) return {};
  const Bytes contents(exif.chunk.bytes, exif.chunk.size);
  WebPDemuxReleaseChunkIterator(&exif);
  return contents;
}

}  // namespace

std::unique_ptr<Decoder> open_webp(Bytes encoded) {
  // Two canvases. Lossless data takes as much as one, and is freed before the second is written.
  auto lease = std::make_unique<MemoryLease>(pixels_in(checked_size(encoded)) * 2 * kPixelBytes);
  errno = 0;
  const WebPData data{encoded.data(), encoded.size()};
  const std::shared_ptr<WebPAnimDecoder> frames(WebPAnimDecoderNew(&data, nullptr),
                                                WebPAnimDecoderDelete);
  WebPAnimInfo info;
  std::uint8_t* pixels = nullptr;
  int timestamp = 0;
  if (!frames || WebPAnimDecoderGetInfo(frames.get(), &info) == 0 ||
      WebPAnimDecoderGetNext(frames.get(), &pixels, &timestamp) == 0) {
    if (errno == ENOMEM) throw std::bad_alloc();
    throw damaged("WebP", "bad image data");
  }
  const auto width = static_cast<int>(info.canvas_width);
  const auto height = static_cast<int>(info.canvas_height);
  const Bytes exif = exif_of(WebPAnimDecoderGetDemuxer(frames.get()));
  return std::make_unique<DecodedImage>(
      Pixels{pixels, width, height, width * kPixelBytes, PixelFormat::kRgbx},
      orientation_from_exif(exif), frames, std::move(lease), exif);
}

}  // namespace sbcformer
