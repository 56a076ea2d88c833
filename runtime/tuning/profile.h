// The file that `tune` writes: a tuning for each variant, target and precision that it has timed.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "runtime/tuning/tuning.h"

namespace sbcformer {

inline constexpr std::size_t kMaxProfileBytes = 1 << 20;

struct Profile {
  std::string cpu;
  std::string build;
  std::map<std::string, Tuning> tunings;  // By a key such as "B avx2 fp32".
};

// Throws Error.
Profile parse_profile(std::string_view text);
std::string format_profile(const Profile& profile);

// False for text that is something else, and not merely a damaged profile.
bool may_be_profile(std::string_view text);

}  // namespace sbcformer
