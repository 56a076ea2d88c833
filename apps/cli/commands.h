// The subcommands and their options.
#pragma once

#include <string>
#include <vector>

#include "runtime/precision.h"

namespace sbcformer::cli {

enum class ExitStatus { kSuccess = 0, kFailure = 1, kUsage = 2 };

enum class Format { kText, kJson, kCsv };

struct Options {
  std::string model;  // Empty for the default.
  std::string target = "auto";
  Precision precision = Precision::kFp32;
  int threads = 1;
  Format format = Format::kText;
  bool logits = false;

  // classify
  std::vector<std::string> paths;
  std::string labels;
  int top = 5;

  // eval
  std::string folder;

  // bench and selftest
  std::string variant;

  // bench
  int runs = 300;
  bool layers = false;
};

ExitStatus classify(const Options& options);
ExitStatus eval(const Options& options);
ExitStatus bench(const Options& options);
ExitStatus info(const Options& options);
ExitStatus selftest(const Options& options);

}  // namespace sbcformer::cli
