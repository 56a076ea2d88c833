# Builds the generated libraries that this configuration needs, and wraps them as
# sbcformer_cpu_kernels and, with SBCFORMER_GPU, sbcformer_gpu_kernels.
set(SBCFORMER_KERNEL_DIR "${PROJECT_BINARY_DIR}/kernels" CACHE PATH
  "Where the generator and its libraries are built; several builds can share it")
option(SBCFORMER_PREBUILT_KERNELS "Take the libraries in SBCFORMER_KERNEL_DIR as they are" OFF)

set(halide_runtime halide_${SBCFORMER_ARCHITECTURE})
if(SBCFORMER_ARCHITECTURE STREQUAL "aarch64")
  set(cpu_libraries neon neon_a53 neon_int8 neon7_int8 neondot_int8)
elseif(SBCFORMER_ARCHITECTURE STREQUAL "armhf")
  set(cpu_libraries neon32 neon32_int8)
else()
  set(cpu_libraries sse41 avx avx2 avx512 avx512_paired
    sse41_int8 avx2_int8 avxvnni_int8 vnni_int8 vnni7_int8)
endif()
if(SBCFORMER_GPU AND SBCFORMER_ARCHITECTURE STREQUAL "x86_64")
  set(gpu_libraries cuda opencl)
elseif(SBCFORMER_GPU AND SBCFORMER_ARCHITECTURE STREQUAL "aarch64")
  set(gpu_libraries cuda_aarch64)
elseif(SBCFORMER_GPU)
  message(FATAL_ERROR "SBCFORMER_GPU needs a 64-bit system")
endif()

set(libraries ${halide_runtime} ${cpu_libraries} ${gpu_libraries})
if(NOT SBCFORMER_PREBUILT_KERNELS)
  if(CMAKE_CROSSCOMPILING OR CMAKE_TOOLCHAIN_FILE)
    # CMake has exported that toolchain's compilers, but the generator runs on the host.
    unset(ENV{CC})
    unset(ENV{CXX})
  endif()
  set(halide "$ENV{Halide_DIR}")
  if(Halide_DIR)
    set(halide "${Halide_DIR}")
  endif()
  if(halide)
    file(REAL_PATH "${halide}" halide EXPAND_TILDE)
  endif()
  execute_process(
    COMMAND "${CMAKE_COMMAND}" -S "${PROJECT_SOURCE_DIR}/schedules" -B "${SBCFORMER_KERNEL_DIR}"
      -G "${CMAKE_GENERATOR}" "-DCMAKE_PREFIX_PATH=${CMAKE_PREFIX_PATH}" --log-level=WARNING
      "-DSBCFORMER_HALIDE:PATH=${halide}"
    COMMAND_ERROR_IS_FATAL ANY)
  list(TRANSFORM libraries PREPEND "${SBCFORMER_KERNEL_DIR}/" OUTPUT_VARIABLE stems)
  list(TRANSFORM stems APPEND ".a" OUTPUT_VARIABLE archives)
  list(TRANSFORM stems APPEND ".cpp" OUTPUT_VARIABLE tables)
  list(POP_FRONT tables) # Halide's runtime has none.
  list(TRANSFORM tables REPLACE "cpp$" h OUTPUT_VARIABLE headers)
  add_custom_target(generate_kernels
    COMMAND "${CMAKE_COMMAND}" --build "${SBCFORMER_KERNEL_DIR}" --target ${libraries}
    BYPRODUCTS ${archives} ${headers} ${tables}
    USES_TERMINAL VERBATIM)
endif()

function(wrap_generated_libraries target)
  add_library(${target} STATIC)
  foreach(name IN LISTS ARGN)
    target_sources(${target} PRIVATE "${SBCFORMER_KERNEL_DIR}/${name}.cpp")
    target_link_libraries(${target} PUBLIC "${SBCFORMER_KERNEL_DIR}/${name}.a")
  endforeach()
  target_link_libraries(${target} PUBLIC
    "${SBCFORMER_KERNEL_DIR}/${halide_runtime}.a" Threads::Threads ${CMAKE_DL_LIBS})
  target_include_directories(${target} SYSTEM PUBLIC "${SBCFORMER_KERNEL_DIR}/include")
endfunction()

find_package(Threads REQUIRED)
wrap_generated_libraries(sbcformer_cpu_kernels ${cpu_libraries})
if(SBCFORMER_GPU)
  wrap_generated_libraries(sbcformer_gpu_kernels ${gpu_libraries})
endif()

# `cmake --install BUILD --component kernels` installs these alone.
include(GNUInstallDirs)
foreach(name IN LISTS libraries)
  install(FILES "${SBCFORMER_KERNEL_DIR}/${name}.a" RENAME lib${name}.a
    DESTINATION "${CMAKE_INSTALL_LIBDIR}/sbcformer" COMPONENT kernels EXCLUDE_FROM_ALL)
endforeach()
foreach(header IN LISTS cpu_libraries gpu_libraries ITEMS include/HalideRuntime)
  install(FILES "${SBCFORMER_KERNEL_DIR}/${header}.h"
    DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/sbcformer/kernels" COMPONENT kernels EXCLUDE_FROM_ALL)
endforeach()
