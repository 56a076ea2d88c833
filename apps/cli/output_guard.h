// Keeps a command from writing over a file that it reads.
#pragma once

#include <filesystem>

#include "runtime/error.h"

namespace sbcformer::cli {

inline void refuse_to_replace(std::initializer_list<std::filesystem::path> inputs,
                              const std::filesystem::path& output) {
  for (const std::filesystem::path& input : inputs) {
    std::error_code absent;
    if (std::filesystem::equivalent(input, output, absent))
      throw Error("{}: the output would replace this input; give it another name", input.string());
  }
}

}  // namespace sbcformer::cli
