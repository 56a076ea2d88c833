// With LD_PRELOAD, makes a process see a plain AVX2 processor: no AVX-512, VNNI, bf16 or AMX. Every
// engine then picks the kernels that it would on a Haswell or a Zen 3, and runs them at full speed.
//
// It traps CPUID, so a program that reads /proc/cpuinfo, or is linked statically, is not held. Nor
// is the C library, which has chosen its memcpy by then.
#define _GNU_SOURCE
#include <asm/prctl.h>
#include <cpuid.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

_Atomic long avx2_only_traps;  // Each takes microseconds, so a timed run must have none.

static long allow_cpuid(int allowed) {
  return syscall(SYS_arch_prctl, ARCH_SET_CPUID, allowed);
}

static void answer(int number, siginfo_t* info, void* context) {
  greg_t* registers = ((ucontext_t*)context)->uc_mcontext.gregs;
  if (info->si_code != SI_KERNEL || memcmp((void*)registers[REG_RIP], "\x0f\xa2", 2) != 0) {
    signal(number, SIG_DFL);
    return;
  }
  ++avx2_only_traps;
  unsigned leaf = registers[REG_RAX], subleaf = registers[REG_RCX], a, b, c, d;
  allow_cpuid(1);
  __cpuid_count(leaf, subleaf, a, b, c, d);
  allow_cpuid(0);
  if (leaf == 7 && subleaf == 0) b &= ~0xdc230000u, c &= ~0x00005842u, d &= ~0x03c0010cu;
  if (leaf == 7 && subleaf == 1) a = d = 0;
  registers[REG_RAX] = a, registers[REG_RBX] = b, registers[REG_RCX] = c, registers[REG_RDX] = d;
  registers[REG_RIP] += 2;
}

__attribute__((constructor)) static void start(void) {
  sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = answer, .sa_flags = SA_SIGINFO}, NULL);
  if (allow_cpuid(0)) perror("avx2_only: this processor or kernel cannot trap CPUID"), _exit(1);
}
