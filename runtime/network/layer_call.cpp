#include "runtime/network/layer_call.h"

#include "runtime/base/variant.h"

namespace sbcformer {
namespace {

constexpr int kGridDimensions = 3;

void add_map(KernelCall& call, const Placement& placement, int side, const Region& region) {
  const std::size_t floats =
      static_cast<std::size_t>(region.pixels.first - placement.pixels.first) * placement.stride +
      region.channels.first;
  const Address address = placement.address + floats * sizeof(float);
  const halide_dimension_t channels{region.channels.first, region.channels.count, 1};
  if (call.next_argument().dimensions == kGridDimensions) {
    call.add(address,
             {channels,
              {0, side, placement.stride},
              {region.pixels.first / side, region.pixels.count / side, side * placement.stride}});
  } else {
    call.add(address, {channels, {region.pixels.first, region.pixels.count, placement.stride}});
  }
}

void add_codes(KernelCall& call, const Layer& layer, Address weights) {
  const int panel = layer.kernel->panel;
  const int group = layer.kernel->form.group;
  call.add(
      weights + (layer.first_weight + std::size_t{1} * layer.float_rows() * panel) * sizeof(float),
      {{0, group, 1},
       {0, panel, group},
       {0, layer.foldings.front().terms() / group, group * panel},
       {0, layer.panels(), static_cast<int>(layer.panel_floats()) * layer.codes_per_float()}});
  call.add(weights + layer.end_of_panels() * sizeof(float),
           {{0, layer.shape.depth, 1}, {0, 2, layer.shape.depth}});
}

}  // namespace

Region whole_region(const Layer& layer) {
  return {{0, layer.panels() * layer.kernel->panel}, {0, layer.shape.side * layer.shape.side}};
}

void bind_layer(KernelCall& call, const Program& program, const Layer& layer,
                const LayerOperands& operands, const Region& region) {
  for (std::size_t index = 0; index < layer.inputs.size(); ++index) {
    const Map& map = program.maps[layer.inputs[index]];
    const Placement& placement = operands.inputs[index];
    const int channels =
        index == 0 && operands.terms.count > 0 ? operands.terms.count : map.channels;
    add_map(call, placement, map.side, {{0, channels}, placement.pixels});
  }
  if (!layer.foldings.empty()) {
    const int panel = layer.kernel->panel;
    call.add(operands.weights + (layer.first_weight + operands.terms.first * panel) * sizeof(float),
             {{0, panel, 1},
              {0, operands.terms.count > 0 ? 1 + operands.terms.count : layer.float_rows(), panel},
              {0, layer.panels(), static_cast<int>(layer.panel_floats())}});
  }
  if (layer.has_codes()) add_codes(call, layer, operands.weights);
  if (layer.heads() > 0) {
    call.add(operands.weights + layer.end_of_panels() * sizeof(float),
             {{0, kPaddedTokens, 1},
              {0, kTokens, kPaddedTokens},
              {0, layer.heads(), kTokens * kPaddedTokens}});
  }
  if (std::string_view(call.next_argument().name).starts_with("upcoming"))
    call.add(operands.upcoming, {});
  add_map(call, operands.output, layer.shape.side, region);
}

bool writes_rows(const Layer& layer) {
  const halide_filter_metadata_t& metadata = *layer.kernel->metadata();
  return metadata.arguments[metadata.num_arguments - 1].dimensions == kGridDimensions;
}

}  // namespace sbcformer
