#include "runtime/image/crop.h"

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <limits>
#include <memory>
#include <new>
#include <optional>
#include <system_error>
#include <vector>

#include "runtime/base/error.h"
#include "runtime/image/decoded_image.h"
#include "runtime/image/format.h"
#include "runtime/image/image_limits.h"
#include "runtime/image/memory_budget.h"
#include "runtime/image/resize.h"

namespace sbcformer {
namespace {

constexpr std::size_t kLargeFileBytes = 32 << 20;
constexpr std::size_t kHeaderBytes = 1 << 20;

Error unreadable(std::error_code reason = {errno, std::generic_category()}) {
  return Error("cannot read the file: {}", reason.message());
}

void read_more(std::FILE* stream, std::size_t total, std::vector<std::uint8_t>& bytes) {
  const std::size_t held = bytes.size();
  if (total <= held) return;
  bytes.resize(total);
  bytes.resize(held + std::fread(&bytes[held], 1, total - held, stream));
  if (std::ferror(stream) != 0) throw unreadable();
}

// Any other complaint about a file's start may only mean that the rest is missing.
void check_claimed_size(Bytes start) try {
  decoder_for(start)(start);
} catch (const TooManyPixels&) {
  throw;
} catch (const Error&) {
  return;
}

// Read, not mapped: a mapped file that shrinks, as when a camera overwrites it, kills the process.
std::vector<std::uint8_t> read_image(const std::filesystem::path& file,
                                     std::optional<MemoryLease>& lease) {
  std::error_code failure;
  const std::uintmax_t size = std::filesystem::file_size(file, failure);
  if (failure == std::errc::not_supported) throw Error("it is a pipe or a device, not a file");
  if (failure) throw unreadable(failure);
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream(std::fopen(file.c_str(), "rbe"),
                                                               std::fclose);
  if (!stream) throw unreadable();

  // A video or an oversized file is refused before its bulk is read.
  std::vector<std::uint8_t> bytes;
  read_more(stream.get(), kSignatureBytes, bytes);
  decoder_for(bytes);
  check_image_bytes(size);
  if (size > kLargeFileBytes) {
    read_more(stream.get(), kHeaderBytes, bytes);
    check_claimed_size(bytes);
  }
  lease.emplace(size);
  read_more(stream.get(), static_cast<std::size_t>(size), bytes);
  return bytes;
}

Pixels with_checked_layout(Pixels pixels) {
  check_image_size(pixels.width, pixels.height);
  if (pixels.data == nullptr) throw Error("the pointer to the pixels is null");
  const int row_bytes = pixels.width * bytes_per_pixel(pixels.format);
  if (row_bytes == 0) throw Error("{} is not a pixel format", static_cast<int>(pixels.format));
  if (pixels.orientation < 1 || pixels.orientation > 8) {
    throw Error("the orientation must be from 1 to 8, not {}", pixels.orientation);
  }
  if (pixels.stride == 0) pixels.stride = row_bytes;
  const std::ptrdiff_t longest = std::numeric_limits<std::ptrdiff_t>::max() / pixels.height;
  if (pixels.stride > longest || pixels.stride < -longest || std::abs(pixels.stride) < row_bytes) {
    throw Error("a stride of {} bytes does not suit rows of {} bytes", pixels.stride, row_bytes);
  }
  return pixels;
}

Error out_of_memory() {
  return Error("not enough memory for the image");
}

}  // namespace

void crop_encoded(std::span<const std::uint8_t> encoded, Crop& crop) try {
  check_image_bytes(encoded.size());
  resize_and_crop(*decoder_for(encoded)(encoded), crop);
} catch (const std::bad_alloc&) {
  throw out_of_memory();
}

ImageFile::ImageFile(const std::filesystem::path& file) try : bytes_(read_image(file, lease_)) {
} catch (const std::bad_alloc&) {
  throw out_of_memory();
}

void crop_file(const std::filesystem::path& file, Crop& crop) {
  crop_encoded(ImageFile(file).bytes(), crop);
}

Picture picture_of(Bytes encoded, const std::function<View(Size)>& choose) try {
  check_image_bytes(encoded.size());
  return resize_view(*decoder_for(encoded)(encoded), choose);
} catch (const std::bad_alloc&) {
  throw out_of_memory();
}

void crop_pixels(const Pixels& pixels, Crop& crop) try {
  DecodedImage image(with_checked_layout(pixels), orientation_from_tag(pixels.orientation));
  resize_and_crop(image, crop);
} catch (const std::bad_alloc&) {
  throw out_of_memory();
}

}  // namespace sbcformer
