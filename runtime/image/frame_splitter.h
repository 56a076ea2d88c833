// Cuts a camera's byte stream into JPEG frames, by JPEG's own structure: searching for the end
// marker alone would stop at an EXIF thumbnail's. The result does not depend on how the bytes
// arrive. A stream that begins as another format is one image.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <utility>

#include "runtime/image/byte_reader.h"
#include "runtime/image/chunk_watcher.h"
#include "runtime/image/image_limits.h"

namespace sbcformer {

inline constexpr std::string_view kJpegStart = "\xff\xd8\xff";
// Begins the segment in which a photo lists the pictures after it.
inline constexpr std::string_view kPictureIndex{"MPF\0", 4};

// A frame has bytes, and a lost one has damage. One that lacks its end marker has both, since only
// decoding tells which it is.
struct Piece {
  Bytes bytes;
  std::string_view damage;
  bool follows_junk = false;  // More than padding and headers lies between it and the one before.
};

class FrameSplitter {
 public:
  // The piece lasts for the call.
  using Sink = std::function<void(const Piece&)>;

  explicit FrameSplitter(Sink sink, std::size_t max_bytes = kMaxFrameBytes)
      : sink_(std::move(sink)), max_bytes_(max_bytes) {}

  // A frame reaches the sink with its last byte. Both throw Error for a stream of something else.
  void feed(Bytes bytes);
  void finish();

  // Of the video that the stream began as, or empty. Its frames may well be JPEGs.
  [[nodiscard]] std::string_view container() const { return container_; }

 private:
  enum class State { kUnknown, kOneImage, kBetweenFrames, kInFrame, kAfterSegment };

  // These return false when they need more bytes.
  bool step();
  bool identify();
  bool gather_one_image();
  bool find_frame();
  bool read_marker(std::string_view frame);
  bool check_segment(std::string_view frame);

  bool recover_from_segment(std::string_view frame);
  void accept(std::string_view frame);
  void lose(std::string_view damage, std::string_view frame = {});
  void check_for_chunks();
  void cut_short(std::string_view frame);
  void hand_over(std::string_view frame, std::string_view damage);
  void skip(std::size_t count);
  void leave_frame(bool lost);

  Sink sink_;
  std::size_t max_bytes_;
  State state_ = State::kUnknown;
  bool finished_ = false;
  std::string buffer_;
  std::size_t start_ = 0;      // In the buffer: the frame's start, or what is not yet skipped.
  std::size_t at_ = 0;         // In the frame: the next byte to look at.
  std::size_t segment_ = 0;    // In the frame: the last segment's marker.
  std::size_t skipped_ = 0;    // Since the last frame.
  std::size_t clutter_ = 0;    // In those bytes, as clutter_of counts it.
  bool has_tables_ = false;    // Whether the frame has more than metadata so far.
  bool scanning_ = false;      // Whether the frame's pixel data has begun.
  bool loss_reported_ = true;  // Joining a stream in the middle of a frame is no loss.
  std::string_view container_;
  ChunkWatcher chunks_;
  std::string index_;  // The frame's multi-picture segment, if any.
  std::string last_index_;
  std::size_t last_bytes_ = 0;
};

}  // namespace sbcformer
