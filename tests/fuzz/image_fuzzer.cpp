// Decodes the part of an image file that its crop needs.
// Sources: runtime/image/*_decoder.cpp runtime/image/crop_axis.cpp
// Sources: runtime/image/format.cpp runtime/image/orientation.cpp runtime/image/sample_range.cpp
// Sources: runtime/image/memory_budget.cpp runtime/base/cgroups.cpp runtime/image/capture_time.cpp
// Packages: libjpeg libpng libwebpdemux libwebp libexif zlib
#include <zlib.h>

#include <algorithm>
#include <new>
#include <vector>

#include "runtime/base/variant.h"
#include "runtime/image/capture_time.h"
#include "runtime/image/crop_axis.h"
#include "runtime/image/format.h"

namespace sbcformer {
namespace {

// Otherwise hardly any mutation would get past them.
void repair_png_checksums(std::vector<std::uint8_t>& file) {
  if (!as_text(file).starts_with("\x89PNG") || file.size() < 8) return;
  for (std::size_t at = 8; file.size() - at >= 12;) {
    const std::size_t length = ByteReader(Bytes(file).subspan(at), "PNG").big_endian(4);
    if (length > file.size() - at - 12) return;
    const uLong checksum = crc32_z(0, &file[at + 4], length + 4);
    at += length + 8;
    for (int shift = 24; shift >= 0; shift -= 8) file[at++] = checksum >> shift;
  }
}

void decode(Bytes file) {
  const auto decoder = decoder_for(file)(file);
  if (pixels_in(decoder->size()) > 1'000'000) return;  // Slow, and no different.
  capture_time_from_exif(decoder->exif());
  decoder->reduce(static_cast<int>(file.size() % 2 == 0 ? 1 : file.size() % 11));
  const auto [width, height] = decoder->size();
  const Orientation orientation = decoder->orientation();
  const auto needed = [short_side = std::min(width, height)](int length, bool reversed) {
    return CropAxis(length, short_side, reversed).source({0, kInputSide});
  };
  const Range rows = needed(height, orientation.reverse_rows);
  const Range columns = decoder->select(needed(width, orientation.reverse_columns), rows.begin);
  std::vector<std::uint8_t> row(columns.length() * kPixelBytes);
  for (int y = rows.begin; y < rows.end; ++y) decoder->read({row.data(), columns.length(), 1});
  decoder->finish();
}

}  // namespace
}  // namespace sbcformer

// Large images then take the decoders' paths for a lack of memory.
extern "C" const char* __asan_default_options() {
  return "allocator_may_return_null=1:max_allocation_size_mb=24";
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) try {
  std::vector<std::uint8_t> file(data, data + size);
  sbcformer::repair_png_checksums(file);
  sbcformer::decode(file);
  return 0;
} catch (const sbcformer::Error&) {
  return 0;
} catch (const std::bad_alloc&) {
  return 0;
}
