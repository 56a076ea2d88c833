// Which of a folder's entries matter, by name or else by content.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace sbcformer::tasks {

struct Entry {
  std::string name;
  // Why a video or a raw photo is passed over. Empty for an image, a folder or a broken link.
  std::string_view skipped;
  bool is_video = false;
};

// Hidden entries, and the folders that archivers, network drives and file systems add.
bool is_hidden(const std::filesystem::path& name);

bool is_named_video(const std::filesystem::path& name);
bool is_named_motion_jpeg(const std::filesystem::path& name);

// In byte order, without hidden entries and files that hold no pictures. Throws filesystem_error.
std::vector<Entry> entries_of(const std::filesystem::path& folder);

// Why a link leads nowhere, as when its drive is not mounted. Empty for anything else.
std::string link_problem(const std::filesystem::path& path);

}  // namespace sbcformer::tasks
