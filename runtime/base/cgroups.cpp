#include "runtime/base/cgroups.h"

#include <fstream>
#include <sstream>

namespace sbcformer {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> split(std::istream&& stream, char separator) {
  std::vector<std::string> parts;
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

bool lists(const std::string& controllers, const std::string& controller) {
  return ("," + controllers + ",").contains("," + controller + ",");
}

// Lines are "ID:CONTROLLERS:PATH", and version 2 names no controllers.
fs::path own_group(const fs::path& root, const std::string& controller, bool version_2) {
  for (const std::string& line : split(std::ifstream(root / "proc/self/cgroup"), '\n')) {
    const std::size_t first = line.find(':') + 1;
    const std::size_t last = line.find(':', first);
    if (version_2 ? first == last : lists(line.substr(first, last - first), controller)) {
      return line.substr(last + 1);
    }
  }
  return {};
}

}  // namespace

std::vector<Cgroup> own_cgroups(const std::string& controller, const fs::path& root) {
  std::vector<Cgroup> groups;
  // Lines are "ID PARENT DEVICE ROOT MOUNT-POINT ... - TYPE SOURCE OPTIONS".
  for (const std::string& line : split(std::ifstream(root / "proc/self/mountinfo"), '\n')) {
    const std::vector<std::string> fields = split(std::istringstream(line), ' ');
    if (fields.size() < 10) continue;
    const std::string& type = fields[fields.size() - 3];
    const bool version_2 = type == "cgroup2";
    if (!version_2 && (type != "cgroup" || !lists(fields.back(), controller))) continue;
    // A container's mount shows only a subtree.
    const fs::path below = own_group(root, controller, version_2).lexically_relative(fields[3]);
    if (!below.empty() && *below.begin() == "..") continue;
    groups.push_back({root / fs::path(fields[4]).relative_path(), version_2});
    for (const fs::path& part : below) groups.push_back({groups.back().folder / part, version_2});
  }
  return groups;
}

}  // namespace sbcformer
