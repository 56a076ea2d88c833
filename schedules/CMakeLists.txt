# The generator and the libraries that it writes. This is a project of its own, always built for the
# host, so that every preset of the product, cross builds too, shares one copy of each library.
cmake_minimum_required(VERSION 3.28)
project(sbcformer_kernels LANGUAGES C CXX)
include(../cmake/settings.cmake)
include(targets.cmake)

# The product's Halide_DIR has another name here, since CMake would pass over a wrong one in silence.
if(SBCFORMER_HALIDE)
  foreach(earlier Halide_DIR HalideHelpers_DIR HALIDE_RUNTIME_HEADER)
    unset(${earlier} CACHE)
  endforeach()
  find_package(Halide 21 REQUIRED COMPONENTS Halide PATHS "${SBCFORMER_HALIDE}" NO_DEFAULT_PATH)
else()
  # On PATH, CMake would find the wheel's wrapper package, which needs Python's development headers.
  find_package(Halide 21 QUIET COMPONENTS Halide NO_SYSTEM_ENVIRONMENT_PATH)
endif()
if(NOT Halide_FOUND)
  find_package(Python3 QUIET COMPONENTS Interpreter)
  list(PREPEND CMAKE_PREFIX_PATH "${Python3_SITEARCH}/halide/lib64/cmake")
  find_package(Halide 21 QUIET COMPONENTS Halide NO_SYSTEM_ENVIRONMENT_PATH)
endif()
if(NOT Halide_FOUND)
  message(FATAL_ERROR "Halide 21 is needed. Unpack a release from "
    "https://github.com/halide/Halide/releases, and set Halide_DIR to its lib/cmake/Halide. "
    "On x86-64 with Python 3.11 to 3.13, `pip install halide==21.0.0` will do too.")
endif()
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)

add_executable(sbcformer-generate
  compiler.cpp
  generate.cpp
  operations.cpp
  parameter_file.cpp
  cortex_a72/neon_loops.cpp
  cortex_a72/zero_border.cpp
  cortex_a72/paired_products.cpp
  cpu/autoscheduled.cpp
  cpu/int8_loops.cpp
  cpu/network_kernels.cpp
  cpu/support_kernels.cpp
  cpu/weight_stream.cpp
  cuda/dependent_launch.cpp
  cuda/network_kernels.cpp)
target_link_libraries(sbcformer-generate PRIVATE
  Halide::Halide fmt::fmt-header-only nlohmann_json::nlohmann_json)
target_precompile_headers(sbcformer-generate PRIVATE <Halide.h>)
set_source_files_properties(parameter_file.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
target_compile_definitions(sbcformer-generate PRIVATE
  SBCFORMER_ADAMS2019="$<TARGET_FILE_DIR:Halide::Halide>/libautoschedule_adams2019.so")

function(add_generated_library name halide_target source)
  set(outputs "${name}.a")
  if(NOT source STREQUAL "--runtime")
    cmake_path(ABSOLUTE_PATH source)
    set(parameter_file "${source}")
    list(APPEND outputs "${name}.cpp" "${name}.h")
    file(GLOB tuned CONFIGURE_DEPENDS "tuned/${name}.json")
  endif()
  add_custom_command(OUTPUT ${outputs}
    COMMAND sbcformer-generate "${source}" ${name} ${halide_target} "${PROJECT_BINARY_DIR}" ${tuned}
    DEPENDS sbcformer-generate ${parameter_file} ${tuned}
    COMMENT "Generating the ${name} library"
    VERBATIM)
  add_custom_target(${name} DEPENDS ${outputs})
endfunction()

# libraries.json tells the wide search how each is made.
set(recipes "{}")
foreach(name IN LISTS SBCFORMER_ALL_LIBRARIES)
  add_generated_library(${name} ${SBCFORMER_LIBRARY_${name}})
  list(POP_FRONT SBCFORMER_LIBRARY_${name} halide_target source)
  string(JSON recipes SET "${recipes}" ${name}
    "{\"halide_target\": \"${halide_target}\", \"parameters\": \"${PROJECT_SOURCE_DIR}/${source}\"}")
endforeach()
file(WRITE "${PROJECT_BINARY_DIR}/libraries.json" "${recipes}")

# The product needs this one header of Halide's, for the layout of a buffer's description.
get_target_property(halide_includes Halide::Runtime HEADER_DIRS)
find_file(HALIDE_RUNTIME_HEADER HalideRuntime.h PATHS ${halide_includes} NO_DEFAULT_PATH REQUIRED)
configure_file("${HALIDE_RUNTIME_HEADER}" include/HalideRuntime.h COPYONLY)
