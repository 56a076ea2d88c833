#include "runtime/network/unused_weights.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <unordered_set>

#include "runtime/base/error.h"
#include "runtime/checkpoint/preprocessing.h"
#include "runtime/checkpoint/tensor_names.h"

namespace sbcformer {
namespace {

constexpr std::size_t kMostNamed = 4;

// Step counters, attention's tables of its own biases, and the marks of the thop profiler.
constexpr std::array kHarmless{".num_batches_tracked", ".attention_bias_idxs", ".ab", ".total_ops",
                               ".total_params"};

std::string_view shown(std::string_view name) {
  return name.substr(name.starts_with(kBeside) ? kBeside.size() : 0);
}

bool matters(const std::string& name, const TensorSource& tensors) {
  const auto is_harmless = [dotted = fmt::format(".{}", shown(name))](auto end) {
    return dotted.ends_with(end);
  };
  if (std::ranges::any_of(kHarmless, is_harmless)) return false;
  const Shape shape = tensors.shape(name).value_or(Shape{});
  if ((name.ends_with("mean") || name.ends_with("std")) && elements_of(shape) == 3) {
    std::array<float, 3> values{};
    tensors.read(name, 0, values);
    check_statistics(shown(name), values);
    return false;
  }
  // A loss has a vector of such a name, for its classes. A norm would have a bias too.
  return shape.size() > 1 || !(name.ends_with("weight") || name.ends_with("weights"));
}

}  // namespace

void refuse_unused_weights(std::span<const TensorSpec> table, const TensorSource& tensors) {
  std::unordered_set<std::string_view> used;
  for (const TensorSpec& spec : table) used.insert(spec.name);
  std::vector<std::string> unused;
  for (const std::string& name : tensors.names()) {
    if (!used.contains(name) && matters(name, tensors)) unused.emplace_back(shown(name));
  }
  if (unused.empty()) return;

  const auto is_adapter = [](const std::string& name) { return name.contains("lora"); };
  std::ranges::sort(unused, {}, [&](const std::string& name) {
    return std::pair(!is_adapter(name), std::string_view(name));
  });
  const std::size_t named = std::min(unused.size(), kMostNamed);
  throw Error(
      "it has weights that SBCFormer lacks, so they would go unused and the answers would be "
      "another network's: {}{}; {}",
      fmt::join(std::span(unused).first(named), ", "),
      named < unused.size() ? fmt::format(" and {} more", unused.size() - named) : "",
      is_adapter(unused[0]) ? "merge the adapters into their layers, and save it again"
                            : "save the SBCFormer alone, with your last linear layer as its head");
}

}  // namespace sbcformer
