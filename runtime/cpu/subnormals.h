// Weight decay leaves dead channels with tiny weights, and many Intel cores take a hundred cycles
// over each subnormal product. Arm cores do not, so there this does nothing.
#pragma once

#ifdef __x86_64__
#include <pmmintrin.h>
#endif

namespace sbcformer {

// While it lives, the calling thread treats subnormal floats as zero.
class FlushSubnormals {
#ifdef __x86_64__
 public:
  FlushSubnormals() { _mm_setcsr(saved_ | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON); }
  FlushSubnormals(const FlushSubnormals&) = delete;
  FlushSubnormals& operator=(const FlushSubnormals&) = delete;
  ~FlushSubnormals() { _mm_setcsr(saved_); }

 private:
  unsigned saved_ = _mm_getcsr();
#endif
};

}  // namespace sbcformer
