// A kernel with its arguments described, ready to be called again and again.
#pragma once

#include <HalideRuntime.h>

#include <array>
#include <initializer_list>
#include <string>

#include "runtime/base/pages.h"
#include "runtime/kernels/kernel_table.h"

namespace sbcformer {

// Halide's hooks are process-wide. Each finds the state that it needs in the kernel's user context.
struct KernelContext {
  // A call takes its temporaries from here, and they last until it returns.
  std::span<std::byte> scratch;
  std::size_t scratch_used = 0;
  std::array<char, 256> error{};  // The first failure's message.

  void fail(std::string_view message) noexcept;
  // Throws Error, and is then ready for another run.
  void throw_if_failed();
};

class KernelCall {
 public:
  explicit KernelCall(const Kernel& kernel) : kernel_(&kernel) {}
  // The descriptions point into the object.
  KernelCall(const KernelCall&) = delete;
  KernelCall& operator=(const KernelCall&) = delete;
  ~KernelCall() = default;

  // Appends the next argument, whose type the kernel itself declares. Dimensions are
  // {min, extent, stride}, innermost first.
  void add(Address address, std::initializer_list<halide_dimension_t> dimensions);
  void add(const void* data, std::initializer_list<halide_dimension_t> dimensions) {
    add(reinterpret_cast<std::uintptr_t>(data), dimensions);
  }
  // What the kernel declares of its next argument.
  [[nodiscard]] const halide_filter_argument_t& next_argument() const;

  void move_argument(int index, Address address);
  // Makes the addresses a device's.
  void move_to_device(const halide_device_interface_t* device);

  // A failure is recorded in `context`.
  void run(KernelContext& context) noexcept;
  // For a call outside a plan. Throws Error.
  void run_alone(std::size_t scratch_bytes = 0);

 private:
  static constexpr int kMaxBuffers = 7;
  static constexpr int kMaxDimensions = 4;

  const Kernel* kernel_;
  int count_ = 0;
  std::array<halide_buffer_t, kMaxBuffers> buffers_{};
  std::array<std::array<halide_dimension_t, kMaxDimensions>, kMaxBuffers> dimensions_{};
};

}  // namespace sbcformer
