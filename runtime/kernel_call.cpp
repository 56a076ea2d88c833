#include "runtime/kernel_call.h"

#include <algorithm>
#include <utility>

#include "runtime/error.h"
#include "runtime/model/variant.h"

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
  const int group = layer.kernel->group;
  call.add(
      weights + (layer.first_weight + std::size_t{1} * layer.float_rows() * panel) * sizeof(float),
      {{0, group, 1},
       {0, panel, group},
       {0, layer.foldings.front().terms() / group, group * panel},
       {0, layer.panels(), static_cast<int>(layer.panel_floats() * sizeof(float))}});
  call.add(weights + layer.end_of_panels() * sizeof(float),
           {{0, layer.shape.depth, 1}, {0, 2, layer.shape.depth}});
}

}  // namespace

void KernelContext::fail(std::string_view message) noexcept {
  if (error[0] == '\0') error[message.copy(error.data(), error.size() - 1)] = '\0';
}

void KernelContext::throw_if_failed() {
  if (error[0] == '\0') return;
  const std::string message = error.data();
  error[0] = '\0';
  throw Error("{}", message);
}

void KernelCall::add(Address address, std::initializer_list<halide_dimension_t> dimensions) {
  std::ranges::copy(dimensions, dimensions_.at(count_).begin());
  buffers_[count_] = {.host = pointer_to<std::uint8_t>(address),
                      .type = next_argument().type,
                      .dimensions = static_cast<int>(dimensions.size()),
                      .dim = dimensions_[count_].data()};
  ++count_;
}

const halide_filter_argument_t& KernelCall::next_argument() const {
  return kernel_->metadata()->arguments[1 + count_];
}

void KernelCall::move_argument(int index, Address address) {
  buffers_[index].host = pointer_to<std::uint8_t>(address);
}

void KernelCall::move_to_device(const halide_device_interface_t* device) {
  for (halide_buffer_t& buffer : buffers_) {
    buffer.device = reinterpret_cast<std::uintptr_t>(std::exchange(buffer.host, nullptr));
    buffer.device_interface = device;
  }
}

void KernelCall::run(KernelContext& context) noexcept {
  void* user_context = &context;
  std::array<void*, 1 + kMaxBuffers> arguments{&user_context};
  for (int index = 0; index < count_; ++index) arguments[1 + index] = &buffers_[index];
  context.scratch_used = 0;
  if (kernel_->run(arguments.data()) != 0) context.fail("a kernel failed");
}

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
  if (layer.is_int8()) add_codes(call, layer, operands.weights);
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

// These replace the weak defaults in Halide's runtime, which call malloc and abort.
extern "C" {

void halide_error(void* user_context, const char* message) {
  static_cast<sbcformer::KernelContext*>(user_context)->fail(message);
}

// The size keeps the name that Halide's header gives it.
void* halide_malloc(void* user_context, size_t x) {
  constexpr std::size_t kAlignment = 64;
  auto& context = *static_cast<sbcformer::KernelContext*>(user_context);
  // Halide may read a little past the end of an allocation.
  const std::size_t taken = sbcformer::round_up(x, kAlignment) + kAlignment;
  if (taken > context.scratch.size() - context.scratch_used) return nullptr;
  return &context.scratch[std::exchange(context.scratch_used, context.scratch_used + taken)];
}

void halide_free(void* /*user_context*/, void* /*memory*/) {}
}
