#include "runtime/image/frame_reader.h"

#include <algorithm>
#include <memory>
#include <new>

#include "runtime/image/decoder.h"
#include "runtime/image/orientation.h"
#include "runtime/image/sketch.h"

namespace sbcformer {
namespace {

constexpr std::size_t kMostDoubtful = 100;
constexpr Size kThumbnail{160, 120};

// Why its data is incomplete, or empty. Next to none of it becomes pixels.
std::string damage_of(Bytes jpeg) try {
  const std::unique_ptr<Decoder> decoder = open_jpeg(jpeg);
  decoder->select({0, 1}, 0);
  decoder->finish();
  return "";
} catch (const Error& error) {
  return error.what();
} catch (const std::bad_alloc&) {
  return "not enough memory for the image";
}

// A preview has no orientation of its own, so it may lie any way up.
bool shows_the_same(Bytes photo, Bytes preview) try {
  const auto crop = std::make_unique<Crop>();
  crop_encoded(photo, *crop);
  const Sketch wanted(*crop);
  crop_encoded(preview, *crop);
  return std::ranges::any_of(Sketch(*crop).views(), [&](const Sketch& view) {
    return wanted.likeness(view) > kSameScene;
  });
} catch (const Error&) {
  return false;
}

bool has_exif(Bytes jpeg) {
  constexpr std::size_t kAfterJfif = 64;
  return as_text(jpeg).substr(0, kAfterJfif).contains(kExifPrefix);
}

}  // namespace

void FrameReader::take(const Piece& piece) {
  if (piece.bytes.empty()) return lose(piece, piece.damage);
  const std::optional<Size> size = jpeg_size(piece.bytes);
  if (!piece.damage.empty() || (piece.follows_junk && frames_ == 1 && size != last_size_)) {
    if (const std::string damage = damage_of(piece.bytes); !damage.empty()) {
      return lose(piece, piece.damage.empty() ? damage : piece.damage);
    }
  }
  if (size && is_attached(piece, *size)) {
    ++attachments_;
    attachment_size_ = size;
    return;
  }
  report_doubtful();
  ++frames_;
  if (size) last_frame_.assign(piece.bytes.begin(), piece.bytes.end());
  last_size_ = size;
  attachment_size_.reset();
  sink_(piece.bytes, {});
}

void FrameReader::lose(const Piece& piece, std::string_view damage) {
  doubtful_.emplace_back(damage);
  const bool may_be_trailer = frames_ == 1 && (piece.follows_junk || doubtful_.size() > 1) &&
                              jpeg_size(piece.bytes) != last_size_;
  if (!may_be_trailer || doubtful_.size() > kMostDoubtful) report_doubtful();
}

void FrameReader::report_doubtful() {
  for (const std::string& damage : std::exchange(doubtful_, {})) sink_({}, damage);
}

// A camera's next frame has the same size, and another photo has its own EXIF block or its own
// subject. A second picture of the new size means that the camera has switched to it. Past the
// first picture, only photos have attachments, and a stream's frames do not.
bool FrameReader::is_attached(const Piece& piece, Size size) const {
  if (!last_size_ || size == last_size_ || size == attachment_size_) return false;
  if (frames_ > 1 && !has_exif(last_frame_)) return false;
  // Among junk, a thumbnail counts even beside a photo that is no larger.
  const std::uint64_t largest =
      std::max(pixels_in(*last_size_) / 2, piece.follows_junk ? pixels_in(kThumbnail) : 0);
  if (pixels_in(size) > largest) return false;
  if (piece.follows_junk && !has_exif(piece.bytes)) return true;
  return shows_the_same(last_frame_, piece.bytes);
}

}  // namespace sbcformer
