#include "runtime/gpu/cuda_driver.h"

namespace sbcformer::cuda {

const SharedLibrary& library() {
  static const SharedLibrary kLibrary("libcuda.so.1", "NVIDIA driver");
  return kLibrary;
}

void throw_error(const char* function, int status) {
  const char* cause = nullptr;
  library().find<int(int, const char**)>("cuGetErrorString")(status, &cause);
  if (status == kOutOfMemory) cause = "the GPU has too little free memory";
  throw Error("{} (error {} from {})", cause != nullptr ? cause : "CUDA failed", status, function);
}

const Driver& driver() {
  static const Driver kDriver;
  return kDriver;
}

}  // namespace sbcformer::cuda
