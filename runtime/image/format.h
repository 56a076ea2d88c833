// Tells an image's format from its first bytes, since file names often lie.
#pragma once

#include <cstddef>
#include <memory>
#include <string_view>

#include "runtime/image/decoder.h"

namespace sbcformer {

// This much of a file's start decides its format.
inline constexpr std::size_t kSignatureBytes = 32;

using DecoderFactory = std::unique_ptr<Decoder> (*)(Bytes encoded);

enum class Support { kUnknown, kOnlyNamed, kDecoded };

Support support_for(Bytes start);

// Whether a width, a height and a usual maximum value follow a PNM's signature.
bool has_pnm_header(Bytes start);

inline constexpr std::string_view kTransportStream = "MPEG-TS";

// The name of the container that a video begins with, or empty.
std::string_view video_container(Bytes start);
Error needs_ffmpeg(std::string_view container);

// Throws Error if there is none, naming the format where it is a known one.
DecoderFactory decoder_for(Bytes start);

}  // namespace sbcformer
