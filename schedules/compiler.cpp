#include "schedules/compiler.h"

#include <fmt/core.h>
#include <sys/wait.h>
#include <unistd.h>

#include <fstream>
#include <map>

#include "schedules/cortex_a72/neon_loops.h"

namespace sbcformer::schedules {
namespace {

namespace fs = std::filesystem;

Halide::Pipeline schedule(const Parameters& parameters, Ports& ports,
                          const Halide::Target& target) {
  if (target.has_gpu_feature()) return schedule_for_gpu(parameters, ports);
  if (parameters.value_or("adams2019", 0) != 0) return autoschedule(parameters, ports, target);
  return schedule_for_cpu(parameters, ports);
}

void compile(const Compilation& job, const Halide::Target& target) {
  Parameters parameters = job.parameters;
  parameters.values["dependent_launch"] =
      static_cast<int>(target.has_feature(Halide::Target::CUDA));
  Ports ports(parameters);
  Halide::Pipeline pipeline = schedule(parameters, ports, target);
  Halide::Module module = pipeline.compile_to_module(ports.arguments(), job.function, target);
  if (target.arch == Halide::Target::ARM) tune_llvm_for_neon(module);
  module.compile({{Halide::OutputFileType::object, job.stem + ".part"},
                  {Halide::OutputFileType::c_header, job.stem + ".h"}});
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
