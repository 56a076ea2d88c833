// The work split for cores that share one small cache, as a Cortex-A72's four do.
//
// That cache has room for one band, not one for each thread, so the threads divide each layer of a
// band among them and meet after it. Both functions append the phases of the layers from `first`
// on.
#pragma once

#include "runtime/cpu/work_split.h"

namespace sbcformer {

void share_bands(const Program& program, int first, int threads, WorkSplit& split);

// Whether the layer makes the hidden map of an InvRes block or an MLP, and the target can add to
// the next layer's sums in place.
bool can_slice(const Program& program, int first);

// Makes and consumes the hidden map a slice of channels at a time, because the weights of a whole
// layer would push it out of the cache. The slices do not depend on the number of threads.
void share_slices(const Program& program, int first, int threads, WorkSplit& split);

}  // namespace sbcformer
