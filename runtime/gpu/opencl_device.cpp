// OpenCL is here to test the GPU schedule where there is no GPU. It is not tuned.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <map>
#include <mutex>

#include "runtime/base/shared_library.h"
#include "runtime/gpu/device.h"

namespace sbcformer {
namespace {

const SharedLibrary& library() {
  static const SharedLibrary kLibrary("libOpenCL.so.1", "OpenCL loader");
  return kLibrary;
}

void check(cl_int status, const char* function) {
  if (status != CL_SUCCESS) throw Error("OpenCL gave error {} in {}", status, function);
}

template <typename Function, typename... Arguments>
auto create(const char* name, Arguments... arguments) {
  cl_int status = CL_SUCCESS;
  auto* made = library().find<Function>(name)(arguments..., &status);
  check(status, name);
  return made;
}

#define CL_FIND(function) library().find<decltype(function)>(#function)
#define CL_CALL(function, ...) check(CL_FIND(function)(__VA_ARGS__), #function)
#define CL_CREATE(function, ...) create<decltype(function)>(#function, __VA_ARGS__)

template <typename Handle>
using Shared = std::shared_ptr<std::remove_pointer_t<Handle>>;

struct BoundKernel {
  Shared<cl_kernel> kernel;
  std::vector<Shared<cl_mem>> buffers;
  std::array<std::size_t, 3> global{};
  std::array<std::size_t, 3> local{};
};

struct OpenClReplay final : Replay {
  Shared<cl_command_queue> queue;
  Shared<cl_mem> input;
  std::vector<BoundKernel> kernels;
  Shared<cl_mem> output;
  std::vector<float> result;

  std::span<const float> run(std::span<const float> values) override {
    if (input) {
      CL_CALL(clEnqueueWriteBuffer, queue.get(), input.get(), CL_TRUE, 0, values.size_bytes(),
              values.data(), 0, nullptr, nullptr);
    }
    for (const BoundKernel& each : kernels) {
      CL_CALL(clEnqueueNDRangeKernel, queue.get(), each.kernel.get(), 3, nullptr,
              each.global.data(), each.local.data(), 0, nullptr, nullptr);
    }
    if (output) {
      CL_CALL(clEnqueueReadBuffer, queue.get(), output.get(), CL_TRUE, 0,
              result.size() * sizeof(float), result.data(), 0, nullptr, nullptr);
    }
    CL_CALL(clFinish, queue.get());
    return result;
  }
};

class OpenClDevice final : public Device {
 public:
  OpenClDevice() {
    cl_platform_id platform = nullptr;
    if (CL_FIND(clGetPlatformIDs)(1, &platform, nullptr) != CL_SUCCESS)
      throw Error("there is no OpenCL platform");
    CL_CALL(clGetDeviceIDs, platform, CL_DEVICE_TYPE_ALL, 1, &device_, nullptr);
    context_ = CL_CREATE(clCreateContext, nullptr, 1, &device_, nullptr, nullptr);
  }

  [[nodiscard]] std::string name() const override {
    std::array<char, 1024> text{};
    CL_CALL(clGetDeviceInfo, device_, CL_DEVICE_NAME, text.size(), text.data(), nullptr);
    return text.data();
  }

  // OpenCL has no device pointers, so buffers get ranges of a made-up address space.
  std::shared_ptr<const DeviceRange> allocate(std::size_t bytes) override {
    const std::lock_guard lock(mutex_);
    const auto range = std::make_shared<DeviceRange>(DeviceRange{next_address_, bytes});
    buffers_[range->address] = {
        CL_CREATE(clCreateBuffer, context_, CL_MEM_READ_WRITE, bytes, nullptr),
        CL_FIND(clReleaseMemObject)};
    next_address_ += bytes;
    return {range.get(), [this, range](const DeviceRange* /*same*/) {
              const std::lock_guard freeing(mutex_);
              buffers_.erase(range->address);
            }};
  }

  void upload(Address to, std::span<const float> values) override {
    record({to, values.size_bytes()}, {}, {})->run(values);
  }

  std::unique_ptr<Replay> record(DeviceRange input, std::span<const Launch> launches,
                                 DeviceRange output) override {
    const std::lock_guard lock(mutex_);
    auto replay = std::make_unique<OpenClReplay>();
    replay->queue = {CL_CREATE(clCreateCommandQueue, context_, device_, 0),
                     CL_FIND(clReleaseCommandQueue)};
    replay->input = buffer_at(input);
    for (const Launch& launch : launches) replay->kernels.push_back(bind(launch));
    replay->output = buffer_at(output);
    replay->result.resize(output.bytes / sizeof(float));
    return replay;
  }

 private:
  [[nodiscard]] Shared<cl_mem> buffer_at(DeviceRange range) const {
    if (range.bytes == 0) return nullptr;
    const auto& [start, whole] = *std::prev(buffers_.upper_bound(range.address));
    const cl_buffer_region region{range.address - start, range.bytes};
    return {CL_CREATE(clCreateSubBuffer, whole.get(), 0, CL_BUFFER_CREATE_TYPE_REGION, &region),
            CL_FIND(clReleaseMemObject)};
  }

  cl_program program_of(const char* source) {
    if (!programs_.contains(source)) {
      cl_program program = CL_CREATE(clCreateProgramWithSource, context_, 1, &source, nullptr);
      // Halide's code expects the limits on constant buffers. With these it uses none.
      CL_CALL(clBuildProgram, program, 1, &device_,
              "-w -D MAX_CONSTANT_BUFFER_SIZE=0 -D MAX_CONSTANT_ARGS=0", nullptr, nullptr);
      programs_[source] = program;
    }
    return programs_[source];
  }

  BoundKernel bind(const Launch& launch) {
    BoundKernel bound{{CL_CREATE(clCreateKernel, program_of(launch.source), launch.entry),
                       CL_FIND(clReleaseKernel)}};
    cl_uint index = 0;
    for (const Launch::Argument& argument : launch.arguments) {
      if (argument.is_buffer) {
        cl_mem buffer =
            bound.buffers.emplace_back(buffer_at({argument.value, argument.bytes})).get();
        CL_CALL(clSetKernelArg, bound.kernel.get(), index++, sizeof(cl_mem), &buffer);
      } else {
        CL_CALL(clSetKernelArg, bound.kernel.get(), index++, argument.bytes, &argument.value);
      }
    }
    // Shared memory is always the last argument, and may not be empty.
    CL_CALL(clSetKernelArg, bound.kernel.get(), index, std::max(launch.shared_bytes, 1U), nullptr);
    for (std::size_t d = 0; d < bound.local.size(); ++d) {
      bound.local[d] = launch.threads[d];
      bound.global[d] = bound.local[d] * launch.blocks[d];
    }
    return bound;
  }

  cl_device_id device_ = nullptr;
  cl_context context_ = nullptr;
  std::mutex mutex_;
  Address next_address_ = 1;
  std::map<Address, Shared<cl_mem>> buffers_;
  std::map<const char*, cl_program> programs_;  // By their source's address.
};

}  // namespace

Device& opencl_device() {
  static OpenClDevice device;
  return device;
}

}  // namespace sbcformer
