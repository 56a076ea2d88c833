// The subcommands and their options.
#pragma once

#include <string>
#include <vector>

#include "apps/tasks/sort/options.h"
#include "apps/tasks/stream.h"
#include "apps/tasks/watch/options.h"

namespace sbcformer::cli {

using namespace tasks;  // NOLINT(google-build-using-namespace): each command is one of them

enum class ExitStatus { kSuccess = 0, kFailure = 1, kUsage = 2 };

enum class Format { kText, kJson, kCsv };

struct Options {
  std::string model;    // Empty for the default.
  std::string profile;  // Likewise.
  std::string target = "auto";
  Precision precision = Precision::kFp32;
  int threads = 1;
  bool threads_given = false;
  Format format = Format::kText;
  bool logits = false;

  // classify
  std::vector<std::string> paths;
  std::string labels;
  int top = 5;
  Pacing pacing;

  WatchOptions watch;
  SortOptions sort;

  // eval and fit
  std::string folder;

  // eval
  std::string report;

  // convert and fit
  std::string output;

  // convert
  std::string checkpoint;
  bool as_default = false;

  // tune
  double budget = 60;

  // bench and selftest
  std::string variant;

  // bench
  int runs = 300;
  bool layers = false;
  bool survey = false;
};

ExitStatus classify(const Options& options);
ExitStatus watch(const Options& options);
ExitStatus sort(const Options& options);
ExitStatus eval(const Options& options);
ExitStatus fit(const Options& options);
ExitStatus convert(const Options& options);
ExitStatus tune(const Options& options);
ExitStatus bench(const Options& options);
ExitStatus survey(const Options& options);  // bench --report
ExitStatus info(const Options& options);
ExitStatus selftest(const Options& options);

}  // namespace sbcformer::cli
