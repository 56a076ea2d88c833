// Model, with what only the project's own tools need of it.
#pragma once

#include <string_view>

#include "runtime/include/sbcformer/sbcformer.hpp"
#include "runtime/model/tensor_source.h"
#include "runtime/model/variant.h"
#include "runtime/precision.h"

namespace sbcformer {

inline constexpr std::string_view kStarterFile = "plants-xs.safetensors";

}  // namespace sbcformer
