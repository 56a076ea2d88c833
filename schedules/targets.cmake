# Every library that can be generated: its name, Halide target and parameter file.
macro(sbcformer_library name halide_target source)
  list(APPEND SBCFORMER_ALL_LIBRARIES ${name})
  set(SBCFORMER_LIBRARY_${name} ${halide_target} ${source})
endmacro()

sbcformer_library(halide_x86_64 x86-64-linux --runtime)
sbcformer_library(sse41 x86-64-linux-sse41 x86/sse41.json)
sbcformer_library(avx x86-64-linux-sse41-avx x86/avx.json)
sbcformer_library(avx2 x86-64-linux-sse41-avx-avx2-fma-f16c x86/avx2.json)
sbcformer_library(avx512 x86-64-linux-sse41-avx-avx2-fma-f16c-avx512-avx512_skylake x86/avx512.json)
sbcformer_library(cuda x86-64-linux-cuda-cuda_capability_75 cuda/cuda.json)
sbcformer_library(opencl x86-64-linux-opencl cuda/cuda.json)

sbcformer_library(halide_aarch64 arm-64-linux --runtime)
sbcformer_library(neon arm-64-linux cortex_a72/aarch64.json)
sbcformer_library(halide_armhf arm-32-linux --runtime)
sbcformer_library(neon32 arm-32-linux cortex_a72/armhf.json)
