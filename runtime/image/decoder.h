// What the resize needs from an image file, whatever its format.
#pragma once

#include <memory>
#include <optional>

#include "runtime/image/byte_reader.h"
#include "runtime/image/geometry.h"
#include "runtime/image/orientation.h"
#include "runtime/image/resample.h"

namespace sbcformer {

// Gives one rectangle of the stored image from the top down, as red, green, blue and a spare byte.
// Call select, then read until the rectangle is used up, then finish.
class Decoder {
 public:
  virtual ~Decoder() = default;

  [[nodiscard]] virtual Size size() const = 0;
  // Empty if there is none.
  [[nodiscard]] virtual Bytes exif() const { return {}; }
  [[nodiscard]] virtual Orientation orientation() const { return orientation_from_exif(exif()); }

  // Shrinks size() by a factor of at most `most`, where that saves work, and returns the factor.
  virtual int reduce(int /*most*/) { return 1; }

  // Returns the columns that each row will hold, which include those asked for.
  virtual Range select(Range columns, int first_row) = 0;
  virtual void read(const PixelRows& rows) = 0;

  // Throws Error if the part of the file that was not needed is damaged or missing.
  virtual void finish() {}
};

// The bytes must outlive the decoder.
std::unique_ptr<Decoder> open_jpeg(Bytes encoded);
std::unique_ptr<Decoder> open_webp(Bytes encoded);
std::unique_ptr<Decoder> open_png(Bytes encoded);
std::unique_ptr<Decoder> open_bmp(Bytes encoded);
std::unique_ptr<Decoder> open_gif(Bytes encoded);
std::unique_ptr<Decoder> open_pnm(Bytes encoded);

// From the header alone. None if that is damaged.
std::optional<Size> jpeg_size(Bytes encoded);

}  // namespace sbcformer
