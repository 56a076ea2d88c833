#include "runtime/image/orientation.h"

#include <libexif/exif-data.h>

#include <array>
#include <cstdint>
#include <memory>
#include <new>
#include <vector>

namespace sbcformer {
namespace {

// By the value of the tag, from 1.
constexpr std::array<Orientation, 8> kOrientations{{
    {},
    {.reverse_columns = true},
    {.reverse_columns = true, .reverse_rows = true},
    {.reverse_rows = true},
    {.transposed = true},
    {.reverse_rows = true, .transposed = true},
    {.reverse_columns = true, .reverse_rows = true, .transposed = true},
    {.reverse_columns = true, .transposed = true},
}};

std::uint32_t orientation_tag(const std::vector<std::uint8_t>& prefixed_exif) {
  const std::unique_ptr<ExifData, decltype(&exif_data_unref)> data(exif_data_new(),
                                                                   exif_data_unref);
  if (!data) throw std::bad_alloc();
  // Otherwise libexif spends time on inventing the mandatory tags that are missing.
  exif_data_unset_option(data.get(), EXIF_DATA_OPTION_FOLLOW_SPECIFICATION);
  exif_data_load_data(data.get(), prefixed_exif.data(),
                      static_cast<unsigned>(prefixed_exif.size()));

  const ExifEntry* entry = exif_content_get_entry(data->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
  if (entry == nullptr || entry->components == 0) return 0;
  const ExifByteOrder order = exif_data_get_byte_order(data.get());
  if (entry->format == EXIF_FORMAT_SHORT) return exif_get_short(entry->data, order);
  if (entry->format == EXIF_FORMAT_LONG) return exif_get_long(entry->data, order);
  return 0;
}

}  // namespace

Orientation orientation_from_tag(std::uint32_t tag) {
  return tag >= 1 && tag <= kOrientations.size() ? kOrientations[tag - 1] : Orientation{};
}

Orientation orientation_from_exif(Bytes exif) {
  if (exif.empty()) return {};
  std::vector<std::uint8_t> prefixed(exif.begin(), exif.end());
  if (!as_text(exif).starts_with(kExifPrefix)) {
    prefixed.insert(prefixed.begin(), kExifPrefix.begin(), kExifPrefix.end());
  }
  return orientation_from_tag(orientation_tag(prefixed));
}

}  // namespace sbcformer
