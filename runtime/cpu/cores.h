// How many threads can really run at once, which in a container is fewer than the machine has.
#pragma once

#include <filesystem>
#include <optional>

namespace sbcformer {

// The cores in this thread's affinity mask, or the cgroup quota if that is less. At least 1.
int available_cores();

// The tightest CPU quota, in cores and rounded up, on this process's cgroups (v1 and v2) and their
// ancestors. `root` holds proc/ and the mount points.
std::optional<int> cgroup_core_limit(const std::filesystem::path& root = "/");

}  // namespace sbcformer
