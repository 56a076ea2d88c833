// The arithmetic of the dense layers.
#pragma once

#include <string_view>

namespace sbcformer {

enum class Precision { kFp32, kInt8 };

inline std::string_view name_of(Precision precision) {
  return precision == Precision::kInt8 ? "int8" : "fp32";
}

}  // namespace sbcformer
