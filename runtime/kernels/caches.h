// Fits a library's bands to the cache that a core really has. On Arm, cpuinfo only guesses that.
#pragma once

#include <filesystem>

#include "runtime/kernels/kernel_table.h"

namespace sbcformer {

// Only there does one library serve boards with very different caches.
#ifdef __aarch64__
inline constexpr bool kFitsToL2 = true;
#else
inline constexpr bool kFitsToL2 = false;
#endif

// `core` is its folder in /sys. Where that says nothing of an L2, the banding stays as it is.
Banding fitted_to_l2(Banding banding, const std::filesystem::path& core);

}  // namespace sbcformer
