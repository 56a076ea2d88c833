// A core's clock. Instructions take their price, and then whatever they must wait for memory.
#pragma once

#include <deque>

#include "tools/cost_model/plugin/branches.h"
#include "tools/cost_model/plugin/memory.h"

namespace sbcformer::cost_model {

class Core {
 public:
  Core(const Board& board, Memory& memory, int index)
      : memory_(memory), index_(index), window_(board.window), mispredict_(board.mispredict) {}

  // A straight run of instructions begins.
  void enter(std::uint64_t address, int instructions, Cycles each) {
    run_until(block_end_);
    if (!branches_.arrive(address)) now_ += mispredict_;
    block_start_ = std::exchange(block_end_, block_end_ + instructions);
    each_ = each;
    busy_ += instructions * each;
  }

  // By the instruction at this position in the run.
  void access(int position, Line line, Access kind) {
    const long instruction = block_start_ + position;
    // QEMU reports a vector in pieces.
    if (instruction == executed_ && line == last_line_) return;
    last_line_ = line;
    run_until(instruction);
    const Cycles done = memory_.access(index_, line, kind, now_);
    if (done > now_) awaited_.push_back({instruction + window_, done});
  }

  void wait_until(Cycles time) { now_ = std::max(now_, time); }

  [[nodiscard]] Cycles now() const { return now_; }
  // The time that it would have taken if every load had hit the L1.
  [[nodiscard]] Cycles busy() const { return busy_; }

 private:
  void run_until(long instruction) {
    for (; !awaited_.empty() && awaited_.front().needed_by <= instruction; awaited_.pop_front()) {
      advance(awaited_.front().needed_by);
      wait_until(awaited_.front().done);
    }
    advance(instruction);
  }

  void advance(long instruction) {
    now_ += (instruction - std::exchange(executed_, instruction)) * each_;
  }

  struct Awaited {
    long needed_by;
    Cycles done;
  };

  Memory& memory_;
  int index_;
  int window_;
  Cycles mispredict_;
  BranchPredictor branches_;
  Cycles now_ = 0;
  Cycles busy_ = 0;
  Cycles each_ = 0;
  long executed_ = 0;
  long block_start_ = 0;
  long block_end_ = 0;
  Line last_line_ = 0;
  std::deque<Awaited> awaited_;
};

}  // namespace sbcformer::cost_model
