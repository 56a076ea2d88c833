// The one exception type that the library throws for bad input or a failed device.
#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace sbcformer {

class Error : public std::runtime_error {
 public:
  template <typename... Args>
  explicit Error(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

}  // namespace sbcformer
