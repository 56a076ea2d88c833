// Tells which pieces of a stream are frames. A camera may leave out their end markers, and a photo
// may have a preview, a depth map or the remains of other files after it.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "runtime/image/frame_splitter.h"
#include "runtime/image/geometry.h"

namespace sbcformer {

class FrameReader {
 public:
  // Gets either a frame's bytes, which last for the call, or the reason why one was lost.
  using Sink = std::function<void(Bytes frame, std::string_view damage)>;

  explicit FrameReader(Sink sink) : sink_(std::move(sink)) {}

  // As FrameSplitter's.
  void feed(Bytes bytes) { splitter_.feed(bytes); }
  void finish() { splitter_.finish(); }
  [[nodiscard]] std::string_view container() const { return splitter_.container(); }

  // How many pictures, or remains of them, were passed over as parts of the photo before them.
  [[nodiscard]] std::uint64_t attachments() const { return attachments_ + doubtful_.size(); }

 private:
  void take(const Piece& piece);
  void lose(const Piece& piece, std::string_view damage);
  void report_doubtful();
  [[nodiscard]] bool is_attached(const Piece& piece, Size size) const;

  Sink sink_;
  FrameSplitter splitter_{std::bind_front(&FrameReader::take, this)};
  std::uint64_t frames_ = 0;
  std::uint64_t attachments_ = 0;
  std::vector<std::uint8_t> last_frame_;
  std::optional<Size> last_size_;
  std::optional<Size> attachment_size_;  // Of the last one since that frame.
  // Damage in the junk after the first picture. It counts only if a second frame follows.
  std::vector<std::string> doubtful_;
};

}  // namespace sbcformer
