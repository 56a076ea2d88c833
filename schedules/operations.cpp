#include "schedules/operations.h"

#include <functional>

#include "generators/pooling.h"
#include "generators/transposed_convolution.h"

namespace sbcformer::schedules {
namespace {

using Activation = Expr (*)(const Expr&);

Expr identity(const Expr& value) {
  return value;
}

class Definition {
 public:
  Definition(const Parameters& parameters, Ports& ports, int runs)
      : parameters_(parameters), shape_(parameters.shape), ports_(ports), runs_(runs) {}

  Operation convolve(Activation activation) {
    // The image's three channels are packed tightly, unlike any other map's.
    const bool reads_image = shape_.depth == 3;
    ImageParam input = reads_image ? ports_.buffer("input", 3) : ports_.map("input", 3);
    input.dim(0).set_min(0).dim(1).set_bounds(0, 2 * shape_.side);
    if (reads_image) input.dim(1).set_stride(3);
    Multiplied layer = multiply(input);
    output_(c, p) = activation(layer.sum + layer.bias);
    return layer.operation;
  }

  Operation linear(Activation activation, bool normalizes = false) {
    const ImageParam input = ports_.map("input", 2);
    std::optional<LayerNorm> norm;
    if (normalizes) norm = layer_norm(input, ports_.depth_of(input));
    Multiplied layer = multiply(input, norm ? norm->mean(p) : Expr());
    if (norm) layer.sum *= norm->scale(p);
    layer.operation.norm = norm;
    output_(c, p) = activation(layer.sum + layer.bias);
    return layer.operation;
  }

  // A linear layer whose result is combined with a second map.
  Operation linear_with(Expr (*combine)(const Expr& result, const Expr& second),
                        bool biased = true) {
    const ImageParam input = ports_.map("input", 2);
    const ImageParam second = ports_.map("second", 2);
    const Multiplied layer = multiply(input);
    output_(c, p) = combine(biased ? layer.sum + layer.bias : layer.sum, second(c, p));
    return layer.operation;
  }

  // The first two layers of an InvRes block.
  Operation expand() {
    Multiplied layer = multiply(ports_.map("input", 2));
    Func& biased = layer.operation.biased = Func("biased");
    Func hidden("hidden");
    biased(c, p) = layer.sum + layer.bias;
    hidden(c, p) = gelu(biased(c, p));
    return filter(as_grid(hidden, shape_.side), layer.operation);
  }

  Operation depthwise() { return filter(ports_.map("input", 3)); }

  Operation attend() {
    const ImageParam qkv = ports_.map("input", 2);
    const Affine value_filter = ports_.affine(9);
    ImageParam position_bias = ports_.buffer("position_bias", 3);
    position_bias.dim(0).set_bounds(0, kPaddedTokens).dim(1).set_bounds(0, kTokens);
    position_bias.dim(1).set_stride(kPaddedTokens).dim(2).set_min(0);
    position_bias.dim(2).set_stride(kPaddedTokens * kTokens);
    const Expr heads = shape_.channels != 0 ? Expr(shape_.channels / (2 * shape_.depth))
                                            : position_bias.dim(2).extent();
    Func bias("pair_bias");
    bias(p, other, head) = position_bias(p, other, head);
    const Attention made = attention(qkv, value_filter, bias, shape_.depth, heads);
    made.output.output_buffer().dim(1).set_bounds(0, kTokens);
    return {.output = made.output,
            .small_weights = {value_filter.weight, value_filter.bias, bias},
            .attention = made};
  }

  Operation pool(int ratio) { return {.output = average_pool(ports_.map("input", 3), ratio)}; }

  Operation upsample() {
    const int ratio = shape_.side / kTokenSide;
    const ImageParam tokens = ports_.map("input", 3);
    return {.output = transposed_convolution(tokens, ports_.affine(ratio * ratio), ratio)};
  }

  // The head's mean and layer norm.
  Operation embed() {
    const ImageParam input = ports_.map("input", 3);
    const Affine layer = ports_.affine(1);
    Func pooled("mean_token");
    pooled(c, p) = average_pool(input, kTokenSide)(c, 0, 0);
    const LayerNorm norm = layer_norm(pooled, ports_.depth_of(input));
    output_(c, p) =
        (pooled(c, p) - norm.mean(p)) * norm.scale(p) * layer.weight(c, 0) + layer.bias(c);
    output_.output_buffer().dim(1).set_bounds(0, 1);
    return {.output = output_,
            .small_weights = {layer.weight, layer.bias},
            .norm = norm,
            .pooled = pooled};
  }

