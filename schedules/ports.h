// A kernel's buffers: what it may assume of their layout, and how weights lie in their panels.
#pragma once

#include <string>
#include <vector>

#include "generators/quantized.h"
#include "schedules/parameters.h"

namespace sbcformer::schedules {

using namespace generators;  // NOLINT(google-build-using-namespace): schedules speak their language
using Halide::ImageParam;
using Halide::MemoryType;
using Halide::OutputImageParam;
using Halide::RVar;
using Halide::TailStrategy;

inline Expr multiple_of(const Expr& value, int factor) {
  return value / factor * factor;
}

class Ports {
 public:
  explicit Ports(Parameters parameters) : parameters_(std::move(parameters)) {}

  ImageParam buffer(const std::string& name, int dimensions,
                    const Halide::Type& type = Halide::Float(32)) {
    ImageParam made(type, dimensions, name);
    arguments_.push_back(made);
    return made;
  }

  ImageParam map(const std::string& name, int dimensions) {
    ImageParam made = buffer(name, dimensions);
    made.dim(0).set_bounds(0, channels_of(made));
    align(made);
    return made;
  }

  // The channel count of an input map, as a constant if the kernel is built for only one.
  [[nodiscard]] Expr depth_of(const ImageParam& input) const {
    return parameters_.shape.depth != 0 ? Expr(parameters_.shape.depth) : channels_of(input);
  }

  // The next folded layer in the panels, whose sums have `terms` terms.
  Affine affine(const Expr& terms) {
    const int panel = parameters_["panel"];
    if (!weights_.defined()) {
      weights_ = buffer("weights", 3);
      weights_.dim(0).set_bounds(0, panel).dim(1).set_min(0).set_stride(panel).dim(2).set_min(0);
      align(weights_, 2);
    }
    Affine layer{Func("weight"), Func("bias")};
    layer.bias(c) = weights_(c % panel, rows_, c / panel);
    layer.weight(c, k) = weights_(c % panel, rows_ + 1 + k, c / panel);
    rows_ += 1 + terms;
    return layer;
  }

  // The first layer in the panels, in int8, and its bias. Its sums have `parts` squared taps.
  std::pair<QuantizedWeights, Func> quantized(const Expr& depth, int parts) {
    const int panel = parameters_["panel"];
    const int group = parameters_["group"];
    const Affine rows = affine(1 + parts);
    ImageParam codes = buffer("codes", 4, Halide::Int(8));
    codes.dim(0).set_bounds(0, group).dim(1).set_bounds(0, panel).set_stride(group);
    codes.dim(2).set_min(0).set_stride(group * panel).dim(3).set_min(0);
    const ImageParam inputs = buffer("input_channels", 2);

    QuantizedWeights made{Func("weight_code"), Func("weight_scale"), Func("start"), Func("balance"),
                          Func("level")};
    made.balance(k) = inputs(k, 0);
    made.level(k) = inputs(k, 1);
    made.code(c, k, tap) = codes(k % group, c % panel, k / group + depth / group * tap, c / panel);
    made.scale(c) = rows.weight(c, 0);
    made.start(c, part) = Halide::reinterpret<int>(rows.weight(c, 1 + part));
    return {made, rows.bias};
  }

  void set_output(const Func& output) {
    const int panel = parameters_["panel"];
    OutputImageParam buffer = output.output_buffer();
    buffer.dim(0).set_bounds(multiple_of(buffer.dim(0).min(), panel),
                             multiple_of(buffer.dim(0).extent(), panel));
    if (output.dimensions() == 3) buffer.dim(1).set_bounds(0, parameters_.shape.side);
    align(buffer);
  }

  [[nodiscard]] const std::vector<ImageParam>& buffers() const { return arguments_; }
  [[nodiscard]] const ImageParam& weights() const { return weights_; }
  [[nodiscard]] Expr rows() const { return rows_; }
  [[nodiscard]] std::vector<Halide::Argument> arguments() const {
    return {arguments_.begin(), arguments_.end()};
  }

 private:
  // A known factor spares every loop over the channels a tail. The stem's maps may have 24 or 48.
  [[nodiscard]] Expr channels_of(const ImageParam& map) const {
    const int side = parameters_.shape.side;
    const int factor = parameters_.operation != "convolve_relu" ? 32 : (side == 28 ? 16 : 8);
    return multiple_of(map.dim(0).extent(), factor);
  }

  // Four floats is the widest load whose speed or legality depends on what the compiler knows.
  static void align(OutputImageParam buffer, int first_dimension = 1) {
    constexpr int kFloats = 4;
    buffer.set_host_alignment(kFloats * sizeof(float));
    for (int d = first_dimension; d < buffer.dimensions(); ++d) {
      buffer.dim(d).set_stride(multiple_of(buffer.dim(d).stride(), kFloats));
    }
  }

  Parameters parameters_;
  std::vector<ImageParam> arguments_;
  ImageParam weights_;
  Expr rows_ = 0;
};

}  // namespace sbcformer::schedules
