// Gives a fuzzer's input a path, for readers that open files.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <string>

namespace sbcformer {

// The next call replaces the contents.
inline std::string memory_file(const std::uint8_t* data, std::size_t size) {
  static const int descriptor = memfd_create("input", 0);
  if (ftruncate(descriptor, 0) != 0 || pwrite(descriptor, data, size, 0) < 0) std::abort();
  return "/proc/self/fd/" + std::to_string(descriptor);
}

}  // namespace sbcformer
