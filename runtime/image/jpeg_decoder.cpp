// JPEG through libjpeg-turbo with Pillow's settings, turning only the selected part into pixels.
#include <algorithm>
#include <array>
#include <bit>
#include <csetjmp>
#include <cstdio>
#include <memory>
#include <new>
#include <optional>
#include <utility>
#include <vector>

// These need <cstdio> before them, and jerror.h needs the configuration that jpeglib.h brings.
#include <jpeglib.h>

#include <jerror.h>

#include "runtime/base/error.h"
#include "runtime/image/decoder.h"
#include "runtime/image/frame_splitter.h"
#include "runtime/image/image_limits.h"
#include "runtime/image/memory_budget.h"

namespace sbcformer {
namespace {

constexpr int kExifMarker = JPEG_APP0 + 1;
// Chroma is interpolated from its neighbours, and libjpeg takes the edge of a selection for the
// edge of the image. It also stops interpolating when a selection is only a few pixels wide.
constexpr int kChromaMargin = 8;

// Healthy cameras leave a few bytes over after a scan, or after each restart interval. Many more
// mean that bytes were lost, and that the scan ran on into another picture's.
constexpr std::size_t kHarmlessStrayBytes = 8;
constexpr std::size_t kMostStrayBytes = 256;
// Padding decodes as pixels too. A whole picture's own data may end in this much of it.
constexpr std::size_t kOwnPaddingBytes = 2;

// After these warnings libjpeg makes pixels up. The others, such as stray bytes between segments,
// come from healthy cameras.
bool warns_of_lost_pixels(int code) {
  return code == JWRN_HIT_MARKER || code == JWRN_HUFF_BAD_CODE || code == JWRN_ARITH_BAD_CODE ||
         code == JWRN_MUST_RESYNC;
}

// How many bytes at the end are the same.
std::size_t final_run(Bytes bytes) {
  const auto differs = [&](std::uint8_t byte) { return byte != bytes.back(); };
  return std::find_if(bytes.rbegin(), bytes.rend(), differs) - bytes.rbegin();
}

// Without a repeated start marker, and without padding, which must not stand in for a lost end.
Bytes trimmed(Bytes encoded) {
  while (as_text(encoded).starts_with("\xff\xd8\xff\xd8")) encoded = encoded.subspan(2);
  return encoded.first(encoded.size() - std::max(final_run(encoded), kOwnPaddingBytes) +
                       kOwnPaddingBytes);
}

// A photo lists what follows it, or that has another size, or lies among the camera's own data.
void refuse_motion_jpeg(Bytes encoded) {
  constexpr std::size_t kPieceBytes = 1 << 16;
  if (as_text(encoded).substr(0, 2 * kPieceBytes).contains(kPictureIndex)) return;
  std::optional<Size> last;
  int repeated = 0;
  bool repeats = false;
  FrameSplitter splitter([&](const Piece& piece) {
    const std::optional<Size> size = jpeg_size(piece.bytes);
    if (!size) return;
    repeated = size == std::exchange(last, size) ? repeated + 1 : 0;
    repeats |= repeated > (piece.follows_junk ? 1 : 0);
  });
  try {
    for (std::size_t at = 0; at < encoded.size() && !repeats; at += kPieceBytes) {
      splitter.feed(encoded.subspan(at, std::min(kPieceBytes, encoded.size() - at)));
    }
    splitter.finish();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): anything may follow a photo.
  }
  if (repeats) {
    throw Error("this is Motion JPEG, with several frames; run: sbcformer classify - < FILE");
  }
}

// Owns libjpeg's state, and turns its failures into exceptions.
class Decompressor {
 public:
  explicit Decompressor(Bytes encoded) : encoded_(trimmed(encoded)) {
    state_.err = jpeg_std_error(&errors_);
    state_.client_data = this;
    errors_.error_exit = leave;
    errors_.emit_message = [](j_common_ptr common, int level) {
      if (level < 0 && owner(common).warning_is_fatal()) leave(common);
    };
    progress_.progress_monitor = [](j_common_ptr common) {
      if (owner(common).has_too_many_scans()) leave(common);
    };
    call([&] {
      jpeg_create_decompress(&state_);
      jpeg_mem_src(&state_, encoded_.data(), encoded_.size());
    });
    state_.progress = &progress_;
  }
  ~Decompressor() = default;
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

  // The end marker may be missing, as long as no pixel is. Call it once the last row is read.
  void check_scans() const {
    if (!ran_out_) return;
    // Arithmetic decoding goes on past the end without a word.
    bool whole = state_.arith_code == FALSE;
    for (int c = 0; c < state_.num_components; ++c) {
      whole &= state_.comp_info[c].quant_table != nullptr;
      if (state_.progressive_mode == FALSE) continue;
      whole &= std::ranges::count(state_.coef_bits[c], 0) == DCTSIZE2;
    }
    if (!whole) throw ends_early("JPEG");
  }

  void check_trailer() const {
    const Bytes trailer(state_.src->next_input_byte, state_.src->bytes_in_buffer);
    if (as_text(trailer).contains(kJpegStart)) refuse_motion_jpeg(encoded_);
  }

 private:
  static Decompressor& owner(j_common_ptr common) {
    return *static_cast<Decompressor*>(common->client_data);
  }

  [[noreturn]] static void leave(j_common_ptr common) {
    std::longjmp(owner(common).exit_, 1);  // NOLINT(cert-err52-cpp)
  }

