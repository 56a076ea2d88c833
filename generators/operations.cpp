#include "generators/operations.h"

#include <functional>

#include "generators/pooling.h"
#include "generators/transposed_convolution.h"

namespace sbcformer::generators {
namespace {

using Halide::ImageParam;

Expr identity(const Expr& value) {
  return value;
}

class Definition {
 public:
  Definition(const Request& request, Operands& operands)
      : shape_(request.shape),
        codes_(request.codes),
        winograd_(request.winograd),
        runs_(request.runs),
        operands_(operands) {}

  [[nodiscard]] Activation fitting_gelu() const {
    return codes_ && !codes_->type.is_float() ? coarse_gelu : gelu;
  }

  Operation convolve(Activation activation) {
    const ImageParam input = operands_.doubled_grid();
    if (winograd_) return convolve_squares(input, activation);
    Multiplied layer = multiply(input);
    output_(c, p) = activation(layer.sum + layer.bias);
    return layer.operation;
  }

  Operation linear(Activation activation, bool normalizes = false) {
    const ImageParam input = operands_.map("input", 2);
    std::optional<LayerNorm> norm;
    if (normalizes) norm = layer_norm(input, operands_.depth_of(input));
    Multiplied layer = multiply(input, norm ? norm->mean(p) : Expr());
    if (norm) layer.sum *= norm->scale(p);
    layer.operation.norm = norm;
    output_(c, p) = activation(layer.sum + layer.bias);
    return layer.operation;
  }

  // A linear layer whose result is combined with a second map.
  Operation linear_with(Expr (*combine)(const Expr& result, const Expr& second),
                        bool biased = true) {
    const ImageParam input = operands_.map("input", 2);
    const ImageParam second = operands_.map("second", 2);
    const Multiplied layer = multiply(input);
    output_(c, p) = combine(biased ? layer.sum + layer.bias : layer.sum, second(c, p));
    return layer.operation;
  }

  // The first two layers of an InvRes block.
  Operation expand() {
    Multiplied layer = multiply(operands_.map("input", 2));
    Func& biased = layer.operation.biased = Func("biased");
    Func hidden("hidden");
    biased(c, p) = layer.sum + layer.bias;
    hidden(c, p) = fitting_gelu()(biased(c, p));
    return filter(as_grid(hidden, shape_.side), layer.operation);
  }

  Operation depthwise() { return filter(operands_.map("input", 3)); }

  Operation attend() {
    const ImageParam qkv = operands_.map("input", 2);
    const Affine value_filter = operands_.affine(9);
    const ImageParam position_bias = operands_.position_bias();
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

  Operation pool(int ratio) { return {.output = average_pool(operands_.map("input", 3), ratio)}; }

  Operation upsample() {
    const int ratio = shape_.side / kTokenSide;
    const ImageParam tokens = operands_.map("input", 3);
    return {.output = transposed_convolution(tokens, operands_.affine(ratio * ratio), ratio)};
  }

  // The head's mean and layer norm.
  Operation embed() {
    const ImageParam input = operands_.map("input", 3);
    const Affine layer = operands_.affine(1);
    Func pooled("mean_token");
    pooled(c, p) = average_pool(input, kTokenSide)(c, 0, 0);
    const LayerNorm norm = layer_norm(pooled, operands_.depth_of(input));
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
    const Expr depth = operands_.depth_of(input);
    Operation made{.output = output_};
    if (codes_) {
      const auto [weights, bias] =
          operands_.quantized(depth, convolves && codes_->pairs == 0 ? 3 : 1);
      Func centred("centred");
      if (!convolves) centred(c, p) = input(c, p) - (mean.defined() ? mean : weights.level(c));
      made.quantized = convolves
                           ? quantized_convolution(input, weights, depth, shape_.side, *codes_)
                           : quantized_dense(centred, weights, depth, *codes_);
      return {made, made.quantized->result(c, p), bias(c)};
    }
    const Affine layer = operands_.affine(convolves ? 9 * depth : depth);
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

  // A band may end in the middle of a square, whose other row is then computed from any input.
  Operation convolve_squares(const ImageParam& input, Activation activation) {
    const Expr depth = operands_.depth_of(input);
    const Affine layer = operands_.affine(9 * depth);
    Func band("band");
    band(c, x, y) = input(c, x, clamp(y, input.dim(2).min(), input.dim(2).max()));
    const WinogradConvolution made = winograd_convolution(band, layer.weight, depth, shape_.side);
    output_(c, x, y) = activation(made.result + layer.bias(c));
    return {.output = output_, .winograd = made};
  }

  // Ends `made` with a depthwise layer.
  Operation filter(const Func& grid, Operation made = {}) {
    const Affine layer = operands_.affine(9);
    made.depthwise = depthwise_gelu(grid, layer, shape_.side, fitting_gelu());
    made.output = made.depthwise->activated;
    made.small_weights.insert(made.small_weights.begin(), {layer.weight, layer.bias});
    return made;
  }

  LayerShape shape_;
  std::optional<CodeFormat> codes_;
  bool winograd_;
  int runs_;
  Operands& operands_;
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

Operation define_operation(const Request& request, Operands& operands) {
  Definition define(request, operands);
  const std::map<std::string, std::function<Operation()>> operations{
      {"convolve", [&] { return define.convolve(identity); }},
      {"convolve_relu", [&] { return define.convolve(relu); }},
      {"dense", [&] { return define.linear(identity); }},
      {"dense_gelu", [&] { return define.linear(define.fitting_gelu()); }},
      {"dense_add", [&] { return define.linear_with(add); }},
      // Further terms of a dense_add, whose output is also this one's second map.
      {"dense_accumulate", [&] { return define.linear_with(add, false); }},
      {"dense_gate", [&] { return define.linear_with(gate); }},
      {"norm_dense", [&] { return define.linear(identity, true); }},
      {"norm_dense_gelu", [&] { return define.linear(define.fitting_gelu(), true); }},
      {"expand", [&] { return define.expand(); }},
      {"depthwise_gelu", [&] { return define.depthwise(); }},
      {"attend", [&] { return define.attend(); }},
      {"pool2", [&] { return define.pool(2); }},
      {"pool4", [&] { return define.pool(4); }},
      {"upsample", [&] { return define.upsample(); }},
      {"embed", [&] { return define.embed(); }},
  };
  const auto found = operations.find(request.operation);
  if (found == operations.end()) throw std::runtime_error("no operation " + request.operation);
  return found->second();
}

}  // namespace sbcformer::generators
