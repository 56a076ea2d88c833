// A kernel's buffers: what it may assume of their layout, and how weights lie in their panels.
#pragma once

#include <string>
#include <vector>

#include "generators/operations.h"
#include "schedules/common/parameters.h"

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

class Ports final : public Operands {
 public:
  explicit Ports(Parameters parameters) : parameters_(std::move(parameters)) {}

  // The entry's operation, on these buffers.
  Operation define(int runs = 1) {
    Request request{parameters_.operation, parameters_.shape(), std::nullopt,
                    parameters_.winograd_rows > 0, runs};
    if (const ProductForm form = parameters_.form(); form.has_codes()) {
      const auto kind = parameters_.unsigned_codes ? halide_type_uint : halide_type_int;
      request.codes = {form,
                       is_int8() ? Halide::Type(kind, parameters_.code_bits, 1) : Halide::Float(32),
                       parameters_.pair_distance};
    }
    Operation operation = define_operation(request, *this);
    set_output(operation.output);
    return operation;
  }

  ImageParam buffer(const std::string& name, int dimensions,
                    const Halide::Type& type = Halide::Float(32)) {
    ImageParam made(type, dimensions, name);
    arguments_.push_back(made);
    return made;
  }

  ImageParam map(const std::string& name, int dimensions) override {
    ImageParam made = buffer(name, dimensions);
    made.dim(0).set_bounds(0, channels_of(made));
    align(made);
    return made;
  }

  ImageParam doubled_grid() override {
    // The image's three channels are packed tightly, unlike any other map's.
    const bool is_image = parameters_.depth == 3;
    ImageParam made = is_image ? buffer("input", 3) : map("input", 3);
    made.dim(0).set_min(0).dim(1).set_bounds(0, 2 * parameters_.side);
    if (is_image) made.dim(1).set_stride(3);
    return made;
  }

  ImageParam position_bias() override {
    ImageParam made = buffer("position_bias", 3);
    made.dim(0).set_bounds(0, kPaddedTokens).dim(1).set_bounds(0, kTokens);
    made.dim(1).set_stride(kPaddedTokens).dim(2).set_min(0);
    made.dim(2).set_stride(kPaddedTokens * kTokens);
    return made;
  }

  // A constant if the kernel is built for only one.
  [[nodiscard]] Expr depth_of(const ImageParam& input) const override {
    return parameters_.depth != 0 ? Expr(parameters_.depth) : channels_of(input);
  }

  Affine affine(const Expr& terms) override {
    const int panel = parameters_.panel;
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

  std::pair<QuantizedWeights, Func> quantized(const Expr& depth, int parts) override {
    const int panel = parameters_.panel;
    const int group = parameters_.form().group;
    const Affine rows = affine(1 + parts + (parameters_.pairs > 0 ? 1 : 0));
    ImageParam codes = buffer("codes", 4, is_int8() ? Halide::Int(8) : Halide::Float(32));
    codes.dim(0).set_bounds(0, group).dim(1).set_bounds(0, panel).set_stride(group);
    codes.dim(2).set_min(0).set_stride(group * panel).dim(3).set_min(0);
    const ImageParam inputs = buffer("input_channels", 2);

    QuantizedWeights made{Func("weight_code"), Func("weight_scale"), Func("less_codes"),
                          Func("less_pairs"),  Func("balance"),      Func("level")};
    made.balance(k) = inputs(k, 0);
    made.level(k) = inputs(k, 1);
    made.code(c, k, tap) = codes(k % group, c % panel, k / group + depth / group * tap, c / panel);
    made.scale(c) = rows.weight(c, 0);
    made.less_codes(c, part) = rows.weight(c, 1 + part);
    made.less_pairs(c) = rows.weight(c, 1 + parts);
    return {made, rows.bias};
  }

  [[nodiscard]] const std::vector<ImageParam>& buffers() const { return arguments_; }
  [[nodiscard]] const ImageParam& weights() const { return weights_; }
  [[nodiscard]] Expr rows() const { return rows_; }
  [[nodiscard]] std::vector<Halide::Argument> arguments() const {
    return {arguments_.begin(), arguments_.end()};
  }

 private:
  [[nodiscard]] bool is_int8() const { return parameters_.precision == Precision::kInt8; }

  void set_output(const Func& output) {
    const int panel = parameters_.panel;
    OutputImageParam buffer = output.output_buffer();
    buffer.dim(0).set_bounds(multiple_of(buffer.dim(0).min(), panel),
                             multiple_of(buffer.dim(0).extent(), panel));
    if (output.dimensions() == 3) buffer.dim(1).set_bounds(0, parameters_.side);
    if (output.dimensions() == 2 && parameters_.pairs > 0) {
      buffer.dim(1).set_bounds(multiple_of(buffer.dim(1).min(), kPairedPixels),
                               multiple_of(buffer.dim(1).extent(), kPairedPixels));
    }
    align(buffer);
  }

  // A known factor spares every loop over the channels a tail.
  [[nodiscard]] Expr channels_of(const ImageParam& map) const {
    return multiple_of(map.dim(0).extent(), parameters_.depth_factor());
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
