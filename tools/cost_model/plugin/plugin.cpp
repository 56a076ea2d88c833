// The QEMU plugin. It counts the code that a rehearsal runs, has that priced, and then times the
// program on the modelled board. Its one argument is a socket to emulation.py, for lines of JSON.
#include <chrono>
#include <cstdio>
#include <nlohmann/json.hpp>
#include <thread>

#include "tools/cost_model/guests/marks.h"
#include "tools/cost_model/plugin/code.h"
#include "tools/cost_model/plugin/qemu_plugin.h"
#include "tools/cost_model/plugin/system_calls.h"

namespace sbcformer::cost_model {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Board, cores, megahertz, l1_bytes, l1_ways, own_l2_bytes,
                                   own_l2_latency, shared_bytes, shared_latency, inclusive,
                                   random_victims, memory_latency, small_tlb, large_tlb, misses,
                                   mispredict, fill_cycles, shared_cycles, read_cycles,
                                   write_cycles, window, streams, prefetch_lines)

namespace {

using nlohmann::json;

constexpr int kSpinInstructions = 4;  // In a block of a loop that only waits.

// QEMU's unit of translation, which ends at any branch.
struct Block {
  Run run;
  int instructions = 0;
  Cycles each = 0;
};

struct Thread;

// Never destroyed, since the program's other threads run on while one exits.
struct Model {
  std::FILE* driver = nullptr;
  Board board;
  SystemCalls::Guest guest;
  Mark stage = kStop;
  Code code;
  Lockstep lockstep;
  std::mutex mutex;  // For the rest.
  std::deque<Block> blocks;
  std::vector<Thread*> threads;
}& model = *new Model;

struct Thread {
  Lockstep::Thread& seat = model.lockstep.add_thread();
  SystemCalls calls{model.board, model.guest, model.lockstep, seat};
  Run run;
  long repeats = 0;  // Of `last`, which saves a tight loop the search in `times`.
  Run last;
  std::map<Run, long> times;
};

Thread& this_thread() {
  thread_local Thread* thread = nullptr;
  if (thread == nullptr) {
    const std::lock_guard lock(model.mutex);
    thread = model.threads.emplace_back(new Thread);
  }
  return *thread;
}

json ask_driver(const json& question) {
  std::fprintf(model.driver, "%s\n", question.dump().c_str());
  std::fflush(model.driver);
  std::string answer;
  for (int next = 0; (next = std::fgetc(model.driver)) != '\n' && next != EOF;)
    answer += static_cast<char>(next);
  return json::parse(answer);
}

// Outside the timed part, a thread that spins would keep a host's core from the one it waits for.
void yield_if_spinning(unsigned /*cpu*/, void* block) {
  thread_local std::array<void*, 2> last{};
  thread_local int turns = 0;
  turns = block == last[0] || block == last[1] ? turns + 1 : 0;
  last = {block, last[0]};
  if (turns % 1024 == 1023) std::this_thread::yield();
}

// A block that falls through to the next continues its run.
void count_block(unsigned /*cpu*/, void* data) {
  const Run& block = static_cast<const Block*>(data)->run;
  Thread& thread = this_thread();
  if (block.start == thread.run.end) {
    thread.run.end = block.end;
  } else if (const Run ended = std::exchange(thread.run, block); ended == thread.last) {
    ++thread.repeats;
  } else {
    thread.times[std::exchange(thread.last, ended)] += std::exchange(thread.repeats, 1);
  }
}

void time_block(unsigned /*cpu*/, void* data) {
  const Block& block = *static_cast<const Block*>(data);
  if (Core* core = model.lockstep.core_of(this_thread().seat)) {
    core->enter(block.run.start, block.instructions, block.each);
  }
}

// `data` holds the instruction's position in its block, and what a load by it is.
void time_access(unsigned /*cpu*/, qemu_plugin_meminfo_t info, std::uint64_t address, void* data) {
  Core* core = this_thread().seat.core;
  if (core == nullptr) return;
  const auto packed = reinterpret_cast<std::uintptr_t>(data);
  const Access kind = qemu_plugin_mem_is_store(info) ? Access::kStore : Access(packed & 0xFF);
  core->access(static_cast<int>(packed >> 8), address / kLineBytes, kind);
}

void instrument(qemu_plugin_id_t /*plugin*/, qemu_plugin_tb* translated) {
  const std::lock_guard lock(model.mutex);
  Block& block = model.blocks.emplace_back();
  block.instructions = static_cast<int>(qemu_plugin_tb_n_insns(translated));
  if (model.stage != kStart && block.instructions <= kSpinInstructions) {
    qemu_plugin_register_vcpu_tb_exec_cb(translated, yield_if_spinning, kQemuNoRegisters, &block);
  }
  for (int position = 0; position < block.instructions; ++position) {
    qemu_plugin_insn* instruction = qemu_plugin_tb_get_insn(translated, position);
    const std::uint64_t address = qemu_plugin_insn_vaddr(instruction);
    auto* word = static_cast<std::uint32_t*>(qemu_plugin_insn_haddr(instruction));
    if (position == 0) block.run.start = address;
    block.run.end = address + qemu_plugin_insn_size(instruction);
    if (word != nullptr) model.guest.base = reinterpret_cast<std::uint64_t>(word) - address;
    if (model.stage == kStop) return;
    if (word != nullptr && address % kInstructionBytes == 0) {
      model.code.note(address, word, model.guest.is_aarch64);
    }
    if (model.stage != kStart) continue;
    block.each += model.code.cycles_at(address) / block.instructions;
    const std::uintptr_t packed = position << 8 | static_cast<int>(model.code.load_at(address));
    qemu_plugin_register_vcpu_mem_cb(instruction, time_access, kQemuNoRegisters,
                                     kQemuLoadsAndStores, reinterpret_cast<void*>(packed));
  }
  qemu_plugin_register_vcpu_tb_exec_cb(translated, model.stage == kStart ? time_block : count_block,
                                       kQemuNoRegisters, &block);
}

void price_rehearsal() {
  std::map<Run, long> times;
  for (Thread* thread : model.threads) {
    thread->times[thread->last] += std::exchange(thread->repeats, 0);
    for (const auto& [run, count] : std::exchange(thread->times, {})) times[run] += count;
  }
  model.code.price(times, [](const auto& runs) {
    return ask_driver({{"price", runs}}).template get<std::vector<Cycles>>();
  });
}

void report(const Core& marking) {
  Cycles busy = 0;
  for (const Core& core : model.lockstep.cores()) busy += core.busy();
  const auto& [into_l1, from_memory, to_memory] = model.lockstep.traffic();
  ask_driver({{"timing",
               {{"milliseconds", marking.now() / model.board.megahertz / 1000},
                {"busy_cycles", busy},
                {"into_l1", into_l1},
                {"from_memory", from_memory},
                {"to_memory", to_memory}}}});
}

void listen(qemu_plugin_id_t plugin);

void before_call(qemu_plugin_id_t plugin, unsigned /*cpu*/, std::int64_t number,
                 std::uint64_t first, std::uint64_t second, std::uint64_t third) {
  Thread& thread = this_thread();
  if (number != kMarkSyscall) return thread.calls.before(number, {first, second, third});
  if (const Core* core = thread.seat.core) {
    report(*core);
    model.lockstep.stop();
  }
  if (first == kStop) return;  // QEMU 7.2 can abort if it loses its callbacks for memory.
  // All code is translated anew, with the next stage's callbacks.
  static Mark next;
  next = static_cast<Mark>(first);
  qemu_plugin_reset(plugin, [](qemu_plugin_id_t again) {
    model.stage = next;
    if (model.stage == kStart) {
      price_rehearsal();
      model.guest.start_nanoseconds =
          std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
      model.lockstep.start(model.board, this_thread().seat);
    }
    listen(again);
  });
}

void listen(qemu_plugin_id_t plugin) {
  qemu_plugin_register_vcpu_tb_trans_cb(plugin, instrument);
  qemu_plugin_register_vcpu_syscall_cb(plugin, before_call);
  qemu_plugin_register_vcpu_syscall_ret_cb(
      plugin, [](qemu_plugin_id_t, unsigned, std::int64_t number, std::int64_t result) {
        if (number != kMarkSyscall) this_thread().calls.after(number, result);
      });
}

}  // namespace
}  // namespace sbcformer::cost_model

extern "C" {

int qemu_plugin_version = 1;

int qemu_plugin_install(qemu_plugin_id_t plugin, const qemu_info_t* emulator, int argc,
                        char** argv) {
  using namespace sbcformer::cost_model;  // NOLINT(google-build-using-namespace)
  int socket = -1;
  // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): our driver writes it.
  if (argc != 1 || std::sscanf(argv[0], "driver=%d", &socket) != 1) return 1;
  model.driver = fdopen(socket, "r+");
  model.guest.is_aarch64 = std::string_view(emulator->target_name) == "aarch64";
  model.board = ask_driver({{"board", nullptr}});
  listen(plugin);
  return 0;
}
}
