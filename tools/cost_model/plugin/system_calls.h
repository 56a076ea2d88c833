// Shows the program the board's cores and the model's time, and tells the lockstep who sleeps.
#pragma once

#include <array>

#include "tools/cost_model/plugin/lockstep.h"

namespace sbcformer::cost_model {

// One for each thread.
class SystemCalls {
 public:
  using Arguments = std::array<std::uint64_t, 3>;

  // The program's addresses, and what to add to them for the host's.
  struct Guest {
    bool is_aarch64 = false;
    std::uint64_t base = 0;
    long start_nanoseconds = 0;  // What its clock showed when the model's was at zero.
  };

  SystemCalls(const Board& board, const Guest& guest, Lockstep& lockstep, Lockstep::Thread& thread)
      : board_(board), guest_(guest), lockstep_(lockstep), thread_(thread) {}

  void before(long number, const Arguments& arguments);
  void after(long number, long result);

 private:
  template <typename T>
  T* argument(int index) const {
    return reinterpret_cast<T*>(guest_.base + arguments_[index]);
  }

  const Board& board_;
  const Guest& guest_;
  Lockstep& lockstep_;
  Lockstep::Thread& thread_;
  Arguments arguments_{};
  long sleepers_ = 0;
};

}  // namespace sbcformer::cost_model
