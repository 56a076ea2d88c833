// The part of the CUDA driver API that we call, declared here so that building needs no toolkit.
// Names, values and layouts are those of cuda.h; a test compares them where it is installed.
#pragma once

#include <array>
#include <cstdint>

#include "runtime/base/shared_library.h"

namespace sbcformer::cuda {

using Handle = void*;  // A context, module, function, stream or graph.
using DevicePointer = std::uint64_t;

inline constexpr int kOutOfMemory = 2;
inline constexpr int kCapabilityMajor = 75;
inline constexpr int kCapabilityMinor = 76;
inline constexpr unsigned kStreamNonBlocking = 1;
inline constexpr int kCaptureThreadLocal = 1;
inline constexpr int kProgrammaticStreamSerialization = 6;

struct LaunchAttribute {
  int id;
  alignas(8) std::array<int, 16> value;
};

struct LaunchConfig {
  std::array<unsigned, 3> blocks;
  std::array<unsigned, 3> threads;
  unsigned shared_bytes;
  Handle stream;
  const LaunchAttribute* attributes;
  unsigned attribute_count;
};

const SharedLibrary& library();
[[noreturn]] void throw_error(const char* function, int status);

// Calling it throws Error on failure; `unchecked` is for cleaning up.
template <typename... Arguments>
struct Function {
  const char* name;
  int (*unchecked)(Arguments...) = library().find<int(Arguments...)>(name);

  void operator()(Arguments... arguments) const {
    if (const int status = unchecked(arguments...); status != 0) throw_error(name, status);
  }
};

struct Driver {
  Function<unsigned> init{"cuInit"};
  Function<int*> version{"cuDriverGetVersion"};
  Function<int*, int> get_device{"cuDeviceGet"};
  Function<char*, int, int> device_name{"cuDeviceGetName"};
  Function<int*, int, int> device_attribute{"cuDeviceGetAttribute"};
  Function<Handle*, int> retain_context{"cuDevicePrimaryCtxRetain"};
  Function<Handle> push_context{"cuCtxPushCurrent_v2"};
  Function<Handle*> pop_context{"cuCtxPopCurrent_v2"};

  Function<DevicePointer*, std::size_t> allocate{"cuMemAlloc_v2"};
  Function<DevicePointer> free{"cuMemFree_v2"};
  Function<void**, std::size_t> allocate_pinned{"cuMemAllocHost_v2"};
  Function<void*> free_pinned{"cuMemFreeHost"};
  Function<DevicePointer, const void*, std::size_t, Handle> upload{"cuMemcpyHtoDAsync_v2"};
  Function<void*, DevicePointer, std::size_t, Handle> download{"cuMemcpyDtoHAsync_v2"};

  Function<Handle*, const void*> load_module{"cuModuleLoadData"};
  Function<Handle*, Handle, const char*> get_function{"cuModuleGetFunction"};
  Function<const LaunchConfig*, Handle, void**, void**> launch{"cuLaunchKernelEx"};

  Function<Handle*, unsigned> create_stream{"cuStreamCreate"};
  Function<Handle> destroy_stream{"cuStreamDestroy_v2"};
  Function<Handle> synchronize{"cuStreamSynchronize"};
  Function<Handle, int> begin_capture{"cuStreamBeginCapture_v2"};
  Function<Handle, Handle*> end_capture{"cuStreamEndCapture"};
  Function<Handle> destroy_graph{"cuGraphDestroy"};
  Function<Handle*, Handle, std::uint64_t> instantiate{"cuGraphInstantiateWithFlags"};
  Function<Handle, Handle> launch_graph{"cuGraphLaunch"};
  Function<Handle> destroy_instance{"cuGraphExecDestroy"};
};

// Throws Error if there is none.
const Driver& driver();

}  // namespace sbcformer::cuda
