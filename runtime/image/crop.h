// From an image file to the network's input, as torchvision does it on Pillow images.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <vector>

#include "runtime/base/variant.h"
#include "runtime/image/memory_budget.h"
#include "runtime/image/pixel_view.h"

namespace sbcformer {

// RGB bytes, laid out as height, width, channel.
using Crop = std::array<std::uint8_t, kInputSize>;

// An image file's bytes. It throws as the functions below do.
class ImageFile {
 public:
  explicit ImageFile(const std::filesystem::path& file);

  [[nodiscard]] std::span<const std::uint8_t> bytes() const { return bytes_; }

 private:
  std::optional<MemoryLease> lease_;
  std::vector<std::uint8_t> bytes_;
};

// Decode, turn upright, resize and crop. They throw Error, without the file's name in the message,
// and threads may call them at the same time.
void crop_encoded(std::span<const std::uint8_t> encoded, Crop& crop);
void crop_file(const std::filesystem::path& file, Crop& crop);
// Reads only the pixels that the crop depends on, a few rows at a time.
void crop_pixels(const Pixels& pixels, Crop& crop);

// Writes the kInputSize floats that Context::run takes.
void normalize(const Crop& crop, std::span<float> input);
// Throws Error for NaN, infinity, and pixels that are still bytes or only divided by 255.
void check_normalized(std::span<const float> input);

}  // namespace sbcformer
