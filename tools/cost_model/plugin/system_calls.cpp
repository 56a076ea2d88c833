#include "tools/cost_model/plugin/system_calls.h"

#include <linux/futex.h>

#include <cstring>

namespace sbcformer::cost_model {
namespace {

enum class Call { kOther, kFutex, kClock, kAffinity, kBlocking };

// What entering Linux costs. Its clock is read without that.
constexpr Cycles kCallCycles = 1000;
constexpr long kBillion = 1'000'000'000;

Call call_of(long number, bool is_aarch64) {
  struct Numbers {
    Call call;
    long aarch64;
    long arm;
  };
  static constexpr Numbers kCalls[] = {
      {Call::kFutex, 98, 240},     {Call::kClock, 113, 403},
      {Call::kAffinity, 123, 242}, {Call::kBlocking, 63, 3},  // read
      {Call::kBlocking, 73, 336},                             // ppoll
      {Call::kBlocking, 93, 1},                               // exit
      {Call::kBlocking, 101, 162},                            // nanosleep
      {Call::kBlocking, 115, 265},                            // clock_nanosleep
  };
  for (const Numbers& each : kCalls) {
    if (number == (is_aarch64 ? each.aarch64 : each.arm)) return each.call;
  }
  return Call::kOther;
}

}  // namespace

void SystemCalls::before(long number, const Arguments& arguments) {
  arguments_ = arguments;
  if (!guest_.is_aarch64) {
    for (std::uint64_t& each : arguments_) each &= 0xFFFFFFFF;  // QEMU extends their signs.
  }
  sleepers_ = 0;
  const Call call = call_of(number, guest_.is_aarch64);
  if (thread_.core != nullptr && call != Call::kClock) {
    thread_.core->wait_until(thread_.core->now() + kCallCycles);
  }
  if (call == Call::kBlocking) lockstep_.sleep(thread_);
  if (call != Call::kFutex) return;

  const int operation = static_cast<int>(arguments_[1]) & FUTEX_CMD_MASK;
  if (operation == FUTEX_WAKE || operation == FUTEX_WAKE_BITSET) {
    sleepers_ = lockstep_.sleepers_on(arguments_[0]);
  } else if (operation == FUTEX_WAIT || operation == FUTEX_WAIT_BITSET) {
    const bool will_sleep =
        *argument<std::uint32_t>(0) == static_cast<std::uint32_t>(arguments_[2]);
    if (will_sleep) lockstep_.sleep(thread_, arguments_[0]);
  }
}

void SystemCalls::after(long number, long result) {
  const Call call = call_of(number, guest_.is_aarch64);
  if (call == Call::kFutex || call == Call::kBlocking) lockstep_.wake(thread_);
  if (thread_.core != nullptr && sleepers_ > 0) {
    lockstep_.await_woken(arguments_[0], sleepers_, static_cast<int>(arguments_[2]));
  }
  if (call == Call::kAffinity && result > 0) {
    std::memset(argument<char>(2), 0, result);
    *argument<std::uint32_t>(2) = (1 << board_.cores) - 1;
  }
  if (call == Call::kClock && result == 0 && thread_.core != nullptr) {
    const long now =
        guest_.start_nanoseconds + static_cast<long>(thread_.core->now() * 1000 / board_.megahertz);
    argument<std::int64_t>(1)[0] = now / kBillion;
    argument<std::int64_t>(1)[1] = now % kBillion;
  }
}

}  // namespace sbcformer::cost_model
