#include "runtime/image/orientation.h"

#include <array>
#include <cstdint>

#include "runtime/image/exif.h"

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

std::uint32_t orientation_tag(const Exif& data) {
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
  return exif.empty() ? Orientation{} : orientation_from_tag(orientation_tag(parse_exif(exif)));
}

}  // namespace sbcformer
