#include "runtime/kernels/kernel_call.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "runtime/base/error.h"
#include "runtime/base/rounding.h"

namespace sbcformer {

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

void KernelCall::run_alone(std::size_t scratch_bytes) {
  struct alignas(64) Line {
    std::array<std::byte, 64> bytes;
  };
  const std::size_t lines = scratch_bytes / sizeof(Line);
  const auto scratch = lines > 0 ? std::make_unique_for_overwrite<Line[]>(lines) : nullptr;
  KernelContext context{.scratch = std::as_writable_bytes(std::span(scratch.get(), lines))};
  run(context);
  context.throw_if_failed();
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
