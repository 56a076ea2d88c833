// Runs a fixed list of phases, each with one task for every thread.
//
// A phase ends when its tasks are done, not when every thread has arrived: a thread that finishes
// its own task takes any that nobody has begun. So a worker that has lost its core to another
// process delays the rest only if it is in the middle of a task. Soon after a run workers sleep.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace sbcformer {

class ThreadPool {
 public:
  // Must not throw. Two tasks with the same index never run at the same time.
  using Job = std::function<void(int phase, int task)>;

  // The thread that calls run() is one of `threads`.
  ThreadPool(int threads, int phases, Job job);
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool();

  // Runs the next `count` phases, starting again from phase 0 after the last.
  void run(int count);

 private:
  // Phases are numbered on through all runs, so that a late worker can never claim a stale task.
  using Ticket = std::uint64_t;
  struct alignas(128) Counter {
    std::atomic<std::uint64_t> value = 0;
  };

  void work(int thread);
  void serve(int thread);
  void wait_for_end_of(Ticket ticket);
  void stop();
  [[nodiscard]] Ticket current() const { return finished_tasks_.value / next_ticket_.size(); }

  Counter finished_tasks_;
  Counter end_;
  int phases_;
  Job job_;
  std::vector<Counter> next_ticket_;  // For each task index, the first phase not yet claimed.

  std::mutex mutex_;
  std::condition_variable run_started_;
  std::condition_variable phase_ended_;
  std::atomic<int> sleepers_ = 0;
  bool stopping_ = false;
  std::vector<std::thread> workers_;
};

}  // namespace sbcformer
