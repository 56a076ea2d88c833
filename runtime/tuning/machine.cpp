#include "runtime/tuning/machine.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>

#include "runtime/cpu/instruction_sets.h"

namespace sbcformer {

std::string cpu_name() {
  constexpr std::array<std::string_view, 5> kKeys{"cpu family", "model", "model name",
                                                  "CPU implementer", "CPU part"};
  std::string name;
  std::ifstream file("/proc/cpuinfo");
  // A blank line ends the first core.
  for (std::string line; std::getline(file, line) && !line.empty();) {
    const std::string key = line.substr(0, line.find('\t'));
    const std::size_t colon = line.find(": ");
    if (std::ranges::count(kKeys, key) == 0 || colon == std::string::npos) continue;
    name += fmt::format("{}{}, ", key == "model name" ? "" : key + ' ', line.substr(colon + 2));
  }
  return fmt::format("{}{} cores", name, sysconf(_SC_NPROCESSORS_CONF));
}

std::string build_name() {
  std::string entries;
  for (const InstructionSet& set : instruction_sets(Precision::kInt8)) {
    for (const Kernel& kernel : set.table->kernels) entries += kernel.entry;
  }
  return fmt::format("{}+{:08x}", SBCFORMER_VERSION,
                     static_cast<std::uint32_t>(std::hash<std::string>()(entries)));
}

}  // namespace sbcformer
