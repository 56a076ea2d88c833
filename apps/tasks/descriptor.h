// An open file, pipe or device that closes itself.
#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <string_view>
#include <system_error>
#include <utility>

#include "runtime/base/error.h"

namespace sbcformer::tasks {

// With errno's reason.
inline Error system_failure(std::string_view what) {
  return Error("{}: {}", what, std::generic_category().message(errno));
}

class Descriptor {
 public:
  // Its number is at least this, above those that a child is given and the standard streams.
  static constexpr int kLowest = 10;

  Descriptor() = default;
  // Takes what `open` or its kind returned. If that failed, it throws Error with `failure`.
  Descriptor(int opened, std::string_view failure) {
    if (opened < 0) throw system_failure(failure);
    number_ = fcntl(opened, F_DUPFD_CLOEXEC, kLowest);
    close(opened);
    if (number_ < 0) throw system_failure(failure);
  }
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }

  // Negative if there is none, which poll() passes over.
  [[nodiscard]] int get() const { return number_; }

 private:
  int number_ = -1;
};

}  // namespace sbcformer::tasks
