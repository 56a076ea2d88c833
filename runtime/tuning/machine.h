// What a profile belongs to.
#pragma once

#include <string>

namespace sbcformer {

// The processor's model and its number of cores. The same on all boards of one kind.
std::string cpu_name();

// The version, and a hash of all CPU kernels' parameters.
std::string build_name();

}  // namespace sbcformer
