#include "tools/cost_model/plugin/lockstep.h"

#include <stdexcept>
#include <thread>

namespace sbcformer::cost_model {
namespace {

using namespace std::chrono_literals;

// How far a core may run ahead of another. Shorter turns are slower to model.
constexpr Cycles kLead = 1000;
constexpr double kWakeUpMicroseconds = 15;

}  // namespace

Lockstep::Thread& Lockstep::add_thread() {
  const std::lock_guard lock(mutex_);
  return threads_.emplace_back();
}

void Lockstep::start(const Board& board, Thread& first) {
  {
    const std::lock_guard lock(mutex_);
    memory_ = std::make_unique<Memory>(board);
    cores_.clear();
    for (int index = 0; index < board.cores; ++index) cores_.emplace_back(board, *memory_, index);
    for (Thread& thread : threads_) thread.last_core = nullptr;
    wake_up_ = kWakeUpMicroseconds * board.megahertz;
    latest_ = 0;
    timing_ = true;
    running_ = &first;
    seat(first);
  }
  std::this_thread::sleep_for(100ms);  // For threads that were spinning to queue up.
}

void Lockstep::stop() {
  const std::lock_guard lock(mutex_);
  timing_ = false;
  for (Thread& thread : threads_) {
    thread.core = nullptr;
    thread.turn.notify_one();
  }
}

Core* Lockstep::take_turn(Thread& thread) {
  std::unique_lock lock(mutex_);
  if (!timing_) return nullptr;
  if (thread.core == nullptr) seat(thread);
  if (running_ == &thread) latest_ = thread.core->now();
  if (running_ == &thread || running_ == nullptr) pass_turn();
  thread.turn.wait(lock, [&] { return running_ == &thread || !timing_; });
  if (!timing_) return nullptr;
  // Alone, it still comes by now and then, in case another has started.
  Cycles next = thread.core->now() + 10 * kLead;
  for (const Thread& other : threads_) {
    if (&other != &thread && other.core != nullptr) next = std::min(next, other.core->now());
  }
  thread.turn_ends = next + kLead;
  return thread.core;
}

// Gives it the core that it had before, if that is free.
void Lockstep::seat(Thread& thread) {
  thread.sleeps_on = 0;
  thread.turn_ends = -1;
  const auto has = [&](Core* Thread::* which, const Core* core) {
    return std::ranges::find(threads_, core, which) != threads_.end();
  };
  Core* core = thread.last_core;
  for (Core* Thread::* which : {&Thread::last_core, &Thread::core}) {
    for (Core& each : cores_) {
      if ((core == nullptr || has(&Thread::core, core)) && !has(which, &each)) core = &each;
    }
  }
  if (core == nullptr || has(&Thread::core, core)) {
    throw std::runtime_error("the program runs more threads than the board has cores");
  }
  thread.core = thread.last_core = core;
  core->wait_until(latest_);
}

void Lockstep::pass_turn() {
  running_ = nullptr;
  for (Thread& thread : threads_) {
    if (thread.core == nullptr) continue;
    if (running_ == nullptr || thread.core->now() < running_->core->now()) running_ = &thread;
  }
  if (running_ != nullptr) running_->turn.notify_one();
}

void Lockstep::sleep(Thread& thread, std::uint64_t futex) {
  const std::lock_guard lock(mutex_);
  thread.sleeps_on = futex;
  const Core* core = std::exchange(thread.core, nullptr);
  if (core == nullptr || running_ != &thread) return;
  latest_ = core->now();
  pass_turn();
}

void Lockstep::wake(Thread& thread) {
  const std::lock_guard lock(mutex_);
  thread.sleeps_on = 0;
  if (timing_ && thread.core == nullptr) {
    seat(thread);
    thread.core->wait_until(latest_ + wake_up_);
  }
  woken_.notify_all();
}

long Lockstep::sleepers_on(std::uint64_t futex) {
  const std::lock_guard lock(mutex_);
  if (timing_ && running_ != nullptr) latest_ = running_->core->now();
  return std::ranges::count(threads_, futex, &Thread::sleeps_on);
}

void Lockstep::await_woken(std::uint64_t futex, long sleepers, long woken) {
  std::unique_lock lock(mutex_);
  // One that was only about to sleep can miss a call that did not change the futex.
  woken_.wait_for(lock, 1s, [&] {
    return std::ranges::count(threads_, futex, &Thread::sleeps_on) <=
           std::max(sleepers - woken, 0L);
  });
}

}  // namespace sbcformer::cost_model
