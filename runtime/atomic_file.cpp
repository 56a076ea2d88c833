#include "runtime/atomic_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <random>

#include "runtime/error.h"

namespace sbcformer {

namespace fs = std::filesystem;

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
}

AtomicFile::~AtomicFile() {
  if (descriptor_ < 0) return;
  close(descriptor_);
  unlink(draft_.c_str());
}

// The draft is made only now, so that a kill during the caller's long work leaves none.
void AtomicFile::write(std::string_view bytes) {
  if (descriptor_ < 0) {
    descriptor_ = open(draft_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    check(descriptor_ >= 0);
    std::error_code absent;
    const fs::perms before = fs::status(file_, absent).permissions();
    if (!absent) fs::permissions(draft_, before, absent);
  }
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    check(written >= 0 || errno == EINTR);
    if (written > 0) bytes.remove_prefix(written);
  }
}

void AtomicFile::commit() {
  write({});
  check(fsync(descriptor_) == 0 && rename(draft_.c_str(), file_.c_str()) == 0);
}

void AtomicFile::check(bool succeeded) const {
  if (succeeded) return;
  throw Error("cannot write {}: {}", file_.string(), std::generic_category().message(errno));
}

}  // namespace sbcformer
