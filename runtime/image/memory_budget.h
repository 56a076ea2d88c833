// The memory that a process's decoders share, so that threads wait for each other rather than run
// out.
#pragma once

#include <cstdint>
#include <filesystem>

namespace sbcformer {

// What the machine, this process's cgroups and its limit on address space still allow. `root` holds
// proc/ and the mount points.
std::uint64_t available_memory(const std::filesystem::path& root = "/");

// Hold one for as long as a large buffer lives, on one thread. Together, the threads hold at most a
// third of the available memory, and at most 512 MiB. Past that, one thread at a time goes on.
class MemoryLease {
 public:
  // May wait. Throws Error if there is not enough memory even for this thread alone.
  explicit MemoryLease(std::uint64_t bytes);
  MemoryLease(const MemoryLease&) = delete;
  MemoryLease& operator=(const MemoryLease&) = delete;
  ~MemoryLease();

 private:
  std::uint64_t bytes_;
};

}  // namespace sbcformer
