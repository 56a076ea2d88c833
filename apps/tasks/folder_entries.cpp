#include "apps/tasks/folder_entries.h"

#include <strings.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <optional>
#include <span>

#include "runtime/image/format.h"

namespace sbcformer::tasks {
namespace {

namespace fs = std::filesystem;

// Some cannot be decoded. They are listed so that such photos are reported, not passed over.
constexpr std::array kImageExtensions{".avif", ".bmp",  ".gif", ".heic", ".heif", ".jfif", ".jp2",
                                      ".jpe",  ".jpeg", ".jpg", ".jxl",  ".pbm",  ".pgm",  ".png",
                                      ".pnm",  ".ppm",  ".tif", ".tiff", ".webp"};

constexpr std::array kVideoExtensions{".264",  ".3gp",  ".asf",  ".avi",  ".dav",  ".flv",
                                      ".h264", ".h265", ".hevc", ".m2ts", ".m4v",  ".mjpeg",
                                      ".mjpg", ".mkv",  ".mov",  ".mp4",  ".mpeg", ".mpg",
                                      ".mts",  ".ogv",  ".tlv",  ".webm", ".wmv"};

// The other makers' raw files begin as TIFF does.
constexpr std::array kRawExtensions{".crw", ".orf", ".raf", ".raw", ".rw2", ".x3f"};

// Copies, unfinished downloads, videos' thumbnails and notes: not worth looking into.
constexpr std::array kOtherExtensions{".bak", ".crdownload", ".json", ".part",
                                      ".thm", ".tmp",        ".txt",  ".xml"};

// They hold thumbnails, old copies and deleted photos.
constexpr std::array kSystemFolders{"#recycle", "#snapshot",          "$RECYCLE.BIN",
                                    "@eaDir",   "@Recently-Snapshot", "@Recycle",
                                    "__MACOSX", "lost+found",         "System Volume Information"};

constexpr const char* kVideo = "it is a video; 'classify -' takes those, through ffmpeg if need be";
constexpr const char* kRaw = "it is a raw photo or in another format; convert it to JPEG or PNG";

bool is_among(const fs::path& name, std::span<const char* const> names) {
  return std::ranges::any_of(
      names, [&](const char* known) { return strcasecmp(known, name.c_str()) == 0; });
}

// An entry's `skipped`, or none if it does not matter.
std::optional<std::string_view> judge_by_content(const fs::path& file) {
  constexpr std::size_t kStartBytes = 4096;  // Room for a PNM's comments.
  std::string start(kStartBytes, '\0');
  std::ifstream stream(file, std::ios::binary);
  if (!stream) return "it cannot be opened";
  start.resize(stream.read(start.data(), kStartBytes).gcount());
  const Support support = support_for(as_bytes(start));
  // Text can begin with a signature too. Every header but a PNM's has a zero byte, and text has
  // none.
  if (support == Support::kDecoded && start.starts_with('P')) {
    return has_pnm_header(as_bytes(start)) ? std::optional("") : std::nullopt;
  }
  if (!start.contains('\0')) return std::nullopt;
  if (support != Support::kUnknown) return support == Support::kDecoded ? "" : kRaw;
  return video_container(as_bytes(start)).empty() ? std::nullopt : std::optional(kVideo);
}

std::optional<std::string_view> judge(const fs::directory_entry& entry) {
  const fs::path extension = entry.path().extension();
  std::error_code ignored;
  if (is_hidden(entry.path().filename())) return std::nullopt;
  if (is_among(extension, kImageExtensions) || entry.is_directory(ignored)) return "";
  if (is_among(extension, kOtherExtensions)) return std::nullopt;
  if (is_named_video(entry.path())) return kVideo;
  if (entry.is_regular_file(ignored)) {
    const std::optional<std::string_view> found = judge_by_content(entry.path());
    return !found && is_among(extension, kRawExtensions) ? kRaw : found;
  }
  return link_problem(entry.path()).empty() ? std::nullopt : std::optional("");
}

}  // namespace

bool is_hidden(const fs::path& name) {
  return name.native().starts_with('.') || is_among(name, kSystemFolders);
}

bool is_named_video(const fs::path& name) {
  return is_among(name.extension(), kVideoExtensions);
}

bool is_named_motion_jpeg(const fs::path& name) {
  return is_among(name.extension(), std::array{".mjpeg", ".mjpg"});
}

std::vector<Entry> entries_of(const fs::path& folder) {
  std::vector<Entry> entries;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (std::optional<std::string_view> skipped = judge(entry)) {
      entries.push_back({entry.path().filename().string(), *skipped, *skipped == kVideo});
    }
  }
  std::ranges::sort(entries, {}, &Entry::name);
  return entries;
}

std::string link_problem(const fs::path& path) {
  std::error_code error;
  const fs::path target = fs::read_symlink(path, error);
  if (error || fs::exists(fs::status(path, error))) return "";
  return fmt::format("it is a link to {}, which cannot be reached: {}", target.string(),
                     error.message());
}

}  // namespace sbcformer::tasks
