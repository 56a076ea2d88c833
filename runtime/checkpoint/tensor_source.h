// Named tensors, read piece by piece so that a model file is never resident as a whole.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace sbcformer {

using Shape = std::vector<std::int64_t>;

inline std::uint64_t elements_of(std::span<const std::int64_t> extents) {
  return std::accumulate(extents.begin(), extents.end(), std::uint64_t{1}, std::multiplies());
}

// A tensor that the network needs, under the authors' name and in PyTorch's shape.
struct TensorSpec {
  std::string name;
  Shape shape;
};

class TensorSource {
 public:
  virtual ~TensorSource() = default;

  [[nodiscard]] virtual std::optional<Shape> shape(const std::string& name) const = 0;

  // Fills `values` from row-major element `first` on. Throws an Error that names the tensor if
  // they cannot be read or are not finite. Threads may call it at the same time.
  virtual void read(const std::string& name, std::size_t first, std::span<float> values) const = 0;

  // Those of all its tensors of floats, if it may hold any that nobody asks for.
  [[nodiscard]] virtual std::vector<std::string> names() const { return {}; }

  // The class names that the source carries, or none.
  [[nodiscard]] virtual std::vector<std::string> labels() const { return {}; }

  // Which network it took from a file that holds several, as a sentence; else empty.
  [[nodiscard]] virtual std::string remark() const { return {}; }

  // What `fit` has stored of its classes' looks, unparsed; else empty.
  [[nodiscard]] virtual std::string_view taught() const { return {}; }
};

}  // namespace sbcformer
