// Finds the starter from wherever this code is installed: in the command, the library or a wheel.
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "runtime/error.h"
#include "runtime/model.h"

namespace sbcformer {
namespace {

namespace fs = std::filesystem;

// Unlike dladdr, this gives an absolute path without links, and works in a static program.
fs::path file_holding(std::uintptr_t address) {
  std::ifstream maps("/proc/self/maps");
  // Lines are "START-END PERMISSIONS OFFSET DEVICE INODE PATH".
  for (std::string line; std::getline(maps, line);) {
    std::istringstream fields(line);
    fields.imbue(std::locale::classic());
    std::uintptr_t start = 0;
    std::uintptr_t end = 0;
    (fields >> std::hex >> start).ignore() >> end;
    if (start <= address && address < end)
      return line.substr(std::min(line.find('/'), line.size()));
  }
  return {};
}

}  // namespace

fs::path default_model_file() {
  const char* variable = std::getenv("SBCFORMER_MODEL");
  if (variable != nullptr && *variable != '\0') return variable;

  const fs::path own = file_holding(reinterpret_cast<std::uintptr_t>(&file_holding)).parent_path();
  // The last is for a folder such as /usr/lib/aarch64-linux-gnu.
  for (const char* folder : {".", "../share/sbcformer", "../../share/sbcformer"}) {
    fs::path starter = (own / folder / kStarterFile).lexically_normal();
    if (std::error_code unreachable; fs::exists(starter, unreachable)) return starter;
  }
  throw Error("no model: name one (--model FILE), set SBCFORMER_MODEL, or copy the starter to {}",
              (own / kStarterFile).string());
}

}  // namespace sbcformer
