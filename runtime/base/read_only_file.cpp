#include "runtime/base/read_only_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "runtime/base/error.h"

namespace sbcformer {
namespace {

static_assert(sizeof(off_t) == 8);

[[noreturn]] void throw_errno() {
  throw Error("{}", std::generic_category().message(errno));
}

}  // namespace

// Without O_NONBLOCK, opening a named pipe would wait for a writer.
ReadOnlyFile::ReadOnlyFile(const std::filesystem::path& path)
    : descriptor_(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
  if (descriptor_ < 0) throw_errno();
}

ReadOnlyFile::~ReadOnlyFile() {
  if (descriptor_ >= 0) close(descriptor_);
}

std::uint64_t ReadOnlyFile::size() const {
  struct stat status{};
  if (fstat(descriptor_, &status) != 0) throw_errno();
  if (S_ISDIR(status.st_mode)) throw Error("this is a folder, not a model file");
  if (!S_ISREG(status.st_mode)) throw Error("a model must be a file, not a pipe or a device");
  return status.st_size;
}

void ReadOnlyFile::read(std::uint64_t offset, std::span<std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(
        pread(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset)));
    if (count < 0) throw_errno();
    if (count == 0) throw Error("the file is cut off");
    bytes = bytes.subspan(count);
    offset += count;
  }
}

std::string ReadOnlyFile::read(std::uint64_t offset, std::size_t count) const {
  std::string bytes(count, '\0');
  read(offset, std::as_writable_bytes(std::span(bytes)));
  return bytes;
}

}  // namespace sbcformer
