// Reads EXIF blocks through libexif.
#pragma once

#include <libexif/exif-data.h>

#include <memory>
#include <new>
#include <vector>

#include "runtime/image/orientation.h"

namespace sbcformer {

using Exif = std::unique_ptr<ExifData, decltype(&exif_data_unref)>;

// Takes a block with or without kExifPrefix. A damaged one has no entries.
inline Exif parse_exif(Bytes block) {
  std::vector<std::uint8_t> prefixed(block.begin(), block.end());
  if (!as_text(block).starts_with(kExifPrefix)) {
    prefixed.insert(prefixed.begin(), kExifPrefix.begin(), kExifPrefix.end());
  }
  Exif data(exif_data_new(), exif_data_unref);
  if (!data) throw std::bad_alloc();
  // Otherwise libexif spends time on inventing the mandatory tags that are missing.
  exif_data_unset_option(data.get(), EXIF_DATA_OPTION_FOLLOW_SPECIFICATION);
  exif_data_load_data(data.get(), prefixed.data(), static_cast<unsigned>(prefixed.size()));
  return data;
}

}  // namespace sbcformer
