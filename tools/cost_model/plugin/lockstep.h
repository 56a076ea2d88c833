// Runs a program's threads one at a time, always the one whose core's clock is furthest behind.
// Barriers, spinning and work stealing then happen in the model's time, whatever the host does.
#pragma once

#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>

#include "tools/cost_model/plugin/core.h"

namespace sbcformer::cost_model {

class Lockstep {
 public:
  struct Thread {
    Core* core = nullptr;  // While it is awake in a timed part.
    Core* last_core = nullptr;
    Cycles turn_ends = -1;
    std::uint64_t sleeps_on = 0;  // A futex.
    std::condition_variable turn;
  };

  Thread& add_thread();

  void start(const Board& board, Thread& first);
  void stop();

  // The core to charge, once it is this thread's turn. Null outside a timed part.
  Core* core_of(Thread& thread) {
    if (thread.core != nullptr && thread.core->now() < thread.turn_ends) return thread.core;
    return take_turn(thread);
  }

  // Before a system call that may block, and after it.
  void sleep(Thread& thread, std::uint64_t futex = 0);
  void wake(Thread& thread);
  // Holds the model's time until so many of the futex's sleepers are back. Takes the number that
  // sleepers_on gave before they were woken.
  void await_woken(std::uint64_t futex, long sleepers, long woken);
  long sleepers_on(std::uint64_t futex);

  [[nodiscard]] const std::deque<Core>& cores() const { return cores_; }
  [[nodiscard]] const Traffic& traffic() const { return memory_->traffic(); }

 private:
  Core* take_turn(Thread& thread);
  void seat(Thread& thread);
  void pass_turn();

  std::mutex mutex_;
  std::condition_variable woken_;
  std::deque<Thread> threads_;
  Thread* running_ = nullptr;
  bool timing_ = false;
  Cycles latest_ = 0;  // Of the thread that ran last.
  Cycles wake_up_ = 0;
  std::unique_ptr<Memory> memory_;
  std::deque<Core> cores_;
};

}  // namespace sbcformer::cost_model
