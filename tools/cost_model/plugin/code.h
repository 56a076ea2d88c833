// The program's instructions: what they were before the model changed them, and what they cost.
#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "tools/cost_model/plugin/memory.h"

namespace sbcformer::cost_model {

inline constexpr int kInstructionBytes = 4;

// Code from one taken branch to the next.
struct Run {
  std::uint64_t start = 0;
  std::uint64_t end = 0;
  auto operator<=>(const Run&) const = default;
};

class Code {
 public:
  using Words = std::vector<std::uint32_t>;
  // Gives the cycles of each run.
  using Pricer = std::function<std::vector<Cycles>(const std::vector<Words>&)>;

  // Remembers an instruction. A 64-bit one may be changed for QEMU's next translation of it.
  void note(std::uint64_t address, std::uint32_t* word, bool is_aarch64);
  // An instruction then costs its share of each run that it was a part of.
  void price(const std::map<Run, long>& times, const Pricer& pricer);

  // One, if it was too rare to price.
  [[nodiscard]] Cycles cycles_at(std::uint64_t address);
  // What a load by this instruction really is.
  [[nodiscard]] Access load_at(std::uint64_t address);

 private:
  struct Instruction {
    std::uint32_t word = 0;
    Access load = Access::kLoad;
    Cycles total = 0;
    long times = 0;
  };

  std::mutex mutex_;
  std::unordered_map<std::uint64_t, Instruction> instructions_;
};

}  // namespace sbcformer::cost_model
