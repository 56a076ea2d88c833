// What the wide search and its timer say to each other: one JSON object a line.
#pragma once

#include "autotune/bench.h"
#include "runtime/tuning/tuning_json.h"

namespace sbcformer::autotune {

// A generated library that the device can run.
struct Library {
  std::string name;
  std::string target;
  Precision precision = Precision::kFp32;
  bool is_default = false;  // What "auto" picks, or CUDA.
  bool is_gpu = false;
  int shared_bytes = -1;  // Unless negative, the device takes this from its cache, not from a file.
};

// The timer's first line.
struct Greeting {
  std::string cpu;
  std::string build;
  int threads = 0;
  std::vector<Library> libraries;
};

// Each request has one of these as "job", and then "layers": a Tuning, or "compare": a Trial.
struct Job {
  Library library;
  std::vector<std::string> variants;
  int threads = 0;
};

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Library, name, target, precision, is_default, is_gpu,
                                   shared_bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Greeting, cpu, build, threads, libraries)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Job, library, variants, threads)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LayerChoices, variant, name, shape, entry, fitting, precision)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Trial, before, after, seconds, by_layer, fresh)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Times, before, after)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Comparison, fault, log_ratio, standard_error, variants, layers)

}  // namespace sbcformer::autotune
