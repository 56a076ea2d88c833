// Context, with what only the project's own tools need of it.
#pragma once

#include <cstdint>
#include <string>

#include "runtime/model.h"

namespace sbcformer {

inline constexpr int kMaxThreads = 256;

struct LayerTime {
  std::string name;
  std::int64_t multiply_adds = 0;
  double seconds = 0;
};

}  // namespace sbcformer
