// Keeps a command's output from destroying the model that it reads.
#pragma once

#include <filesystem>

#include "apps/cli/model_choice.h"
#include "runtime/error.h"

namespace sbcformer::cli {

inline void refuse_to_replace(const ChosenModel& chosen, const std::filesystem::path& output) {
  std::error_code absent;
  if (std::filesystem::equivalent(chosen.file, output, absent)) {
    throw Error("{}: this is the model being read; choose another name", output.string());
  }
}

}  // namespace sbcformer::cli
