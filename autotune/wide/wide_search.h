// Searches one library's parameters in the rounds that its file lists.
#pragma once

#include "autotune/wide/remote_bench.h"

namespace sbcformer::autotune {

struct WideOptions {
  double trial_seconds = 4;
  std::filesystem::path rounds;  // In place of the parameter file's "search".
  std::filesystem::path output;  // The folder of the winners.
};

// Writes OUTPUT/LIBRARY.json, if the winners beat the present build.
void search_library(const Workshop& workshop, const Greeting& device, const Job& job,
                    const WideOptions& options);

// Prints how Halide's autoscheduler does on each matrix product, on one thread.
void compare_with_adams(const Workshop& workshop, const Greeting& device, const Job& job,
                        const WideOptions& options);

}  // namespace sbcformer::autotune
