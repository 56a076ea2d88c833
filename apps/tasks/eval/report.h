// The page of `eval --report`: one HTML file, with no scripts and nothing to fetch.
#pragma once

#include <span>
#include <string>

#include "apps/tasks/eval/confusion.h"

namespace sbcformer::tasks {

struct Findings {
  std::string folder;
  std::string model;  // A line that describes it.
  std::span<const std::string> labels;
  const Json& figures;  // What `--format json` prints.
  const Confusion& confusion;
};

std::string report_page(const Findings& findings);

}  // namespace sbcformer::tasks
