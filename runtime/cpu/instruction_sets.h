// The CPU targets of this build, and whether this processor and its OS can run each.
#pragma once

#include <span>

#include "schedules/kernel_table.h"

namespace sbcformer {

struct InstructionSet {
  const KernelTable* table;
  std::string_view requirement;
  bool supported;
};

// From slowest to fastest.
std::span<const InstructionSet> instruction_sets();

// Throws Error if none is supported.
const KernelTable& best_cpu_kernels();

}  // namespace sbcformer
