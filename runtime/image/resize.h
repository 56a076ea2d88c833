// Streams a decoder's rows through the two passes of the resize, into the upright crop.
#pragma once

#include "runtime/image/crop.h"
#include "runtime/image/decoder.h"
#include "runtime/image/picture.h"

namespace sbcformer {

void resize_and_crop(Decoder& decoder, Crop& crop);
Picture resize_view(Decoder& decoder, const std::function<View(Size)>& choose);

}  // namespace sbcformer
