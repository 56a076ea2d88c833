// Tells an image's format from its first bytes, since file names often lie.
#pragma once

#include <cstddef>
#include <memory>

#include "runtime/image/decoder.h"

namespace sbcformer {

// This much of a file's start decides its format.
inline constexpr std::size_t kSignatureBytes = 32;

using DecoderFactory = std::unique_ptr<Decoder> (*)(Bytes encoded);

enum class Support { kUnknown, kOnlyNamed, kDecoded };

Support support_for(Bytes start);

// Throws Error if there is none, naming the format where it is a known one.
DecoderFactory decoder_for(Bytes start);

}  // namespace sbcformer
