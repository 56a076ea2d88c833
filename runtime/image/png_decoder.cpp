// PNG through libpng, a row at a time, so that its size costs no memory unless it is interlaced.
#include <png.h>
#include <zlib.h>

#include <array>
#include <cerrno>
#include <csetjmp>
#include <cstdint>
#include <cstring>
#include <deque>
#include <new>
#include <optional>
#include <string_view>
#include <vector>

#include "runtime/image/decoder.h"
#include "runtime/image/image_limits.h"
#include "runtime/image/memory_budget.h"
#include "runtime/image/sample_range.h"

namespace sbcformer {
namespace {

constexpr int kPngSignatureBytes = 8;
constexpr int kChunkTypeBytes = 4;
constexpr std::string_view kEnd("\0\0\0\0IEND", 8);

struct Chunk {
  std::string_view type;
  Bytes contents;
};

Chunk read_chunk(ByteReader& png) {
  const std::uint64_t length = png.big_endian(4);
  const Bytes summed = png.take(kChunkTypeBytes + length);
  if (png.big_endian(4) != crc32_z(0, summed.data(), summed.size())) {
    throw damaged("PNG", "wrong checksum");
  }
  return {as_text(summed.first(kChunkTypeBytes)), summed.subspan(kChunkTypeBytes)};
}

// Whether the end chunk is next, or only a part of it, or padding in its place.
bool is_at_end(Bytes rest) {
  const std::string_view next = as_text(rest).substr(0, kEnd.size());
  return next.size() < kEnd.size() || next == kEnd ||
         next.find_first_not_of(next[0]) == std::string_view::npos;
}

struct PngParts {
  std::deque<Bytes> for_pixels;  // All that libpng gets to see.
  Bytes exif;
};

PngParts checked_parts(Bytes encoded) {
  ByteReader png(encoded, "PNG");
  PngParts parts{{png.take(kPngSignatureBytes)}};
  while (!is_at_end(png.rest())) {
    const std::uint8_t* start = png.rest().data();
    const Chunk chunk = read_chunk(png);
    if (chunk.type == "IEND") break;
    if (chunk.type == "eXIf") parts.exif = chunk.contents;
    if (chunk.type == "CgBI") throw Error("Apple's own kind of PNG is not supported; convert it");
    if (chunk.type == "IHDR") {
      ByteReader header(chunk.contents, "PNG's header");
      const std::uint32_t width = header.big_endian(4);
      check_image_size(width, header.big_endian(4));
    }
    if (chunk.type != "IHDR" && chunk.type != "PLTE" && chunk.type != "IDAT") continue;
    if (Bytes& last = parts.for_pixels.back(); last.data() + last.size() == start) {
      last = {last.data(), png.rest().data()};
    } else {
      parts.for_pixels.emplace_back(start, png.rest().data());
    }
  }
  if (as_text(png.rest()).starts_with(kEnd)) parts.for_pixels.push_back(as_bytes(kEnd));
  return parts;
}

// Owns libpng's state, and turns its failures into exceptions, as the JPEG decoder does.
class PngReader {
 public:
  explicit PngReader(std::deque<Bytes> parts)
      : rest_(std::move(parts)),
        png_(png_create_read_struct(PNG_LIBPNG_VER_STRING, this, leave,
                                    [](png_structp, png_const_charp) {})),
        info_(png_create_info_struct(png_)) {
    if (info_ == nullptr) {
      png_destroy_read_struct(&png_, nullptr, nullptr);
      throw std::bad_alloc();
    }
    png_set_read_fn(png_, this, supply);
  }
  ~PngReader() { png_destroy_read_struct(&png_, &info_, nullptr); }
  PngReader(const PngReader&) = delete;
  PngReader& operator=(const PngReader&) = delete;

  // Nothing that goes wrong after the last pixel matters.
  template <typename Calls>
  void call(const Calls& calls) {
    errno = 0;
    if (setjmp(exit_) == 0) {  // NOLINT(cert-err52-cpp)
      calls(png_, info_);
    } else if (!has_every_pixel()) {
      if (errno == ENOMEM) throw std::bad_alloc();
      throw message_[0] == '\0' ? ends_early("PNG") : damaged("PNG", message_.data());
    }
  }

  [[nodiscard]] bool has_every_pixel() const {
    const std::uint32_t height = png_get_image_height(png_, info_);
    return png_get_interlace_type(png_, info_) == PNG_INTERLACE_NONE
               ? height > 0 && png_get_current_row_number(png_) >= height
               : png_get_current_pass_number(png_) >= PNG_INTERLACE_ADAM7_PASSES;
  }

  [[nodiscard]] std::size_t unread_bytes() const {
    std::size_t count = 0;
    for (const Bytes part : rest_) count += part.size();
    return count;
  }

