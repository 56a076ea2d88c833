#include "runtime/cpu/cores.h"

#include <sched.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <fstream>
#include <limits>
#include <sstream>
#include <string>
#include <vector>

namespace sbcformer {
namespace {

namespace fs = std::filesystem;

constexpr int kUnlimited = std::numeric_limits<int>::max();

std::vector<std::string> split(std::istream&& stream, char separator) {
  std::vector<std::string> parts;
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

bool lists_cpu(const std::string& controllers) {
  return ("," + controllers + ",").find(",cpu,") != std::string::npos;
}

// Version 2 writes "max" for no quota, and version 1 writes -1.
int quota_of(const fs::path& group, bool version_2) {
  std::int64_t quota = 0;
  std::int64_t period = 0;
  if (version_2) {
    std::ifstream(group / "cpu.max") >> quota >> period;
  } else {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) return kUnlimited;
  return static_cast<int>(std::min<std::int64_t>((quota - 1) / period + 1, kUnlimited));
}

// Lines are "ID:CONTROLLERS:PATH", and version 2 names no controllers.
fs::path own_group(const fs::path& root, bool version_2) {
  for (const std::string& line : split(std::ifstream(root / "proc/self/cgroup"), '\n')) {
    const std::size_t first = line.find(':') + 1;
    const std::size_t last = line.find(':', first);
    if (version_2 ? first == last : lists_cpu(line.substr(first, last - first))) {
      return line.substr(last + 1);
    }
  }
  return {};
}

// A container's mount shows only the subtree at `mounted_group`.
int tightest_quota(fs::path folder, const fs::path& mounted_group, const fs::path& group,
                   bool version_2) {
  int cores = quota_of(folder, version_2);
  for (const fs::path& part : group.lexically_relative(mounted_group)) {
    if (part == "..") return kUnlimited;
    folder /= part;
    cores = std::min(cores, quota_of(folder, version_2));
  }
  return cores;
}

}  // namespace

std::optional<int> cgroup_core_limit(const fs::path& root) {
  int cores = kUnlimited;
  // Lines are "ID PARENT DEVICE ROOT MOUNT-POINT ... - TYPE SOURCE OPTIONS".
  for (const std::string& line : split(std::ifstream(root / "proc/self/mountinfo"), '\n')) {
    const std::vector<std::string> fields = split(std::istringstream(line), ' ');
    if (fields.size() < 10) continue;
    const std::string& type = fields[fields.size() - 3];
    const bool version_2 = type == "cgroup2";
    if (version_2 || (type == "cgroup" && lists_cpu(fields.back()))) {
      cores = std::min(cores, tightest_quota(root / fs::path(fields[4]).relative_path(), fields[3],
                                             own_group(root, version_2), version_2));
    }
  }
  if (cores == kUnlimited) return std::nullopt;
  return cores;
}

int available_cores() {
  // Linux allows 8192 CPUs, and refuses a mask that is shorter than its own.
  std::array<cpu_set_t, 8192 / CPU_SETSIZE> mask{};
  sched_getaffinity(0, sizeof mask, mask.data());
  return std::clamp(CPU_COUNT_S(sizeof mask, mask.data()), 1,
                    cgroup_core_limit().value_or(kUnlimited));
}

}  // namespace sbcformer
