cmake_minimum_required(VERSION 3.28)
project(sbcformer VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "Image classification with SBCFormer")

option(SBCFORMER_GPU "Build the CUDA and OpenCL targets" OFF)
option(SBCFORMER_PYTHON "Build the Python module" OFF)
option(SBCFORMER_TESTS "Build the tests and the kernel benchmarks" ON)

include(cmake/settings.cmake)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
# The command, the shared library and the Python module are linked from the same objects.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_options(-fno-semantic-interposition)

include(cmake/kernels.cmake)
add_subdirectory(runtime)
add_subdirectory(autotune)
add_subdirectory(apps/golden)
add_subdirectory(apps/cli)
if(SBCFORMER_PYTHON)
  add_subdirectory(apps/python)
endif()
add_subdirectory(apps/benchmarks/cost_model EXCLUDE_FROM_ALL)
include(cmake/package/install.cmake)
include(cmake/package/debian.cmake)

if(SBCFORMER_TESTS)
  enable_testing()
  add_subdirectory(tests EXCLUDE_FROM_ALL)
  if(NOT CMAKE_CROSSCOMPILING)
    add_subdirectory(apps/benchmarks EXCLUDE_FROM_ALL)
  endif()
endif()
