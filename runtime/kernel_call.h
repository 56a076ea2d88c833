// A kernel with its arguments described, ready to be called again and again.
#pragma once

#include <HalideRuntime.h>

#include <array>
#include <initializer_list>
#include <string>

#include "runtime/arena.h"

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

 private:
  static constexpr int kMaxBuffers = 7;
  static constexpr int kMaxDimensions = 4;

  const Kernel* kernel_;
  int count_ = 0;
  std::array<halide_buffer_t, kMaxBuffers> buffers_{};
  std::array<std::array<halide_dimension_t, kMaxDimensions>, kMaxBuffers> dimensions_{};
};

// Part of a layer's output: whole panels of channels, and pixels in raster order.
struct Region {
  Interval channels;
  Interval pixels;
};

Region whole_region(const Layer& layer);

struct LayerOperands {
  std::vector<Placement> inputs;
  Placement output;
  Address weights = 0;   // The whole program's.
  Address upcoming = 0;  // The weights that the calling thread will need next.
  // If any, the only terms of a dense layer's sums to add. The first input holds just those.
  Interval terms;
};

// Adds to `call` the arguments that compute `region` of the layer.
void bind_layer(KernelCall& call, const Program& program, const Layer& layer,
                const LayerOperands& operands, const Region& region);

// Whether a region of the layer must be whole rows.
bool writes_rows(const Layer& layer);

}  // namespace sbcformer
