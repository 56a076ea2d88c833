// Turns the paths on the command line into image files, one at a time.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace sbcformer::cli {

struct Input {
  std::string path;
  std::string error;  // Why a folder gave no images; empty for a file.
};

// A named file is always an input. Folders are walked depth first in byte order, through links
// that do not lead upwards, without hidden entries, system folders, and files that are images by
// neither extension nor content. Only the names in the open folders are held.
class Inputs {
 public:
  explicit Inputs(std::span<const std::string> paths) : paths_(paths) {}

  std::optional<Input> next();

 private:
  struct OpenFolder {
    std::string path;
    std::vector<std::string> names;  // The next one is last.
  };

  std::optional<Input> next_in_open_folders();
  [[nodiscard]] bool leads_upwards(const std::filesystem::path& folder) const;
  std::optional<Input> visit(const std::string& path);

  std::span<const std::string> paths_;
  std::vector<OpenFolder> open_folders_;
};

// The subfolders and images directly in a folder, last first. Throws filesystem_error.
std::vector<std::string> wanted_names(const std::filesystem::path& folder);

// Whether `inner` is the folder `outer`, or lies at any depth in it.
bool holds(const std::filesystem::path& outer, std::filesystem::path inner);

// Stops counting at `limit`.
std::size_t count_inputs(std::span<const std::string> paths, std::size_t limit);

}  // namespace sbcformer::cli
