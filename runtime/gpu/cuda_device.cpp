#include <algorithm>
#include <functional>
#include <map>
#include <mutex>

#include "runtime/gpu/cuda_driver.h"
#include "runtime/gpu/device.h"
#include "schedules/passes/ptx.h"

namespace sbcformer {
namespace {

using cuda::driver;
using cuda::Handle;

// Leaves the calling thread's own context, if it has one, as it was.
class CurrentContext {
 public:
  // If this fails, so does the next call, with a message.
  explicit CurrentContext(Handle context)
      : pushed_(driver().push_context.unchecked(context) == 0) {}
  CurrentContext(const CurrentContext&) = delete;
  CurrentContext& operator=(const CurrentContext&) = delete;
  ~CurrentContext() {
    if (Handle popped = nullptr; pushed_) driver().pop_context.unchecked(&popped);
  }

 private:
  bool pushed_;
};

using Owned = std::unique_ptr<void, std::function<void(void*)>>;

template <typename Create, typename... Arguments>
Owned create(Handle context, const cuda::Function<void*>& destroy, const Create& make,
             Arguments... arguments) {
  void* made = nullptr;
  make(&made, arguments...);
  return {made, [context, &destroy](void* owned) {
            const CurrentContext current(context);
            destroy.unchecked(owned);
          }};
}

Owned create_stream(Handle context) {
  return create(context, driver().destroy_stream, driver().create_stream, cuda::kStreamNonBlocking);
}

Owned allocate_pinned(Handle context, std::size_t bytes) {
  return bytes == 0 ? Owned()
                    : create(context, driver().free_pinned, driver().allocate_pinned, bytes);
}

class CudaReplay final : public Replay {
 public:
  CudaReplay(Handle context, DeviceRange input,
             const std::function<void(Handle stream)>& launch_all, DeviceRange output)
      : context_(context),
        input_(input),
        output_(output),
        stream_(create_stream(context)),
        pinned_output_(allocate_pinned(context, output.bytes)) {
    driver().begin_capture(stream_.get(), cuda::kCaptureThreadLocal);
    std::exception_ptr failure;
    try {
      launch_all(stream_.get());
      if (output.bytes > 0)
        driver().download(pinned_output_.get(), output.address, output.bytes, stream_.get());
    } catch (const std::exception&) {
      failure = std::current_exception();  // The capture has to end first.
    }
    const Owned graph = create(context, driver().destroy_graph, [&](Handle* made) {
      const int status = driver().end_capture.unchecked(stream_.get(), made);
      if (status != 0 && !failure) cuda::throw_error(driver().end_capture.name, status);
    });
    if (failure) std::rethrow_exception(failure);
    instance_ = create(context, driver().destroy_instance, driver().instantiate, graph.get(), 0);
  }

  std::span<const float> run(std::span<const float> input) override {
    const CurrentContext current(context_);
    // The driver stages pageable memory faster than a copy to a pinned buffer of our own.
    if (input_.bytes > 0)
      driver().upload(input_.address, input.data(), input_.bytes, stream_.get());
    driver().launch_graph(instance_.get(), stream_.get());
    driver().synchronize(stream_.get());
    return {static_cast<const float*>(pinned_output_.get()), output_.bytes / sizeof(float)};
  }

 private:
  Handle context_;
  DeviceRange input_;
  DeviceRange output_;
  Owned stream_;
  Owned pinned_output_;
  Owned instance_;
};

class CudaDevice final : public Device {
 public:
  CudaDevice() {
    driver().init(0);
    driver().get_device(&device_, 0);
    int major = 0;
    int minor = 0;
    int version = 0;
    driver().device_attribute(&major, cuda::kCapabilityMajor, device_);
    driver().device_attribute(&minor, cuda::kCapabilityMinor, device_);
    driver().version(&version);
    if (std::pair(major, minor) < std::pair(7, 5)) {
      throw Error("the {} has compute capability {}.{}, and 7.5 is needed", name(), major, minor);
    }
    // Graphs keep such dependencies from CUDA 12.3 on.
    dependent_launch_ = major >= 9 && version >= 12030;
    driver().retain_context(&context_, device_);
  }

  [[nodiscard]] std::string name() const override {
    std::array<char, 256> text{};
    driver().device_name(text.data(), text.size(), device_);
    return text.data();
  }

  std::shared_ptr<const DeviceRange> allocate(std::size_t bytes) override {
    const CurrentContext current(context_);
    const auto range = std::make_shared<DeviceRange>(DeviceRange{.bytes = bytes});
    driver().allocate(&range->address, bytes);
    return {range.get(), [range, context = context_](const DeviceRange* /*same*/) {
              const CurrentContext freeing(context);
              driver().free.unchecked(range->address);
            }};
  }

  void upload(Address to, std::span<const float> values) override {
    const CurrentContext current(context_);
    const Owned stream = create_stream(context_);
    driver().upload(to, values.data(), values.size_bytes(), stream.get());
    driver().synchronize(stream.get());
  }

  std::unique_ptr<Replay> record(DeviceRange input, std::span<const Launch> launches,
                                 DeviceRange output) override {
    const CurrentContext current(context_);
    std::vector<Handle> functions;
    for (const Launch& launch : launches) functions.push_back(function_of(launch));
    const auto launch_all = [&](Handle stream) {
      for (std::size_t index = 0; index < launches.size(); ++index) {
        enqueue(launches[index], functions[index], stream, overlaps(launches[index]) && index > 0);
      }
    };
    return std::make_unique<CudaReplay>(context_, input, launch_all, output);
  }

 private:
  [[nodiscard]] bool overlaps(const Launch& launch) const {
    return dependent_launch_ && waits_for_inputs(launch.source);
  }

  Handle function_of(const Launch& launch) {
    const std::lock_guard lock(mutex_);
    Handle& function = functions_[launch.source];
    if (function == nullptr) {
      Handle module = nullptr;
      driver().load_module(
          &module, complete_ptx(launch.source, launch.threads[0], overlaps(launch)).c_str());
      driver().get_function(&function, module, launch.entry);
    }
    return function;
  }

  static void enqueue(Launch launch, Handle function, Handle stream, bool overlaps_previous) {
    const cuda::LaunchAttribute overlap{cuda::kProgrammaticStreamSerialization, {1}};
    const cuda::LaunchConfig config{launch.blocks, launch.threads, launch.shared_bytes,
                                    stream,        &overlap,       overlaps_previous ? 1U : 0U};
    std::vector<void*> values;
    values.reserve(launch.arguments.size());
    for (Launch::Argument& argument : launch.arguments) values.push_back(&argument.value);
    constexpr std::size_t kCacheLine = 128;
    const std::size_t sharers = std::size_t{launch.blocks[0]} * launch.blocks[1];
    auto share = static_cast<unsigned>(launch.prefetch.bytes / sharers / kCacheLine * kCacheLine);
    values.insert(values.end(), {&launch.prefetch.address, &share});
    driver().launch(&config, function, values.data(), nullptr);
  }

  int device_ = 0;
  Handle context_ = nullptr;
  bool dependent_launch_ = false;
  std::mutex mutex_;
  std::map<const char*, Handle> functions_;  // By their source's address.
};

}  // namespace

Device& cuda_device() {
  static CudaDevice device;
  return device;
}

}  // namespace sbcformer
