#include "runtime/image/resample.h"

#include "runtime/kernels/instruction_sets.h"
#include "runtime/kernels/kernel_call.h"

namespace sbcformer {
namespace {

void add_pixels(KernelCall& call, const PixelRows& rows) {
  constexpr int kPixelBytes = 4;
  call.add(rows.data, {{0, kPixelBytes, 1},
                       {0, rows.width, kPixelBytes},
                       {0, rows.height, static_cast<int>(rows.stride)}});
}

void resample(std::string_view operation, const PixelRows& source, const Filter& filter,
              const PixelRows& result) {
  const int outputs = static_cast<int>(filter.first.size());
  KernelCall call(*find_kernel(best_cpu_kernels(), operation));
  add_pixels(call, source);
  call.add(filter.first.data(), {{0, outputs, 1}});
  call.add(filter.weights.data(), {{0, filter.taps, 1}, {0, outputs, filter.taps}});
  add_pixels(call, result);
  call.run_alone();
}

}  // namespace

void resample_across(const PixelRows& source, const Filter& filter, const PixelRows& result) {
  resample("resize_across", source, filter, result);
}

void resample_down(const PixelRows& source, const Filter& filter, const PixelRows& result) {
  resample("resize_down", source, filter, result);
}

}  // namespace sbcformer
