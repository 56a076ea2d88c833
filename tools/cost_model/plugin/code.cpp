#include "tools/cost_model/plugin/code.h"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <system_error>

namespace sbcformer::cost_model {
namespace {

struct Encoding {
  std::uint32_t mask;
  std::uint32_t bits;
};

template <std::size_t N>
bool is_among(const std::array<Encoding, N>& encodings, std::uint32_t word) {
  return std::ranges::any_of(encodings,
                             [&](Encoding each) { return (word & each.mask) == each.bits; });
}

// QEMU does not tell a prefetch's address, so it becomes a load into the zero register.
constexpr std::array<Encoding, 3> kPrefetches{{
    {0xFFC00000, 0xF9800000},  // prfm, with an offset
    {0xFFE00C00, 0xF8A00800},  // prfm, with an index
    {0xFFE00C00, 0xF8800000},  // prfum
}};

std::uint32_t as_load(std::uint32_t prefetch) {
  return (prefetch ^ 0x00C00000) | 0x1F;
}

// These take most of the emulator's time, and no branch or address of a network depends on them.
constexpr std::array<Encoding, 8> kMultiplyAdds{{
    {0xBF20FC00, 0x0E20CC00},  // fmla and fmls
    {0xBF60FC00, 0x0E400C00},  // the same in fp16
    {0xBF00B400, 0x0F001000},  // either, by one lane
    {0x9FE0FC00, 0x0E809400},  // sdot and udot
    {0x9FC0F400, 0x0F80E000},  // the same by one lane
    {0x9FA0FC00, 0x0E208000},  // smlal and umlal of 8 or 16 bits
    {0x9FC0F400, 0x0F402000},  // the same by one lane
    {0x9FFFFC00, 0x0E606800},  // sadalp and uadalp of 16 bits
}};
constexpr std::uint32_t kNop = 0xD503201F;

// A run that executes fewer instructions in all is not worth llvm-mca's time.
constexpr long kFewestPriced = 20'000;

void overwrite(std::uint32_t* word, std::uint32_t value) {
  constexpr std::uintptr_t kPage = 4096;
  void* page = reinterpret_cast<void*>(reinterpret_cast<std::uintptr_t>(word) / kPage * kPage);
  if (mprotect(page, kPage, PROT_READ | PROT_WRITE) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot change the program's code");
  }
  *word = value;
}

}  // namespace

void Code::note(std::uint64_t address, std::uint32_t* word, bool is_aarch64) {
  const std::lock_guard lock(mutex_);
  const auto [noted, is_new] = instructions_.try_emplace(address, Instruction{*word});
  if (!is_new || !is_aarch64) return;
  if (is_among(kPrefetches, *word)) {
    noted->second.load = (*word & 0b110) == 0 ? Access::kPrefetchL1 : Access::kPrefetchL2;
    overwrite(word, as_load(*word));
  } else if (is_among(kMultiplyAdds, *word)) {
    overwrite(word, kNop);
  }
}

void Code::price(const std::map<Run, long>& times, const Pricer& pricer) {
  const std::lock_guard lock(mutex_);
  std::vector<Run> priced;
  std::vector<Words> runs;
  for (const auto& [run, count] : times) {
    if (count * static_cast<long>(run.end - run.start) / kInstructionBytes < kFewestPriced)
      continue;
    priced.push_back(run);
    Words& words = runs.emplace_back();
    for (auto at = run.start; at < run.end; at += kInstructionBytes) {
      words.push_back(instructions_[at].word);
    }
  }
  const std::vector<Cycles> cycles = pricer(runs);
  for (std::size_t index = 0; index < runs.size(); ++index) {
    const Run run = priced[index];
    for (auto at = run.start; at < run.end; at += kInstructionBytes) {
      instructions_[at].total += times.at(run) * cycles.at(index) / runs[index].size();
      instructions_[at].times += times.at(run);
    }
  }
}

Cycles Code::cycles_at(std::uint64_t address) {
  const std::lock_guard lock(mutex_);
  const Instruction& instruction = instructions_[address];
  return instruction.times > 0 ? instruction.total / instruction.times : 1;
}

Access Code::load_at(std::uint64_t address) {
  const std::lock_guard lock(mutex_);
  return instructions_[address].load;
}

}  // namespace sbcformer::cost_model
