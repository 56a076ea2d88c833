// A model with its head replaced.
#pragma once

#include <algorithm>
#include <utility>

#include "runtime/error.h"
#include "runtime/model/finite.h"
#include "runtime/model/tensor_source.h"

namespace sbcformer {

class WithNewHead final : public TensorSource {
 public:
  // `weight` has a row for each of the biases. `body` must outlive this.
  WithNewHead(const TensorSource& body, std::vector<float> weight, std::vector<float> bias)
      : body_(body), weight_(std::move(weight)), bias_(std::move(bias)) {}

  [[nodiscard]] std::optional<Shape> shape(const std::string& name) const override {
    const std::int64_t classes = std::ssize(bias_);
    if (name == kWeight) return Shape{classes, classes > 0 ? std::ssize(weight_) / classes : 0};
    if (name == kBias) return Shape{classes};
    return body_.shape(name);
  }

  void read(const std::string& name, std::size_t first, std::span<float> values) const override {
    if (name != kWeight && name != kBias) return body_.read(name, first, values);
    const std::span all(name == kWeight ? weight_ : bias_);
    if (first > all.size() || values.size() > all.size() - first) {
      throw Error("tensor {}: it has only {} values", name, all.size());
    }
    std::ranges::copy(all.subspan(first, values.size()), values.begin());
    if (!all_finite(values)) throw Error("tensor {}: it holds a value that is not finite", name);
  }

 private:
  static constexpr const char* kWeight = "head.weight";
  static constexpr const char* kBias = "head.bias";

  const TensorSource& body_;
  std::vector<float> weight_;
  std::vector<float> bias_;
};

}  // namespace sbcformer
