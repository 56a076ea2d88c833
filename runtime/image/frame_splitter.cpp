#include "runtime/image/frame_splitter.h"

#include <algorithm>

#include "runtime/image/format.h"

namespace sbcformer {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t kNowhere = std::string_view::npos;
constexpr char kMarker = '\xff';
// What may follow kMarker. Anything lower is pixel data.
constexpr int kFirstCode = 0xc0;
constexpr int kFirstRestart = 0xd0;
constexpr int kStartOfImage = 0xd8;
constexpr int kEndOfImage = 0xd9;
constexpr int kStartOfScan = 0xda;
constexpr int kJfif = 0xe0;
constexpr int kExif = 0xe1;
constexpr int kFill = 0xff;

int byte_at(std::string_view text, std::size_t at) {
  return static_cast<std::uint8_t>(text[at]);
}

// Phones put previews, depth maps and HDR gain maps after a photo, and list their sizes in it.
bool lists_size(std::string_view index, std::size_t bytes) {
  std::string size;
  for (int shift = 0; shift < 32; shift += 8) size += static_cast<char>(bytes >> shift);
  if (index.starts_with("MM")) std::ranges::reverse(size);
  return index.find(size) != kNowhere;
}

// Between frames, there may be any padding, a few stray bytes, and a part's HTTP headers.
constexpr std::size_t kMostClutter = 512;

std::size_t clutter_of(char byte) {
  constexpr std::size_t kMostStrayBytes = 16;
  if (byte == '\0' || byte == kMarker) return 0;
  const bool is_text = (byte >= ' ' && byte <= '~') || (byte >= '\t' && byte <= '\r');
  return is_text ? 1 : kMostClutter / kMostStrayBytes;
}

bool holds_several_images(std::string_view stream) {
  // A PNG may have another inside it. The other formats repeat their header.
  constexpr std::size_t kHeaderBytes = 12;
  return stream.find(stream.starts_with("\x89PNG") ? "IEND\xae\x42\x60\x82\x89PNG"
                                                   : stream.substr(0, kHeaderBytes),
                     1) != kNowhere;
}

}  // namespace

void FrameSplitter::feed(Bytes bytes) {
  buffer_ += as_text(bytes);
  while (step()) continue;
  buffer_.erase(0, std::exchange(start_, 0));
}

void FrameSplitter::finish() {
  finished_ = true;
  feed({});
}

bool FrameSplitter::step() {
  if (state_ == State::kUnknown) return identify();
  if (state_ == State::kOneImage) return gather_one_image();
  if (state_ == State::kBetweenFrames) return find_frame();

  const std::string_view frame = std::string_view(buffer_).substr(start_, max_bytes_);
  if (state_ == State::kAfterSegment ? check_segment(frame) : read_marker(frame)) return true;
  const bool too_large = frame.size() == max_bytes_;
  if (!too_large && !finished_) return false;
  if (state_ == State::kAfterSegment && recover_from_segment(frame)) return true;
  at_ = std::min(at_, frame.size());
  if (too_large) {
    lose(fmt::format("the frame is over the limit of {} MB", max_bytes_ / 1'000'000));
  } else {
    cut_short(frame);
  }
  return true;
}

bool FrameSplitter::identify() {
  if (buffer_.size() < kSignatureBytes && !finished_) return false;
  // What rpicam-vid writes unless it is told otherwise. Padding and Huffman tables have these bytes
  // too, but go on with a small number. Of those, 9 is H.264's access unit delimiter.
  if (buffer_.starts_with("\0\0\0\1"sv) && ((buffer_[4] & 0xe0) != 0 || buffer_[4] == 9)) {
    throw Error("the stream looks like H.264 or H.265; ask the camera for MJPEG (--codec mjpeg)");
  }
  const bool one_image =
      !buffer_.starts_with(kJpegStart) && support_for(as_bytes(buffer_)) != Support::kUnknown;
  if (one_image) decoder_for(as_bytes(buffer_));  // Refuses one that cannot be decoded.
  if (!one_image) container_ = video_container(as_bytes(buffer_));
  // Its packets would break up even JPEG frames.
  if (container_ == kTransportStream) throw needs_ffmpeg(container_);
  state_ = one_image ? State::kOneImage : State::kBetweenFrames;
  return true;
}

bool FrameSplitter::gather_one_image() {
  if (buffer_.size() <= max_bytes_ && !finished_) return false;
  if (holds_several_images(std::string_view(buffer_).substr(0, max_bytes_))) {
    throw Error("the stream has several images, so they must be JPEG");
  }
  if (buffer_.size() > max_bytes_) {
    throw Error("the image is over the limit of {} MB for a stream", max_bytes_ / 1'000'000);
  }
  sink_({as_bytes(buffer_)});
  return false;
}

