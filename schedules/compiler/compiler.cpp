#include "schedules/compiler/compiler.h"

#include <fmt/core.h>
#include <sys/wait.h>
#include <unistd.h>

#include <fstream>
#include <map>

#include "schedules/cuda/cuda_loops.h"
#include "schedules/neon/neon_loops.h"
#include "schedules/passes/llvm_flags.h"
#include "schedules/passes/ptx.h"

namespace sbcformer::schedules {
namespace {

namespace fs = std::filesystem;

Halide::Pipeline schedule(const Parameters& parameters, Ports& ports,
                          const Halide::Target& target) {
  if (parameters.loops == Loops::kCuda) return schedule_for_gpu(parameters, ports);
  if (parameters.adams2019) return autoschedule(parameters, ports, target);
  if (parameters.loops == Loops::kNeon) return schedule_for_cpu(parameters, ports, NeonLoops());
  return schedule_for_cpu(parameters, ports, CoreLoops());
}

// Throws now what the runtime would on a device.
void try_completing_ptx(const std::string& object, bool dependent_launch) {
  const std::size_t start = object.find(".version ");
  if (start == std::string::npos) throw std::runtime_error("its object holds no PTX");
  complete_ptx(&object[start], 1, dependent_launch);
}

void compile(const Compilation& job, Halide::Target target) {
  if (target.has_feature(Halide::Target::AVXVNNI) && !target.has_feature(Halide::Target::AVX512))
    target = with_vnni_in_256_bits(target, job.function);
  const bool makes_ptx = target.has_feature(Halide::Target::CUDA);
  Parameters parameters = job.parameters;
  parameters.dependent_launch &= makes_ptx;
  Ports ports(parameters);
  Halide::Pipeline pipeline = schedule(parameters, ports, target);
  Halide::Module module = pipeline.compile_to_module(ports.arguments(), job.function, target);
  if (target.bits == 32 && parameters.llvm_flags) keep_multiply_adds_whole(module);
  if (target.arch == Halide::Target::X86 && multiplies(parameters.operation) &&
      parameters.llvm_flags)
    keep_addresses_scalar();
  if (parameters.source_order) keep_source_order();
  module.compile({{Halide::OutputFileType::object, job.stem + ".part"},
                  {Halide::OutputFileType::c_header, job.stem + ".h"}});
  if (makes_ptx) try_completing_ptx(contents_of(job.stem + ".part"), parameters.dependent_launch);
  fs::rename(job.stem + ".part", job.stem + ".o");
}

[[noreturn]] void compile_and_exit(const Compilation& job, const Halide::Target& target) {
  try {
    compile(job, target);
  } catch (const Halide::Error& error) {
    std::ofstream(job.stem + ".error") << error.what();
  } catch (const std::exception& error) {
    std::ofstream(job.stem + ".error") << error.what();
  }
  _exit(0);
}

// Removes a stale result.
bool is_done(const Compilation& job) {
  for (const char* suffix : {".o", ".error"}) {
    const std::string file = job.stem + suffix;
    if (fs::exists(file) && fs::last_write_time(file) > fs::last_write_time("/proc/self/exe"))
      return true;
    fs::remove(file);
  }
  return false;
}

}  // namespace

std::string contents_of(const std::string& file) {
  std::ifstream stream(file);
  return {std::istreambuf_iterator<char>(stream), {}};
}

void compile_all(std::span<const Compilation> compilations, const Halide::Target& target,
                 int jobs) {
  const bool shows_progress = jobs > 1 && isatty(STDERR_FILENO) != 0;
  int running = 0;
  for (const Compilation& job : compilations) {
    if (is_done(job)) continue;
    if (running == jobs && wait(nullptr) > 0) --running;
    if (shows_progress) {
      fmt::print(stderr, "\rcompiling {}/{}\x1b[K\r", &job - compilations.data() + 1,
                 compilations.size());
    }
    const pid_t child = fork();
    if (child < 0) throw std::system_error(errno, std::generic_category(), "fork");
    if (child == 0) compile_and_exit(job, target);
    ++running;
  }
  while (running > 0 && wait(nullptr) > 0) --running;
}

}  // namespace sbcformer::schedules
