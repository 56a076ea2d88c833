#include "runtime/base/atomic_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <random>

#include "runtime/base/error.h"

namespace sbcformer {

namespace fs = std::filesystem;

constexpr const char* kDescriptors = "/proc/self/fd";

AtomicFile::AtomicFile(const fs::path& file) {
  // A link stays a link, and its target is replaced.
  std::error_code error;
  file_ = fs::weakly_canonical(fs::absolute(file, error), error);
  if (error) throw Error("cannot write {}: {}", file.string(), error.message());
  if (fs::exists(file_, error) && !fs::is_regular_file(file_, error)) {
    throw Error("cannot write {}: it is not a regular file", file.string());
  }
  draft_ = file_.parent_path() / fmt::format(".sbcformer-{:08x}.part", std::random_device()());
  check(access(file_.parent_path().c_str(), W_OK | X_OK) == 0);
  check(access(file_.c_str(), W_OK) == 0 || errno == ENOENT);
  // FAT and NFS have no unnamed files, and it takes /proc to name one.
  draft_is_unnamed_ = access(kDescriptors, X_OK) == 0 && open_draft(file_.parent_path(), O_TMPFILE);
}

AtomicFile::~AtomicFile() {
  if (descriptor_ < 0) return;
  close(descriptor_);
  unlink(draft_.c_str());
}

bool AtomicFile::open_draft(const fs::path& path, int flags) {
  const int opened = open(path.c_str(), flags | O_WRONLY | O_CLOEXEC, 0666);
  if (opened < 0) return false;
  // In the place of a closed standard stream, the draft would take in the program's messages.
  descriptor_ = fcntl(opened, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  close(opened);
  if (struct stat before{}; stat(file_.c_str(), &before) == 0) {
    fchmod(descriptor_, before.st_mode & ALLPERMS);  // FAT refuses, and has none to keep.
  }
  return descriptor_ >= 0;
}

void AtomicFile::reserve(std::uint64_t bytes) {
  if (draft_is_unnamed_ && fallocate(descriptor_, 0, 0, static_cast<off_t>(bytes)) == 0) return;
  check(!draft_is_unnamed_ || (errno != ENOSPC && errno != EDQUOT && errno != EFBIG));
  std::error_code unknown;
  const fs::space_info space = fs::space(file_.parent_path(), unknown);
  errno = ENOSPC;
  // Some FUSE file systems report no size at all.
  check(space.capacity == 0 || (geteuid() == 0 ? space.free : space.available) >= bytes);
}

void AtomicFile::write(std::string_view bytes) {
  if (descriptor_ < 0) check(open_draft(draft_, O_CREAT | O_EXCL));
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    check(written >= 0 || errno == EINTR);
    if (written > 0) bytes.remove_prefix(written);
  }
}

void AtomicFile::rewrite_start(std::string_view bytes) {
  const off_t end = lseek(descriptor_, 0, SEEK_CUR);
  check(end >= 0 && lseek(descriptor_, 0, SEEK_SET) == 0);
  write(bytes);
  check(lseek(descriptor_, end, SEEK_SET) == end);
}

void AtomicFile::set_modified(const timespec& time) {
  write({});
  const std::array times{time, time};
  futimens(descriptor_, times.data());  // A mount that belongs to another user refuses.
}

void AtomicFile::flush() {
  write({});
  check(fsync(descriptor_) == 0);
}

void AtomicFile::name_draft() {
  flush();
  if (draft_is_unnamed_) {
    const std::string link = fmt::format("{}/{}", kDescriptors, descriptor_);
    check(linkat(AT_FDCWD, link.c_str(), AT_FDCWD, draft_.c_str(), AT_SYMLINK_FOLLOW) == 0);
  }
}

void AtomicFile::commit() {
  name_draft();
  check(rename(draft_.c_str(), file_.c_str()) == 0);
  sync_folder();
}

bool AtomicFile::commit_as_new() {
  name_draft();
  // FAT has no links, and NFS no such renaming. Some FUSE file systems have neither.
  bool done = renameat2(AT_FDCWD, draft_.c_str(), AT_FDCWD, file_.c_str(), RENAME_NOREPLACE) == 0;
  if (!done && errno != EEXIST) done = link(draft_.c_str(), file_.c_str()) == 0;
  if (!done && (errno == EEXIST || access(file_.c_str(), F_OK) == 0)) return false;
  check(done || rename(draft_.c_str(), file_.c_str()) == 0);
  sync_folder();
  return true;
}

// The new name survives a power cut only once its folder is on the disk. Some folders cannot be
// read, and some file systems cannot sync one.
void AtomicFile::sync_folder() const {
  const int folder = open(file_.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (folder < 0) return;
  const bool synced = fsync(folder) == 0 || errno == EINVAL;
  close(folder);
  check(synced);
}

void AtomicFile::check(bool succeeded) const {
  if (succeeded) return;
  throw Error("cannot write {}: {}", file_.string(), std::generic_category().message(errno));
}

}  // namespace sbcformer