// Skips padding, HTTP's multipart headers, a container's boxes and the remains of a lost frame.
bool FrameSplitter::find_frame() {
  constexpr std::size_t kLookAhead = 5;
  const std::size_t marker = std::min(buffer_.find(kMarker, start_), buffer_.size());
  skip(marker - start_);
  if (skipped_ > max_bytes_) {
    if (!container_.empty()) throw needs_ffmpeg(container_);
    throw Error("there is no JPEG frame in {} MB of the stream", max_bytes_ / 1'000'000);
  }
  const std::string_view next = std::string_view(buffer_).substr(start_, kLookAhead);
  if (next.size() < kLookAhead && !finished_) return false;
  if (next.empty()) return false;

  if (next.starts_with(kJpegStart) && (next.size() == 3 || byte_at(next, 3) >= kFirstCode)) {
    state_ = State::kInFrame;
    at_ = 2;
    return true;
  }
  // The header of a scan of three components or of one: too long to turn up by chance.
  const bool is_scan = next == "\xff\xda\0\x0c\3"sv || next == "\xff\xda\0\x08\1"sv;
  if (is_scan && !std::exchange(loss_reported_, true)) hand_over({}, "the JPEG has lost its start");
  skip(1);
  return true;
}

void FrameSplitter::skip(std::size_t count) {
  const std::string_view skipped = std::string_view(buffer_).substr(start_, count);
  chunks_.scan(skipped);
  for (const char byte : skipped) clutter_ += clutter_of(byte);
  start_ += count;
  skipped_ += count;
}

bool FrameSplitter::read_marker(std::string_view frame) {
  at_ = std::min(frame.find(kMarker, at_), frame.size());
  if (frame.size() < at_ + 2) return false;
  const int code = byte_at(frame, at_ + 1);
  if (code == kStartOfImage && !has_tables_) {
    skip(at_);  // Some cameras begin each frame twice.
    index_.clear();
    state_ = State::kBetweenFrames;
  } else if (code == kStartOfImage) {
    cut_short(frame);
  } else if (code == kEndOfImage) {
    at_ += 2;
    accept(frame.substr(0, at_));
  } else if (code < kFirstCode || code == kFill ||
             (code >= kFirstRestart && code < kStartOfImage)) {
    ++at_;
  } else {
    if (frame.size() < at_ + 4) return false;
    segment_ = at_;
    at_ += 2 + (byte_at(frame, at_ + 2) << 8 | byte_at(frame, at_ + 3));
    has_tables_ |= code < kJfif;
    scanning_ |= code == kStartOfScan;
    state_ = State::kAfterSegment;
  }
  return true;
}

bool FrameSplitter::check_segment(std::string_view frame) {
  if (frame.size() < at_ + 2) return false;
  const bool marker_follows = frame[at_] == kMarker && byte_at(frame, at_ + 1) >= kFirstCode;
  if (!marker_follows && recover_from_segment(frame.substr(0, at_ + 2))) return true;
  const std::string_view segment = frame.substr(segment_, at_ - segment_);
  if (segment.size() > 4 && segment.substr(4).starts_with(kPictureIndex)) {
    index_ = segment.substr(4 + kPictureIndex.size());
  }
  state_ = State::kInFrame;
  return true;
}

// If a frame was cut off inside a segment, the segment's length reaches into the frames after it.
bool FrameSplitter::recover_from_segment(std::string_view frame) {
  // A thumbnail must not pass for the next frame, which will begin just as this one did.
  const int code = byte_at(frame, segment_ + 1);
  const bool may_hold_thumbnail = !scanning_ && (code == kJfif || code == kExif);
  const std::size_t next =
      frame.find(may_hold_thumbnail ? frame.substr(0, segment_ + 2) : kJpegStart, segment_ + 2);
  if (next == kNowhere) return false;
  at_ = next;
  lose(ends_early("JPEG").what());
  return true;
}

void FrameSplitter::accept(std::string_view frame) {
  check_for_chunks();
  if (frame.size() == last_bytes_ || !lists_size(last_index_, frame.size())) {
    last_index_ = index_;
    last_bytes_ = frame.size();
    hand_over(frame, {});
  }
  leave_frame(false);
}

void FrameSplitter::cut_short(std::string_view frame) {
  lose(ends_early("JPEG").what(), scanning_ ? frame.substr(0, at_) : "");
}

void FrameSplitter::lose(std::string_view damage, std::string_view frame) {
  check_for_chunks();
  hand_over(frame, damage);
  leave_frame(true);
}

// Chunks that each hold a whole frame do no harm.
void FrameSplitter::check_for_chunks() {
  if (!chunks_.scan(std::string_view(buffer_).substr(start_, at_))) return;
  throw Error(
      "the stream is in HTTP's chunked encoding, which breaks up its frames; fetch it with a "
      "program that decodes that, such as: curl -sN URL | sbcformer classify -");
}

void FrameSplitter::hand_over(std::string_view frame, std::string_view damage) {
  sink_({as_bytes(frame), damage, container_.empty() && clutter_ > kMostClutter});
}

void FrameSplitter::leave_frame(bool lost) {
  state_ = State::kBetweenFrames;
  start_ += at_;
  skipped_ = 0;
  clutter_ = 0;
  has_tables_ = false;
  scanning_ = false;
  loss_reported_ = lost;
  index_.clear();
}

}  // namespace sbcformer
