// The CPU targets of this build, and whether this processor and its OS can run each.
#pragma once

#include <span>
#include <string>

#include "runtime/base/precision.h"
#include "runtime/kernels/kernel_table.h"

namespace sbcformer {

struct InstructionSet {
  const KernelTable* table;
  std::string_view requirement;
  bool supported;
  std::string_view library;  // The generated one that has its matrix products.
  bool suits;                // It is supported, and its way of forming them pays on this core.
};

// The processor's model and its number of cores. The same on all boards of one kind.
std::string cpu_name();

// From slowest to fastest. An int8 table has the fp32 kernels too, for the layers that stay in
// float.
std::span<const InstructionSet> instruction_sets(Precision precision = Precision::kFp32);

// Throws Error if none is supported.
const KernelTable& best_cpu_kernels(Precision precision = Precision::kFp32);

}  // namespace sbcformer