 private:
  [[noreturn]] static void leave(png_structp png, png_const_charp message) {
    auto& self = *static_cast<PngReader*>(png_get_error_ptr(png));
    std::string_view(message).copy(self.message_.data(), self.message_.size() - 1);
    std::longjmp(self.exit_, 1);  // NOLINT(cert-err52-cpp)
  }

  static void supply(png_structp png, png_bytep to, std::size_t count) {
    auto& self = *static_cast<PngReader*>(png_get_io_ptr(png));
    // libpng would inflate whatever follows the last row, where a byte can become a thousand.
    if (self.has_every_pixel() || self.rest_.empty()) leave(png, "");
    Bytes& part = self.rest_.front();  // No read crosses the end of a chunk.
    if (count > part.size()) leave(png, "");
    std::memcpy(to, part.data(), count);
    part = part.subspan(count);
    if (part.empty()) self.rest_.pop_front();
  }

  std::deque<Bytes> rest_;
  std::array<char, 128> message_{};
  std::jmp_buf exit_{};
  png_structp png_;
  png_infop info_;
};

class PngDecoder final : public Decoder {
 public:
  explicit PngDecoder(PngParts parts) : exif_(parts.exif), reader_(std::move(parts.for_pixels)) {
    reader_.call([&](png_structp png, png_infop info) {
      png_set_user_limits(png, kMaxImageSide, kMaxImageSide);
      png_set_crc_action(png, PNG_CRC_QUIET_USE, PNG_CRC_QUIET_USE);
      png_set_option(png, PNG_MAXIMUM_INFLATE_WINDOW,
                     PNG_OPTION_ON);  // Some writers understate it.
      png_read_info(png, info);
      size_ = {static_cast<int>(png_get_image_width(png, info)),
               static_cast<int>(png_get_image_height(png, info))};
      sample_bytes_ = png_get_bit_depth(png, info) == 16 ? 2 : 1;
      png_set_expand(png);
      png_set_gray_to_rgb(png);
      png_set_filler(png, 0, PNG_FILLER_AFTER);
      passes_ = png_set_interlace_handling(png);
      png_read_update_info(png, info);
    });
  }

  [[nodiscard]] Size size() const override { return size_; }
  [[nodiscard]] Bytes exif() const override { return exif_; }

  Range select(Range columns, int first_row) override {
    columns_ = columns;
    const std::size_t held = passes_ > 1 ? size_.height : 1;
    lease_.emplace(std::uint64_t{1} * row_bytes() * held);
    rows_.resize(row_bytes() * held);
    // The last pass of an interlaced picture completes the rows in order.
    for (int pass = 1; pass < passes_; ++pass) {
      for (int y = 0; y < size_.height; ++y) decode_row(y);
    }
    while (next_row_ < first_row) take_row();
    return columns;
  }

  void read(const PixelRows& rows) override {
    const std::size_t samples = columns_.length() * kPixelBytes;
    for (int y = 0; y < rows.height; ++y) {
      const std::uint8_t* from = take_row() + columns_.begin * kPixelBytes * sample_bytes_;
      std::uint8_t* to = row_of(rows, y);
      if (sample_bytes_ == 1) {
        std::memcpy(to, from, samples);
      } else {
        for (std::size_t i = 0; i < samples; ++i) to[i] = from[2 * i];
      }
    }
  }

  void finish() override {
    while (next_row_ < size_.height) take_row();
    constexpr std::size_t kClosingBytes = 256;
    if (reader_.unread_bytes() > kClosingBytes + pixels_in(size_)) {
      throw damaged("PNG", "far more data than its pixels need");
    }
    if (sample_bytes_ == 2) range_.check();
  }

 private:
  [[nodiscard]] std::size_t row_bytes() const { return size_.width * kPixelBytes * sample_bytes_; }

  std::uint8_t* decode_row(int y) {
    std::uint8_t* row = &rows_[passes_ > 1 ? y * row_bytes() : 0];
    reader_.call([&](png_structp png, png_infop /*info*/) { png_read_row(png, row, nullptr); });
    return row;
  }

  const std::uint8_t* take_row() {
    const std::uint8_t* row = decode_row(next_row_++);
    if (sample_bytes_ == 2) range_.add({row, row_bytes()});
    return row;
  }

  Bytes exif_;
  PngReader reader_;
  Size size_;
  int sample_bytes_ = 1;
  int passes_ = 1;
  Range columns_;
  int next_row_ = 0;
  std::optional<MemoryLease> lease_;
  std::vector<std::uint8_t> rows_;
  SampleRange range_;
};

}  // namespace

std::unique_ptr<Decoder> open_png(Bytes encoded) {
  return std::make_unique<PngDecoder>(checked_parts(encoded));
}

}  // namespace sbcformer