  [[nodiscard]] bool has_too_many_scans() const { return state_.input_scan_number > kMaxJpegScans; }

  bool warning_is_fatal() {
    // libjpeg supplies an end marker, and warns again if the scan needed more.
    ran_out_ |= errors_.msg_code == JWRN_JPEG_EOF;
    if (errors_.msg_code == JWRN_EXTRANEOUS_DATA && state_.input_scan_number > 0) {
      return are_stray_bytes_fatal();
    }
    return warns_of_lost_pixels(errors_.msg_code);
  }

  // They end where the source stands. Padding, which repeats, does not count.
  bool are_stray_bytes_fatal() {
    const Bytes before = ran_out_ ? encoded_ : Bytes(encoded_.data(), state_.src->next_input_byte);
    const std::size_t count = std::min<std::size_t>(errors_.msg_parm.i[0], before.size());
    if (count <= kHarmlessStrayBytes) return false;
    const Bytes stray = before.last(count);
    for (std::size_t i = 2; i < count; ++i) stray_bytes_ += stray[i] != stray[i - 2] ? 1 : 0;
    constexpr std::size_t kReadAhead = 16;
    // A flat end of a whole picture can look the same, where a little padding aligns the marker.
    const bool decoded_padding =
        (ran_out_ || count > kMostStrayBytes) &&
        final_run(before.first(before.size() - count + 1)) > kReadAhead + kOwnPaddingBytes;
    return decoded_padding ||
           stray_bytes_ > std::clamp(encoded_.size() / 64, kMostStrayBytes / 4, kMostStrayBytes);
  }

  Error failure() {
    if (has_too_many_scans()) return Error("the JPEG is over the limit of {} scans", kMaxJpegScans);
    if (errors_.msg_code == JERR_OUT_OF_MEMORY) throw std::bad_alloc();
    if (ran_out_) return ends_early("JPEG");
    if (errors_.msg_code == JERR_SOI_DUPLICATE && state_.input_scan_number > 0) {
      refuse_motion_jpeg(encoded_);
    }
    std::array<char, JMSG_LENGTH_MAX> message{};
    errors_.format_message(reinterpret_cast<j_common_ptr>(&state_), message.data());
    return damaged("JPEG", message.data());
  }

  Bytes encoded_;
  bool ran_out_ = false;
  std::size_t stray_bytes_ = 0;
  // It frees itself, also when the constructor throws.
  struct State : jpeg_decompress_struct {
    ~State() { jpeg_destroy_decompress(this); }
  } state_{};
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
  explicit JpegDecoder(Bytes encoded) : jpeg_(encoded) {
    jpeg_.call([&] {
      jpeg_save_markers(jpeg_.get(), kExifMarker, 0xffff);
      jpeg_read_header(jpeg_.get(), TRUE);
    });
    check_image_size(jpeg_->image_width, jpeg_->image_height);
    if (jpeg_->out_color_space != JCS_CMYK) jpeg_.get()->out_color_space = JCS_EXT_RGBX;
  }

  [[nodiscard]] Size size() const override {
    const auto reduced = [&](JDIMENSION side) {
      return static_cast<int>((side - 1) / jpeg_->scale_denom + 1);
    };
    return {reduced(jpeg_->image_width), reduced(jpeg_->image_height)};
  }

  [[nodiscard]] Bytes exif() const override {
    for (const auto* marker = jpeg_->marker_list; marker != nullptr; marker = marker->next) {
      const Bytes contents(marker->data, marker->data_length);
      if (as_text(contents).starts_with(kExifPrefix)) return contents;
    }
    return {};
  }

  // At an eighth, a block's mean is all that is needed of it.
  int reduce(int most) override {
    jpeg_.get()->scale_denom = std::bit_floor<unsigned>(std::clamp(most, 1, DCTSIZE));
    return static_cast<int>(jpeg_->scale_denom);
  }

  Range select(Range columns, int first_row) override {
    JDIMENSION left = std::max(columns.begin - kChromaMargin, 0);
    JDIMENSION width = std::min(columns.end + kChromaMargin, size().width) - left;
    // Several scans build up all of the picture's coefficients.
    if (jpeg_has_multiple_scans(jpeg_.get()) != FALSE) {
      std::uint64_t blocks = 0;
      for (const auto& component : std::span(jpeg_->comp_info, jpeg_->num_components)) {
        blocks += std::uint64_t{component.width_in_blocks} * component.height_in_blocks;
      }
      lease_.emplace(blocks * sizeof(JBLOCK));
    }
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
      // Unlike jpeg_finish_decompress, this keeps what the checks look at.
      while (jpeg_input_complete(jpeg_.get()) == FALSE &&
             jpeg_consume_input(jpeg_.get()) != JPEG_SUSPENDED)
        continue;
    });
    jpeg_.check_scans();
    jpeg_.check_trailer();
  }

 private:
  std::optional<MemoryLease> lease_;
  Decompressor jpeg_;
};

}  // namespace

std::unique_ptr<Decoder> open_jpeg(Bytes encoded) {
  return std::make_unique<JpegDecoder>(encoded);
}

std::optional<Size> jpeg_size(Bytes encoded) try {
  return JpegDecoder(encoded).size();
} catch (const Error&) {
  return std::nullopt;
}

}  // namespace sbcformer
