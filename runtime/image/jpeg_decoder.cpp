// JPEG through libjpeg-turbo with Pillow's settings, turning only the selected part into pixels.
#include <algorithm>
#include <array>
#include <csetjmp>
#include <cstdio>
#include <memory>
#include <new>
#include <vector>

// These need <cstdio> before them, and jerror.h needs the configuration that jpeglib.h brings.
#include <jpeglib.h>

#include <jerror.h>

#include "runtime/error.h"
#include "runtime/image/decoder.h"
#include "runtime/image/image_limits.h"

namespace sbcformer {
namespace {

constexpr int kExifMarker = JPEG_APP0 + 1;
// Chroma is interpolated from its neighbours, and libjpeg takes the edge of a selection for the
// edge of the image. It also stops interpolating when a selection is only a few pixels wide.
constexpr int kChromaMargin = 8;

// After these warnings libjpeg makes pixels up. The others, such as stray bytes between segments,
// come from healthy cameras.
bool warns_of_lost_pixels(int code) {
  return code == JWRN_JPEG_EOF || code == JWRN_HIT_MARKER || code == JWRN_HUFF_BAD_CODE ||
         code == JWRN_ARITH_BAD_CODE || code == JWRN_MUST_RESYNC;
}

// Owns libjpeg's state, and turns its failures into exceptions.
class Decompressor {
 public:
  Decompressor() {
    state_.err = jpeg_std_error(&errors_);
    state_.client_data = this;
    errors_.error_exit = leave;
    errors_.emit_message = [](j_common_ptr common, int level) {
      if (level < 0 && warns_of_lost_pixels(common->err->msg_code)) leave(common);
    };
    progress_.progress_monitor = [](j_common_ptr common) {
      if (owner(common).has_too_many_scans()) leave(common);
    };
    call([&] { jpeg_create_decompress(&state_); });
    state_.progress = &progress_;
  }
  ~Decompressor() { jpeg_destroy_decompress(&state_); }
  Decompressor(const Decompressor&) = delete;
  Decompressor& operator=(const Decompressor&) = delete;

  jpeg_decompress_struct* get() { return &state_; }
  const jpeg_decompress_struct* operator->() const { return &state_; }

  // An exception cannot cross libjpeg's frames on 32-bit Arm, where C has no unwind tables, so a
  // failure jumps here first. `calls` must therefore hold nothing with a destructor.
  template <typename Calls>
  void call(const Calls& calls) {
    if (setjmp(exit_) != 0) throw failure();  // NOLINT(cert-err52-cpp)
    calls();
  }

 private:
  static Decompressor& owner(j_common_ptr common) {
    return *static_cast<Decompressor*>(common->client_data);
  }

  [[noreturn]] static void leave(j_common_ptr common) {
    std::longjmp(owner(common).exit_, 1);  // NOLINT(cert-err52-cpp)
  }

  [[nodiscard]] bool has_too_many_scans() const { return state_.input_scan_number > kMaxJpegScans; }

  Error failure() {
    if (has_too_many_scans()) return Error("the JPEG is over the limit of {} scans", kMaxJpegScans);
    if (errors_.msg_code == JWRN_JPEG_EOF) return ends_early("JPEG");
    if (errors_.msg_code == JERR_OUT_OF_MEMORY) throw std::bad_alloc();
    std::array<char, JMSG_LENGTH_MAX> message{};
    errors_.format_message(reinterpret_cast<j_common_ptr>(&state_), message.data());
    return damaged("JPEG", message.data());
  }

  jpeg_decompress_struct state_{};
  jpeg_error_mgr errors_{};
  jpeg_progress_mgr progress_{};
  std::jmp_buf exit_{};
};

// As Pillow does it: the inks are stored inverted, after Adobe, and no colour profile applies.
void cmyk_to_rgb(std::uint8_t* pixels, JDIMENSION count) {
  for (; count > 0; --count, pixels += kPixelBytes) {
    const int white = pixels[3];
    for (int channel = 0; channel < 3; ++channel) {
      const int ink = 255 - pixels[channel];
      pixels[channel] = static_cast<std::uint8_t>(white - (ink * white + 127) / 255);
    }
  }
}

class JpegDecoder final : public Decoder {
 public:
  explicit JpegDecoder(Bytes encoded) {
    jpeg_.call([&] {
      jpeg_mem_src(jpeg_.get(), encoded.data(), encoded.size());
      jpeg_save_markers(jpeg_.get(), kExifMarker, 0xffff);
      jpeg_read_header(jpeg_.get(), TRUE);
    });
    check_image_size(jpeg_->image_width, jpeg_->image_height);
    if (jpeg_->out_color_space != JCS_CMYK) jpeg_.get()->out_color_space = JCS_EXT_RGBX;
  }

  [[nodiscard]] Size size() const override {
    return {static_cast<int>(jpeg_->image_width), static_cast<int>(jpeg_->image_height)};
  }

  [[nodiscard]] Orientation orientation() const override {
    for (const auto* marker = jpeg_->marker_list; marker != nullptr; marker = marker->next) {
      const Bytes contents(marker->data, marker->data_length);
      if (as_text(contents).starts_with(kExifPrefix)) return orientation_from_exif(contents);
    }
    return {};
  }

  Range select(Range columns, int first_row) override {
    JDIMENSION left = std::max(columns.begin - kChromaMargin, 0);
    JDIMENSION width = std::min(columns.end + kChromaMargin, size().width) - left;
    jpeg_.call([&] {
      jpeg_start_decompress(jpeg_.get());
      jpeg_crop_scanline(jpeg_.get(), &left, &width);
      jpeg_skip_scanlines(jpeg_.get(), first_row);
    });
    return {static_cast<int>(left), static_cast<int>(left + width)};
  }

  void read(const PixelRows& rows) override {
    jpeg_.call([&] {
      for (int y = 0; y < rows.height; ++y) {
        JSAMPROW row = row_of(rows, y);
        jpeg_read_scanlines(jpeg_.get(), &row, 1);
        if (jpeg_->out_color_space == JCS_CMYK) cmyk_to_rgb(row, jpeg_->output_width);
      }
    });
  }

  void finish() override {
    std::vector<std::uint8_t> last_row(jpeg_->output_width * kPixelBytes);
    jpeg_.call([&] {
      // Told to skip to the very end, libjpeg would not look at the data in between.
      if (const JDIMENSION unread = jpeg_->output_height - jpeg_->output_scanline; unread > 0) {
        JSAMPROW row = last_row.data();
        jpeg_skip_scanlines(jpeg_.get(), unread - 1);
        jpeg_read_scanlines(jpeg_.get(), &row, 1);
      }
      jpeg_finish_decompress(jpeg_.get());
    });
  }

 private:
  Decompressor jpeg_;
};

}  // namespace

std::unique_ptr<Decoder> open_jpeg(Bytes encoded) {
  return std::make_unique<JpegDecoder>(encoded);
}

}  // namespace sbcformer
