#include "autotune/report.h"

#include <fmt/core.h>
#include <unistd.h>

namespace sbcformer::autotune {
namespace {

std::string row(const Times& times, const std::string& name) {
  return fmt::format("{:9.3f} {:9.3f} {:+7.1f}%  {}\n", 1000 * times.before, 1000 * times.after,
                     100 * (times.after / times.before - 1), name);
}

}  // namespace

void show_status(const std::string& status) {
  if (isatty(STDERR_FILENO) != 0) fmt::print(stderr, "\r\x1b[K{:.79}", status);
}

std::string layer_table(std::span<const LayerChoices> before, std::span<const LayerChoices> after,
                        const Comparison& times) {
  std::string table = "before ms  after ms   change  layer\n";
  auto total = times.variants.begin();
  for (std::size_t index = 0; index < after.size(); ++index) {
    const LayerChoices& layer = after[index];
    const bool changed = layer.entry != before[index].entry;
    table += row(times.layers[index], layer.name + (changed ? "  (" + layer.entry + ")" : ""));
    if (index + 1 == after.size() || after[index + 1].variant != layer.variant)
      table += row(*total++, "all of " + layer.variant);
  }
  return table;
}

}  // namespace sbcformer::autotune
