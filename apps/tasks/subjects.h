// Where `sort` found the subject of each photo, so that `fit` and `eval` look at the same square.
// Photos are known by their contents, and so may be moved and renamed.
#pragma once

#include <filesystem>
#include <map>
#include <mutex>
#include <optional>

#include "runtime/image/crop.h"
#include "runtime/image/picture.h"

namespace sbcformer::tasks {

// The network sees the middle of it, as it does of the same picture in a file.
Picture square_picture(Bytes encoded, const Box& square);

// Threads may share it. Everything throws Error.
class Subjects {
 public:
  static constexpr std::string_view kFile = ".sbcformer-subjects";

  // Of a folder that `sort` may have filled.
  explicit Subjects(const std::filesystem::path& folder);

  // Tells `fit` that `sort` has filled the folder.
  void mark() const { append(""); }
  void record(Bytes encoded, const Box& square);
  // As crop_encoded does, of the recorded square if there is one.
  void crop(Bytes encoded, Crop& crop) const;

 private:
  void append(std::string_view text) const;

  using Key = std::pair<std::uint32_t, std::uint64_t>;  // The CRC-32 and the size.

  std::filesystem::path file_;
  std::mutex mutex_;
  std::map<Key, Box> squares_;
};

std::uint32_t checksum_of(Bytes bytes, std::uint32_t so_far = 0);

}  // namespace sbcformer::tasks
