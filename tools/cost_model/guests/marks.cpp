#include "tools/cost_model/guests/marks.h"

#include <ucontext.h>
#include <unistd.h>

#include <csignal>
#include <cstdint>

namespace sbcformer::cost_model {

void sbcformer_mark(Mark what) {
#ifdef __aarch64__
  // The model turns prefetches into loads of the zero register, which must not fault either.
  struct sigaction action = {};
  action.sa_flags = SA_SIGINFO;
  action.sa_sigaction = [](int number, siginfo_t* /*info*/, void* context) {
    auto& pc = static_cast<ucontext_t*>(context)->uc_mcontext.pc;
    if ((*reinterpret_cast<const std::uint32_t*>(pc) & 0xFEC0001F) == 0xF840001F) {
      pc += 4;
    } else {
      std::signal(number, SIG_DFL);
    }
  };
  if (what == kRehearse) sigaction(SIGSEGV, &action, nullptr);
#endif
  syscall(kMarkSyscall, what);
}

}  // namespace sbcformer::cost_model
