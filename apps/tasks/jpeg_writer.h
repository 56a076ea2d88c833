// Pictures for people to look at.
#pragma once

#include <string>

#include "runtime/include/sbcformer/types.hpp"

namespace sbcformer::tasks {

// The pixels are kRgb or kRgbx, without padding.
std::string jpeg_of(const Pixels& pixels, int quality);

}  // namespace sbcformer::tasks
