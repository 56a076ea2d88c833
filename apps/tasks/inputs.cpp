#include "apps/tasks/inputs.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>

namespace sbcformer::tasks {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMaxDepth = 100;

}  // namespace

// It climbs rather than resolve the paths, which takes permission for every folder above.
bool holds(const fs::path& outer, fs::path inner) {
  std::error_code error;
  for (; !fs::equivalent(outer, inner, error); inner /= "..") {
    if (error || fs::equivalent(inner, inner / "..", error)) return false;
  }
  return true;
}

std::optional<FileId> folder_id(const fs::path& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0 || !S_ISDIR(status.st_mode)) return std::nullopt;
  return FileId(status.st_dev, status.st_ino);
}

std::optional<Input> Inputs::next() {
  for (;;) {
    if (auto input = next_in_open_folders()) {
      lacks_images_ &= input->skipped;
      return input;
    }
    if (std::exchange(lacks_images_, false)) {
      return Input{paths_[taken_ - 1], "there are no images in this folder"};
    }
    if (taken_ == paths_.size()) return std::nullopt;
    if (auto input = visit(paths_[taken_++])) return input;
    lacks_images_ = true;
  }
}

std::optional<Input> Inputs::next_in_open_folders() {
  while (!open_folders_.empty()) {
    OpenFolder& folder = open_folders_.back();
    if (folder.taken == folder.entries.size()) {
      open_folders_.pop_back();
      continue;
    }
    const Entry& entry = folder.entries[folder.taken++];
    const std::string path = (fs::path(folder.path) / entry.name).string();
    if (entry.is_video && with_videos_) return Input{.path = path, .is_video = true};
    if (!entry.skipped.empty()) return Input{path, std::string(entry.skipped), true};
    if (auto input = visit(path)) return input;
  }
  return std::nullopt;
}

// Its photos then belong there, which may be another class.
bool Inputs::is_under_a_named_folder(const fs::path& link) {
  if (!named_) {
    named_.emplace();
    for (const std::string& path : paths_) {
      if (const auto id = folder_id(path)) named_->insert(*id);
    }
  }
  std::error_code error;
  const fs::path real = fs::canonical(link, error);
  for (fs::path folder = error ? link : real;; folder = folder.parent_path()) {
    if (const auto id = folder_id(folder); id && named_->contains(*id)) return true;
    if (error || !folder.has_relative_path() || is_hidden(folder.filename())) return false;
  }
}

// Opens a folder, or gives anything else back as an input.
std::optional<Input> Inputs::visit(const std::string& path) {
  const std::optional<FileId> id = folder_id(path);
  if (!id) return Input{path, link_problem(path)};
  bool through_link = false;
  if (!open_folders_.empty()) {
    std::error_code ignored;
    const bool is_link = fs::is_symlink(path, ignored);
    // If an open folder is a link too, its parent by name is another one.
    const bool leads_upwards = std::ranges::any_of(open_folders_, [&](const OpenFolder& open) {
      const bool may_have_left = &open == open_folders_.data() || open.through_link;
      return open.id == *id ||
             (is_link && may_have_left &&
              (holds(path, open.path) || holds(path, fs::path(open.path).parent_path())));
    });
    if (leads_upwards) return std::nullopt;
    if (is_link && fs::is_empty(path, ignored)) {
      return Input{path, "it is a link to an empty folder; is its drive mounted?", true};
    }
    through_link = is_link || open_folders_.back().through_link;
    if (through_link && (is_under_a_named_folder(path) || !linked_.insert(*id).second)) {
      return Input{path, "this folder is read under another name", true};
    }
  }
  if (open_folders_.size() > kMaxDepth) {
    return Input{path, fmt::format("it lies deeper than the limit of {} folders", kMaxDepth)};
  }
  try {
    open_folders_.push_back({path, *id, through_link, entries_of(path)});
  } catch (const fs::filesystem_error& error) {
    return Input{path, "cannot read the folder: " + error.code().message()};
  }
  return std::nullopt;
}

std::size_t count_inputs(std::span<const std::string> paths, std::size_t limit, bool with_videos) {
  Inputs inputs(paths, with_videos);
  std::size_t count = 0;
  for (std::optional<Input> input; count < limit && (input = inputs.next());) {
    if (!input->skipped) ++count;
  }
  return count;
}

}  // namespace sbcformer::tasks
