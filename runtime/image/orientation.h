// How the stored pixels of a photo relate to the upright picture.
#pragma once

#include <string_view>

#include "runtime/image/byte_reader.h"

namespace sbcformer {

// Reverse the stored axes as stated, then swap them if `transposed`, to get the upright picture.
struct Orientation {
  bool reverse_columns = false;
  bool reverse_rows = false;
  bool transposed = false;
};

inline constexpr std::string_view kExifPrefix{"Exif\0\0", 6};

// By the value of EXIF's tag. Any but 1 to 8 means upright.
Orientation orientation_from_tag(std::uint32_t tag);

// Takes an EXIF block with or without kExifPrefix. An empty or damaged one means upright, since
// the pixels are still good.
Orientation orientation_from_exif(Bytes exif);

}  // namespace sbcformer
