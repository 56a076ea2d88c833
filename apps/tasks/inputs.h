// Turns the paths on the command line into image files, one at a time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "apps/tasks/folder_entries.h"

namespace sbcformer::tasks {

using FileId = std::pair<std::uint64_t, std::uint64_t>;  // The device and the inode.

// None for anything but a folder.
std::optional<FileId> folder_id(const std::filesystem::path& path);

struct Input {
  std::string path;
  std::string error;     // Why it gives no image; empty for a file to try.
  bool skipped = false;  // Whether that is only worth a message, as for a video in a folder.
  bool is_video = false;
};

// A named file is always an input. Folders are walked depth first in byte order. A link is followed
// unless its folder is walked anyway, so each folder comes once, under its own name if it has one.
class Inputs {
 public:
  explicit Inputs(std::span<const std::string> paths, bool with_videos = false)
      : paths_(paths), with_videos_(with_videos) {}

  std::optional<Input> next();

 private:
  struct OpenFolder {
    std::string path;
    FileId id;
    bool through_link = false;
    std::vector<Entry> entries;
    std::size_t taken = 0;
  };

  std::optional<Input> next_in_open_folders();
  std::optional<Input> visit(const std::string& path);
  [[nodiscard]] bool is_under_a_named_folder(const std::filesystem::path& link);

  std::span<const std::string> paths_;
  bool with_videos_;
  std::size_t taken_ = 0;
  std::vector<OpenFolder> open_folders_;
  std::optional<std::set<FileId>> named_;  // Found at the first link.
  std::set<FileId> linked_;                // The folders that links have led to.
  bool lacks_images_ = false;              // Whether the last path is a folder with none so far.
};

// Whether `inner` is the folder `outer`, or lies at any depth in it.
bool holds(const std::filesystem::path& outer, std::filesystem::path inner);

// Without those that are skipped. Stops counting at `limit`.
std::size_t count_inputs(std::span<const std::string> paths, std::size_t limit,
                         bool with_videos = false);

}  // namespace sbcformer::tasks
