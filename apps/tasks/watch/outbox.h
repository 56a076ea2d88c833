// Hands events to a receiver on a thread of its own, so that it never holds the camera up.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "apps/tasks/listener.h"

namespace sbcformer::tasks {

struct Notice {
  std::string event;  // As JSON.
  std::string state;  // What is there now, likewise.
};

// All of it runs on the outbox's thread.
class Receiver {
 public:
  // Long waits end when it gives true.
  using Abandoned = std::function<bool()>;

  virtual ~Receiver() = default;

  // Gets ready, or stays so, within about a tenth of a second. Events wait until it returns true.
  // If it throws Error, it is tried again later.
  virtual bool tend() { return true; }
  // Returns false, to get the notice again. If it throws Error, the notice is lost.
  virtual bool deliver(const Notice& notice, const Abandoned& abandoned) = 0;
};

class Outbox {
 public:
  static constexpr std::size_t kMostWaiting = 1000;  // Past it, the oldest are lost.

  Outbox(std::string name, std::unique_ptr<Receiver> receiver);
  Outbox(const Outbox&) = delete;
  Outbox& operator=(const Outbox&) = delete;
  ~Outbox() { close(); }

  void post(const Notice& notice);
  // Says what has gone wrong since the last call.
  void report(Listener& listener);
  // Whether nothing waits, or more patience is of no use. Call it once no more will be posted.
  [[nodiscard]] bool is_done();
  // Returns how many events were never delivered.
  std::size_t close();

 private:
  struct Shared;

  std::shared_ptr<Shared> shared_;  // The thread may be stuck in a call, and outlive this.
  std::thread thread_;
};

}  // namespace sbcformer::tasks
