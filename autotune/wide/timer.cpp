// The wide search's end on the device: it answers requests from standard input until that closes.
#include <unistd.h>

#include <iostream>

#include "autotune/local_bench.h"
#include "autotune/wide/protocol.h"
#include "runtime/api/targets.h"
#include "runtime/cpu/cores.h"
#include "runtime/kernels/caches.h"
#include "runtime/kernels/instruction_sets.h"
#include "runtime/tuning/saved_tuning.h"

namespace sbcformer {

// Absent from the timer that only says what the device is.
[[gnu::weak]] extern const KernelTable trials_kernels;

namespace autotune {
namespace {

using nlohmann::json;

Greeting greeting() {
  Greeting hello{cpu_name(), build_name(), available_cores()};
  for (const Precision precision : {Precision::kFp32, Precision::kInt8}) {
    for (const InstructionSet& set : instruction_sets(precision)) {
      if (!set.supported) continue;
      hello.libraries.push_back({std::string(set.library), std::string(set.table->target),
                                 precision, set.table == &best_cpu_kernels(precision), false,
                                 kFitsToL2 ? set.table->banding.shared_bytes : -1});
    }
  }
  for (const TargetStatus& target : targets()) {
    const std::string name(target.name);
    if (target.is_gpu && target.usable)
      hello.libraries.push_back({name, name, Precision::kFp32, name == "cuda", true});
  }
  return hello;
}

std::unique_ptr<Bench> bench_for(const Job& job) {
  const Target target = usable_target(job.library.target, job.library.precision);
  std::vector<std::unique_ptr<TensorSource>> models(job.variants.size());
  std::ranges::transform(job.variants, models.begin(), [&](const std::string& name) {
    return formula_model(variant_named(name), *target.table);
  });
  return make_local_bench(
      target, job.threads, std::move(models),
      &trials_kernels != nullptr ? trials_kernels.kernels : std::span<const Kernel>());
}

void serve() {
  constexpr unsigned kLongestTrialSeconds = 1800;
  std::cout << json(greeting()) << std::endl;
  json job;
  std::unique_ptr<Bench> bench;
  for (std::string line; std::getline(std::cin, line); alarm(0)) {
    alarm(kLongestTrialSeconds);  // A kernel that hangs ends like one that crashes.
    const json request = json::parse(line);
    if (request.at("job") != job) bench = bench_for(job = request["job"]);
    std::cout << (request.contains("layers") ? json(bench->layers(request["layers"]))
                                             : json(bench->compare(request.at("compare"))))
              << std::endl;
  }
}

}  // namespace
}  // namespace autotune
}  // namespace sbcformer

int main() try {
  sbcformer::autotune::serve();
  return 0;
} catch (const std::exception& error) {
  std::cerr << "timer: " << error.what() << '\n';
  return 1;
}
