#include "runtime/kernels/caches.h"

#include <algorithm>
#include <fstream>
#include <string>

namespace sbcformer {

Banding fitted_to_l2(Banding banding, const std::filesystem::path& core) {
  const std::filesystem::path l2 = core / "cache/index2";  // After the L1's two halves.
  int kib = 0;
  std::string sharers;
  if (!(std::ifstream(l2 / "size") >> kib) || !(std::ifstream(l2 / "shared_cpu_list") >> sharers))
    return banding;
  const bool is_shared = sharers.find_first_of("-,") != std::string::npos;
  banding.shared_bytes =
      is_shared ? std::clamp(kib, kMinSharedBytes / 1024, kMaxCacheBytes / 1024) * 1024 : 0;
  return banding;
}

}  // namespace sbcformer
