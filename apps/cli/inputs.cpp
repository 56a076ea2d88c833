#include "apps/cli/inputs.h"

#include <strings.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <functional>

#include "runtime/image/format.h"

namespace sbcformer::cli {
namespace {

namespace fs = std::filesystem;

// Some cannot be decoded. They are listed so that such photos are reported, not passed over.
constexpr std::array kImageExtensions{".avif", ".bmp",  ".gif", ".heic", ".heif", ".jfif", ".jp2",
                                      ".jpe",  ".jpeg", ".jpg", ".jxl",  ".pbm",  ".pgm",  ".png",
                                      ".pnm",  ".ppm",  ".tif", ".tiff", ".webp"};

// Copies, unfinished downloads, videos, their thumbnails and notes: not worth looking into.
constexpr std::array kOtherExtensions{".bak",  ".crdownload", ".json", ".mjpeg", ".mjpg",
                                      ".part", ".thm",        ".tmp",  ".txt",   ".xml"};

// What archivers, network drives and file systems add: thumbnails, old copies and deleted photos.
constexpr std::array kSystemFolders{"#recycle", "#snapshot",          "$RECYCLE.BIN",
                                    "@eaDir",   "@Recently-Snapshot", "@Recycle",
                                    "__MACOSX", "lost+found",         "System Volume Information"};

bool is_among(const fs::path& name, std::span<const char* const> names) {
  return std::ranges::any_of(
      names, [&](const char* known) { return strcasecmp(known, name.c_str()) == 0; });
}

// Not for formats that are only named, since a camera's raw files look like TIFF.
bool begins_as_image(const fs::path& file) {
  constexpr std::size_t kStartBytes = 4096;  // Room for a PNM's comments.
  std::string start(kStartBytes, '\0');
  std::ifstream stream(file, std::ios::binary);
  start.resize(stream.read(start.data(), kStartBytes).gcount());
  if (support_for(as_bytes(start)) != Support::kDecoded) return false;
  // Text can begin with a signature too. Every header but a PNM's has a zero byte, and text has
  // none.
  return start.starts_with('P') ? has_pnm_header(as_bytes(start))
                                : start.find('\0') != std::string::npos;
}

bool is_wanted(const fs::directory_entry& entry) {
  const fs::path& path = entry.path();
  if (path.filename().native().starts_with('.') || is_among(path.filename(), kSystemFolders))
    return false;
  std::error_code ignored;
  if (is_among(path.extension(), kImageExtensions) || entry.is_directory(ignored)) return true;
  return !is_among(path.extension(), kOtherExtensions) && entry.is_regular_file(ignored) &&
         begins_as_image(path);
}

}  // namespace

// It climbs rather than resolve the paths, which takes permission for every folder above.
bool holds(const fs::path& outer, fs::path inner) {
  std::error_code error;
  for (; !fs::equivalent(outer, inner, error); inner /= "..") {
    if (error || fs::equivalent(inner, inner / "..", error)) return false;
  }
  return true;
}

std::vector<std::string> wanted_names(const fs::path& folder) {
  std::vector<std::string> names;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (is_wanted(entry)) names.push_back(entry.path().filename().string());
  }
  std::ranges::sort(names, std::greater());
  return names;
}

std::optional<Input> Inputs::next() {
  if (auto input = next_in_open_folders()) return input;
  if (paths_.empty()) return std::nullopt;
  const std::string& path = paths_.front();
  paths_ = paths_.subspan(1);
  if (auto input = visit(path)) return input;
  return next_in_open_folders().value_or(Input{path, "there are no images in this folder"});
}

std::optional<Input> Inputs::next_in_open_folders() {
  while (!open_folders_.empty()) {
    OpenFolder& folder = open_folders_.back();
    if (folder.names.empty()) {
      open_folders_.pop_back();
      continue;
    }
    const fs::path path = fs::path(folder.path) / folder.names.back();
    folder.names.pop_back();
    if (auto input = visit(path.string())) return input;
  }
  return std::nullopt;
}

// Such a link or mount would bring in the neighbouring folders, which may be other classes.
bool Inputs::leads_upwards(const fs::path& folder) const {
  std::error_code ignored;
  const bool is_link = fs::is_symlink(folder, ignored);
  return std::ranges::any_of(open_folders_, [&](const OpenFolder& open) {
    if (!is_link) return fs::equivalent(folder, open.path, ignored);
    // If the open folder is a link too, its parent by name is another one.
    return holds(folder, open.path) || holds(folder, fs::path(open.path).parent_path());
  });
}

// Opens a folder, or gives anything else back as an input.
std::optional<Input> Inputs::visit(const std::string& path) {
  std::error_code ignored;
  if (!fs::is_directory(path, ignored)) return Input{path};
  if (leads_upwards(path)) return std::nullopt;
  try {
    open_folders_.push_back({path, wanted_names(path)});
  } catch (const fs::filesystem_error& error) {
    return Input{path, "cannot read the folder: " + error.code().message()};
  }
  return std::nullopt;
}

std::size_t count_inputs(std::span<const std::string> paths, std::size_t limit) {
  Inputs inputs(paths);
  std::size_t count = 0;
  while (count < limit && inputs.next()) ++count;
  return count;
}

}  // namespace sbcformer::cli
