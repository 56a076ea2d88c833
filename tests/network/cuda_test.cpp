// What only the CUDA target has. All but the last test run without a GPU.
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <future>

#include "runtime/api/internals.h"
#include "runtime/api/targets.h"
#include "runtime/checkpoint/formula.h"
#include "runtime/gpu/cuda_driver.h"
#include "runtime/gpu/launch_recorder.h"
#include "runtime/network/network.h"
#include "schedules/passes/ptx.h"
#include "tools/isolated_layer.h"

#if __has_include(<cuda.h>)
#include <cuda.h>

namespace sbcformer::cuda {
static_assert(kOutOfMemory == CUDA_ERROR_OUT_OF_MEMORY);
static_assert(kCapabilityMajor == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
static_assert(kCapabilityMinor == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
static_assert(kStreamNonBlocking == CU_STREAM_NON_BLOCKING);
static_assert(kCaptureThreadLocal == CU_STREAM_CAPTURE_MODE_THREAD_LOCAL);
static_assert(kProgrammaticStreamSerialization ==
              CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION);
static_assert(sizeof(LaunchAttribute) == sizeof(CUlaunchAttribute));
static_assert(offsetof(LaunchAttribute, value) == offsetof(CUlaunchAttribute, value));
static_assert(sizeof(LaunchConfig) == sizeof(CUlaunchConfig));
static_assert(offsetof(LaunchConfig, shared_bytes) == offsetof(CUlaunchConfig, sharedMemBytes));
static_assert(offsetof(LaunchConfig, stream) == offsetof(CUlaunchConfig, hStream));
static_assert(offsetof(LaunchConfig, attribute_count) == offsetof(CUlaunchConfig, numAttrs));
}  // namespace sbcformer::cuda
#endif

namespace sbcformer {

extern const KernelTable cuda_kernels;

namespace {

// The launch of each distinct layer, on made-up addresses.
std::map<std::string, Launch> launches_of(const Variant& variant) {
  const Program program = describe_network(variant, kFormulaClasses, cuda_kernels);
  const auto place = [&](MapId id) {
    const Map& map = program.maps[id];
    return id == kInputMap ? place_input(256)
                           : Placement{256, round_up(map.channels, 256), {0, map.pixels()}};
  };
  std::map<std::string, Launch> launches;
  for (const Layer* layer : distinct_layers(program)) {
    LayerOperands operands{.output = place(layer->output), .weights = 256};
    for (const MapId input : layer->inputs) operands.inputs.push_back(place(input));
    KernelCall call(*layer->kernel);
    bind_layer(call, program, *layer, operands, whole_region(*layer));
    launches[layer->name] = record_launch(call);
  }
  return launches;
}

class CudaKernels : public testing::TestWithParam<int> {};

TEST_P(CudaKernels, FitEveryDevice) {
  for (const auto& [name, launch] : launches_of(kVariants.at(GetParam()))) {
    EXPECT_NE(std::string_view(launch.source).find(launch.entry), std::string::npos) << name;
    EXPECT_LE(launch.shared_bytes, 48 * 1024) << name;
    EXPECT_LE(launch.threads[0], 1024) << name;
    EXPECT_EQ(launch.threads[1] * launch.threads[2], 1) << name;
  }
}

TEST_P(CudaKernels, WaitOnceBeforeStoringAndLoadCoherentlyAfter) {
  for (const auto& [name, launch] : launches_of(kVariants.at(GetParam()))) {
    const std::string ptx = complete_ptx(launch.source, launch.threads[0], true);
    const std::size_t wait = ptx.find("griddepcontrol.wait");
    ASSERT_NE(wait, std::string::npos) << name;
    EXPECT_EQ(ptx.find("call.uni"), std::string::npos) << name;
    EXPECT_GT(ptx.find("st.global"), wait) << name;
    EXPECT_EQ(ptx.find("ld.global.nc", wait), std::string::npos) << name;
  }
}

// Scalar loads would give the same answers, so no other test would notice them.
TEST_P(CudaKernels, LoadPaddedMapsFourFloatsAtATime) {
  const std::map<std::string, Launch> launches = launches_of(kVariants.at(GetParam()));
  for (const char* name : {"merging_blocks.0.stem.2.conv", "merging_blocks.1.conv"}) {
    const std::string ptx = complete_ptx(launches.at(name).source, 1, true);
    const std::size_t wait = ptx.find("griddepcontrol.wait");
    EXPECT_NE(ptx.find("ld.global.v", wait), std::string::npos) << name;
    EXPECT_EQ(ptx.find("ld.global.b32", wait), std::string::npos) << name;
  }
}

TEST_P(CudaKernels, AssembleWithoutSpills) {
  if (std::string_view(PTXAS).ends_with("NOTFOUND")) GTEST_SKIP() << "ptxas is not installed";
  const std::string file = testing::TempDir() + fmt::format("sbcformer-{}.ptx", getpid());
  for (const auto& [name, launch] : launches_of(kVariants.at(GetParam()))) {
    for (const int capability : {75, 90}) {
      std::ofstream(file) << complete_ptx(launch.source, launch.threads[0], capability == 90);
      const std::string command = fmt::format(
          "'{}' -arch sm_{} --warn-on-spills --warn-on-local-memory-usage --warning-as-error -o "
          "/dev/null '{}'",
          PTXAS, capability, file);
      // NOLINTNEXTLINE(bugprone-command-processor): the test writes the whole command.
      EXPECT_EQ(std::system(command.c_str()), 0) << name << " for sm_" << capability;
    }
  }
  std::filesystem::remove(file);
}

INSTANTIATE_TEST_SUITE_P(, CudaKernels, testing::Range(0, 4), [](const auto& each) {
  return std::string(kVariants.at(each.param).name);
});

// One thread captures a graph while others load kernels, allocate, run and free.
TEST(CudaDevice, ServesManyThreadsAtOnce) {
  try {
    usable_target("cuda");
  } catch (const Error& error) {
    GTEST_SKIP() << error.what();
  }
  constexpr std::size_t kThreads = 8;
  const std::array models{model_from_formula(kVariants[0], "cuda"),
                          model_from_formula(kVariants[1], "cuda")};
  const auto classify = [&](std::size_t thread) {
    std::vector<float> input = formula_input();
    for (float& value : input) value += static_cast<float>(thread) / kThreads;
    std::vector<float> all_logits;
    for (int life = 0; life < 10; ++life) {
      Context context(models.at(thread % models.size()), 1);
      for (int run = 0; run < 10; ++run) {
        std::ranges::copy(context.run(input), std::back_inserter(all_logits));
      }
    }
    return all_logits;
  };

  std::vector<std::shared_future<std::vector<float>>> together;
  together.reserve(kThreads);
  for (std::size_t thread = 0; thread < kThreads; ++thread) {
    together.push_back(std::async(std::launch::async, classify, thread));
  }
  for (const auto& result : together) result.wait();
  for (std::size_t thread = 0; thread < kThreads; ++thread) {
    EXPECT_TRUE(together[thread].get() == classify(thread)) << "thread " << thread;
  }
}

}  // namespace
}  // namespace sbcformer
