# The generator and the libraries that it writes. This is a project of its own, always built for the
# host, so that every preset of the product, cross builds too, shares one copy of each library.
cmake_minimum_required(VERSION 4.4)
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

# Halide.h is slow to compile, so all folders share one precompiled copy.
function(halide_folder folder)
  add_folder(${folder} ${ARGN})
  target_link_libraries(${target} PUBLIC Halide::Halide fmt::fmt-header-only)
  if(folder STREQUAL "generators")
    target_precompile_headers(${target} PRIVATE <Halide.h>)
  else()
    target_precompile_headers(${target} REUSE_FROM sbcformer_generators)
  endif()
endfunction()

halide_folder(generators)
halide_folder(schedules/passes)
halide_folder(schedules/cpu sbcformer_generators sbcformer_passes)
halide_folder(schedules/neon sbcformer_cpu)
halide_folder(schedules/cuda sbcformer_generators sbcformer_passes)
set_source_files_properties(cpu/autoscheduled.cpp PROPERTIES COMPILE_DEFINITIONS
  SBCFORMER_ADAMS2019="$<TARGET_FILE_DIR:Halide::Halide>/libautoschedule_adams2019.so")

file(GLOB sources CONFIGURE_DEPENDS compiler/*.cpp)
add_executable(sbcformer-generate ${sources})
target_link_libraries(sbcformer-generate PRIVATE
  sbcformer_neon sbcformer_cuda nlohmann_json::nlohmann_json)
target_precompile_headers(sbcformer-generate REUSE_FROM sbcformer_generators)
set_source_files_properties(compiler/parameter_file.cpp compiler/parameter_keys.cpp passes/ptx.cpp
  PROPERTIES SKIP_PRECOMPILE_HEADERS ON)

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