 private:
  // A dense layer up to its bias, for channel c of pixel p.
  struct Multiplied {
    Operation operation;
    Expr sum;
    Expr bias;
  };

  // A list of pixels gets a linear layer, and a grid the strided convolution.
  // A layer norm's `mean` or a channel's level would take up the pixel's 8 bits in int8. The
  // weights cancel the first, and the bias makes up for the second.
  Multiplied multiply(const ImageParam& input, const Expr& mean = {}) {
    const bool convolves = input.dimensions() == 3;
    const Expr depth = ports_.depth_of(input);
    Operation made{.output = output_};
    if (parameters_.is_int8()) {
      const auto kind = parameters_["unsigned_codes"] != 0 ? halide_type_uint : halide_type_int;
      const CodeFormat format{{kind, parameters_["code_bits"], 1}, parameters_["pair_distance"]};
      const auto [weights, bias] = ports_.quantized(depth, convolves ? 3 : 1);
      Func centred("centred");
      if (!convolves) centred(c, p) = input(c, p) - (mean.defined() ? mean : weights.level(c));
      made.quantized = convolves ? quantized_convolution(input, weights, depth, shape_.side, format)
                                 : quantized_dense(centred, weights, depth, format);
      return {made, made.quantized->result(c, p), bias(c)};
    }
    const Affine layer = ports_.affine(convolves ? 9 * depth : depth);
    if (convolves) {
      const Convolution convolution =
          strided_convolution(input, layer.weight, depth, shape_.side, runs_);
      made.padded_input = convolution.padded;
      made.product = convolution.product;
    } else {
      made.product = dense(input, layer.weight, depth, runs_);
    }
    made.small_weights = {layer.bias};
    return {made, made.product->sum(c, p), layer.bias(c)};
  }

  // Ends `made` with a depthwise layer.
  Operation filter(const Func& grid, Operation made = {}) {
    const Affine layer = ports_.affine(9);
    made.depthwise = depthwise_gelu(grid, layer, shape_.side);
    made.output = made.depthwise->activated;
    made.small_weights.insert(made.small_weights.begin(), {layer.weight, layer.bias});
    return made;
  }

  const Parameters& parameters_;
  LayerShape shape_;
  Ports& ports_;
  int runs_;
  Func output_{"output"};
};

// Left free, the compiler orders these two additions differently for different rows of a tile.
Expr add(const Expr& result, const Expr& residual) {
  return strict_float(result + residual);
}

Expr gate(const Expr& result, const Expr& local) {
  return hard_sigmoid(result) * local;
}

}  // namespace

Operation define_operation(const Parameters& parameters, Ports& ports, int runs) {
  Definition define(parameters, ports, runs);
  const std::map<std::string, std::function<Operation()>> operations{
      {"convolve", [&] { return define.convolve(identity); }},
      {"convolve_relu", [&] { return define.convolve(relu); }},
      {"dense", [&] { return define.linear(identity); }},
      {"dense_gelu", [&] { return define.linear(gelu); }},
      {"dense_add", [&] { return define.linear_with(add); }},
      // Further terms of a dense_add, whose output is also this one's second map.
      {"dense_accumulate", [&] { return define.linear_with(add, false); }},
      {"dense_gate", [&] { return define.linear_with(gate); }},
      {"norm_dense", [&] { return define.linear(identity, true); }},
      {"norm_dense_gelu", [&] { return define.linear(gelu, true); }},
      {"expand", [&] { return define.expand(); }},
      {"depthwise_gelu", [&] { return define.depthwise(); }},
      {"attend", [&] { return define.attend(); }},
      {"pool2", [&] { return define.pool(2); }},
      {"pool4", [&] { return define.pool(4); }},
      {"upsample", [&] { return define.upsample(); }},
      {"embed", [&] { return define.embed(); }},
  };
  const auto found = operations.find(parameters.operation);
  if (found == operations.end()) throw std::runtime_error("no operation " + parameters.operation);
  Operation operation = found->second();
  ports.set_output(operation.output);
  return operation;
}

}  // namespace sbcformer::schedules
