// Streams a decoder's rows through the two passes of the resize, into the upright crop.
#pragma once

#include "runtime/image/crop.h"
#include "runtime/image/decoder.h"

namespace sbcformer {

void resize_and_crop(Decoder& decoder, Crop& crop);

}  // namespace sbcformer
