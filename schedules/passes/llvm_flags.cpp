#include "schedules/passes/llvm_flags.h"

#include <fmt/core.h>

#include <cstdio>
#include <cstdlib>
#include <system_error>

namespace sbcformer::schedules {
namespace {

void add_flag(const std::string& flag) {
  const char* earlier = std::getenv("HL_LLVM_ARGS");
  setenv("HL_LLVM_ARGS", (earlier != nullptr ? earlier + (" " + flag) : flag).c_str(),
         /*replace=*/1);
}

}  // namespace

// A multiply and an add take twice as long as a vmla. LLVM selects that only if it may not fuse at
// will, and for the Cortex-A9, which Halide names, a later pass takes chains of them apart.
void keep_multiply_adds_whole(Halide::Module& module) {
  module.set_any_strict_float(true);
  add_flag("-expand-limit=0");
}

// LLVM would pack the inner loop's addresses into vectors, and unpack them at every turn.
void keep_addresses_scalar() {
  add_flag("-slp-threshold=9999");
}

// LLVM orders instructions for a small in-order core. It begins so many sums at once that it
// spills.
void keep_source_order() {
  add_flag("-enable-misched=false");
}

// LLVM chooses instructions by each function's attributes, which it can take from a file. It stops
// at a 512-bit intrinsic, since that processor has none.
Halide::Target with_vnni_in_256_bits(const Halide::Target& target, const std::string& function) {
  std::FILE* attributes = std::tmpfile();  // Stays open, and its name has no spaces.
  if (attributes == nullptr) throw std::system_error(errno, std::generic_category(), "tmpfile");
  for (const char* suffix : {"", "_argv", "_metadata"}) {
    fmt::print(attributes, "{0}{1},target-cpu=haswell\n{0}{1},target-features=+avxvnni\n", function,
               suffix);
  }
  std::fflush(attributes);
  add_flag(fmt::format("-forceattrs-csv-path=/proc/self/fd/{}", fileno(attributes)));
  return target.with_feature(Halide::Target::AVX512_Zen4);
}

}  // namespace sbcformer::schedules
