#include "apps/tasks/watch/outbox.h"

#include <fmt/core.h>

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <utility>

namespace sbcformer::tasks {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr auto kPatience = 15s;  // At the end, for the next delivery.
constexpr auto kLongestPause = 10s;
constexpr std::size_t kMostMessages = 20;

}  // namespace

struct Outbox::Shared {
  std::string name;
  std::mutex mutex;
  std::condition_variable changed;
  std::deque<Notice> waiting;
  bool is_busy = false;  // With a notice that no longer waits.
  std::size_t lost = 0;
  std::vector<std::string> messages;
  std::string last_message;
  std::optional<Clock::time_point> deadline;  // Set at the end.
  bool is_hopeless = false;
  std::atomic<bool> abandoned = false;
  bool has_left = false;

  // A receiver that is down would say the same for days.
  void say(const std::string& message) {
    if (std::exchange(last_message, message) != message && messages.size() < kMostMessages)
      messages.push_back(fmt::format("{}: {}", name, message));
  }

  void lose_surplus() {
    for (; waiting.size() > kMostWaiting; waiting.pop_front(), ++lost)
      say(fmt::format("over {} events are waiting, so the oldest are dropped", kMostWaiting));
  }

  void deliver_next(Receiver& receiver) {
    std::unique_lock lock(mutex);
    changed.wait_for(lock, 100ms, [&] { return abandoned || !waiting.empty(); });
    if (abandoned || waiting.empty()) return;
    Notice notice = std::move(waiting.front());
    waiting.pop_front();
    is_busy = true;
    lock.unlock();
    try {
      const bool delivered = receiver.deliver(notice, [&] { return abandoned.load(); });
      lock.lock();
      if (!delivered) waiting.push_front(std::move(notice));
      if (delivered && deadline) deadline = Clock::now() + kPatience;
      if (delivered && waiting.empty()) last_message.clear();
    } catch (const std::exception& error) {
      lock.lock();
      ++lost;
      say(error.what());
    }
    is_busy = false;
  }

  void serve(std::unique_ptr<Receiver> receiver) {
    for (Clock::duration pause = 0s; !abandoned;) {
      try {
        if (!receiver->tend()) continue;
        pause = 0s;
        deliver_next(*receiver);
      } catch (const std::exception& error) {
        std::unique_lock lock(mutex);
        say(fmt::format("{}; events wait meanwhile", error.what()));
        // At the end, it gets one more try at once.
        is_hopeless = deadline.has_value();
        pause = std::clamp<Clock::duration>(2 * pause, 500ms, kLongestPause);
        changed.wait_for(lock, pause, [&] { return abandoned || (deadline && !is_hopeless); });
      }
    }
    receiver.reset();
    const std::lock_guard lock(mutex);
    has_left = true;
    changed.notify_all();
  }
};

Outbox::Outbox(std::string name, std::unique_ptr<Receiver> receiver)
    : shared_(std::make_shared<Shared>()) {
  shared_->name = std::move(name);
  thread_ = std::thread(&Shared::serve, shared_, std::move(receiver));
}

void Outbox::post(const Notice& notice) {
  const std::lock_guard lock(shared_->mutex);
  shared_->waiting.push_back(notice);
  shared_->lose_surplus();
  shared_->changed.notify_all();
}

void Outbox::report(Listener& listener) {
  std::unique_lock lock(shared_->mutex);
  const std::vector<std::string> messages = std::exchange(shared_->messages, {});
  lock.unlock();
  for (const std::string& message : messages) listener.say(message);
}

bool Outbox::is_done() {
  const std::lock_guard lock(shared_->mutex);
  if (!shared_->deadline) shared_->deadline = Clock::now() + kPatience;
  shared_->changed.notify_all();
  return (shared_->waiting.empty() && !shared_->is_busy) || shared_->is_hopeless ||
         Clock::now() > shared_->deadline;
}

std::size_t Outbox::close() {
  std::unique_lock lock(shared_->mutex);
  shared_->abandoned = true;
  shared_->changed.notify_all();
  if (thread_.joinable()) {
    // Nothing cuts the lookup of a name short.
    shared_->changed.wait_for(lock, 1s, [&] { return shared_->has_left; }) ? thread_.join()
                                                                           : thread_.detach();
  }
  return shared_->lost + shared_->waiting.size() + (shared_->is_busy ? 1 : 0);
}

}  // namespace sbcformer::tasks
