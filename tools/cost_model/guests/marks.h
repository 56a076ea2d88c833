// How a program inside the emulator tells the model what to time:
//
//   sbcformer_mark(kRehearse); work(); sbcformer_mark(kStart); work(); sbcformer_mark(kStop);
//
// From the first mark on, its vector multiply-adds are skipped, so its results mean nothing.
#pragma once

namespace sbcformer::cost_model {

inline constexpr long kMarkSyscall = 0x5BC;  // Linux has none of this number.

enum Mark : int { kRehearse, kStart, kStop };

// In sbcformer-marks.so, which Python can load too.
extern "C" void sbcformer_mark(Mark what);

}  // namespace sbcformer::cost_model
