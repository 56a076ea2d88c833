#include "apps/tasks/sort/shelves.h"

#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <optional>
#include <vector>

#include "apps/tasks/dates.h"
#include "apps/tasks/descriptor.h"
#include "apps/tasks/folder_entries.h"
#include "apps/tasks/label_folders.h"
#include "runtime/base/atomic_file.h"
#include "runtime/base/read_only_file.h"

namespace sbcformer::tasks {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t kPieceBytes = 1 << 20;

std::string piece_of(const ReadOnlyFile& file, std::uint64_t first, std::uint64_t size) {
  return file.read(first, std::min(kPieceBytes, size - first));
}

bool have_the_same_bytes(const fs::path& source, const fs::path& copy) try {
  const ReadOnlyFile one(source);
  const ReadOnlyFile other(copy);
  const std::uint64_t size = one.size();
  bool same = size == other.size();
  for (std::uint64_t at = 0; same && at < size; at += kPieceBytes)
    same = piece_of(one, at, size) == piece_of(other, at, size);
  return same;
} catch (const Error&) {
  return false;
}

// Such as 100RECNX_IMG_0001.JPG, since cameras use a name again in each folder, and then
// 100RECNX_IMG_0001-2.JPG for another card's.
std::string name_for(const fs::path& relative, int number) {
  constexpr std::size_t kLongestExtension = 16;
  const std::string extension(shortened(relative.extension().string(), kLongestExtension));
  std::string stem = folder_for(fs::path(relative).replace_extension().string());
  if (number > 1) stem += fmt::format("-{}", number);
  return stem + folder_for("x" + extension).substr(1);
}

template <typename Step>
auto writing(const Step& step) try {
  return step();
} catch (const Error& error) {
  throw ShelvingFailure(error.what());
}

}  // namespace

Shelves::Shelves(fs::path folder, bool links) try : folder_(std::move(folder)), links_(links) {
  make_folder(folder_);
  if (access(folder_.c_str(), W_OK | X_OK) != 0)
    throw system_failure("cannot write " + folder_.string());
  fs::recursive_directory_iterator entry(folder_, fs::directory_options::skip_permission_denied);
  for (; entry != fs::recursive_directory_iterator(); ++entry) {
    const fs::path& path = entry->path();
    if (is_hidden(path.filename())) {
      entry.disable_recursion_pending();          // A copy in the trash is none.
    } else if (links_ || !entry->is_symlink()) {  // Nor is a link to the card.
      folders_.emplace(path.filename(), path.parent_path());
    }
  }
} catch (const fs::filesystem_error& error) {
  throw Error("cannot read {}: {}", error.path1().string(), error.code().message());
}

std::vector<fs::path> Shelves::files_named(const std::string& name) {
  const std::lock_guard lock(mutex_);
  std::vector<fs::path> files;
  for (auto [entry, end] = folders_.equal_range(name); entry != end; ++entry)
    files.push_back(fs::path(entry->second) / name);
  return files;
}

Shelves::Placed Shelves::place(const fs::path& source, const fs::path& relative,
                               std::string_view label) {
  const fs::path shelf = folder_ / folder_for(label);
  for (int number = 1;; ++number) {
    const std::string name = name_for(relative, number);
    const std::vector<fs::path> namesakes = files_named(name);
    for (const fs::path& file : namesakes) {
      if (stands_for(file, source)) return {file};
    }
    // Names differ across the labels too, so that moving a mistake replaces nothing.
    if (!namesakes.empty()) continue;
    if (!put(source, shelf / name)) {
      if (stands_for(shelf / name, source))
        return {shelf / name};  // Another run has just put it there.
      continue;
    }
    const std::lock_guard lock(mutex_);
    folders_.emplace(name, shelf);
    return {shelf / name, true};
  }
}

bool Shelves::stands_for(const fs::path& file, const fs::path& source) const {
  struct stat link{};
  if (lstat(file.c_str(), &link) != 0 || !S_ISLNK(link.st_mode))
    return have_the_same_bytes(source, file);
  if (!links_ || !have_the_same_bytes(source, file)) return false;
  // A link has the time of the file that it was made for.
  if (link.st_mtim.tv_sec == modified(file).tv_sec) return true;
  throw Error(
      "the link {} was made for an earlier file at this path, perhaps on another card; sort "
      "into a new folder",
      file.string());
}

bool Shelves::put(const fs::path& source, const fs::path& file) const {
  writing([&] { make_folder(file.parent_path()); });
  std::error_code error;
  if (fs::exists(fs::symlink_status(file, error))) return false;
  if (links_) {
    fs::create_symlink(fs::absolute(source), file, error);
    const std::array times{modified(source), modified(source)};
    if (!error) utimensat(AT_FDCWD, file.c_str(), times.data(), AT_SYMLINK_NOFOLLOW);
    if (!error || error == std::errc::file_exists) return !error;
    throw ShelvingFailure(
        fmt::format("cannot make the link {}: {}", file.string(), error.message()));
  }
  const ReadOnlyFile original(source);
  std::optional<AtomicFile> copy;
  writing([&] { copy.emplace(file); });
  for (std::uint64_t at = 0, size = original.size(); at < size; at += kPieceBytes) {
    const std::string piece = piece_of(original, at, size);
    writing([&] { copy->write(piece); });
  }
  const timespec time = modified(source);
  return writing([&] {
    copy->set_modified(time);
    return copy->commit_as_new();
  });
}

}  // namespace sbcformer::tasks
