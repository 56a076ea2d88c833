# Compiler settings shared by the product and by the generator, which is built for the host.
set(CMAKE_C_STANDARD 23)
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers -Wno-psabi)
cmake_path(GET CMAKE_CURRENT_LIST_DIR PARENT_PATH SBCFORMER_ROOT)
include_directories("${SBCFORMER_ROOT}")

# What lies beside the program, or in share/sbcformer: the models, their cards and a photo to try.
set(SBCFORMER_MODELS models/general-xs.md models/general-xs.safetensors
  models/plants-xs.md models/plants-xs.safetensors docs/samples/cat.jpg)
list(TRANSFORM SBCFORMER_MODELS PREPEND "${SBCFORMER_ROOT}/")

# CMAKE_SYSTEM_PROCESSOR is the kernel's, and a 32-bit Raspberry Pi OS often has a 64-bit one.
if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm)")
  set(SBCFORMER_ARCHITECTURE x86_64)
elseif(CMAKE_SIZEOF_VOID_P EQUAL 8)
  set(SBCFORMER_ARCHITECTURE aarch64)
else()
  set(SBCFORMER_ARCHITECTURE armhf)
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
    add_compile_options(-mfp16-format=ieee) # Halide's headers assume that these have _Float16.
  endif()
  if(NOT CMAKE_CROSSCOMPILING)
    # As in armhf.cmake. That system's compiler targets ARMv6, which lacks some atomic operations.
    add_compile_options(-march=armv7-a+fp -D_FILE_OFFSET_BITS=64)
  endif()
endif()

# Packages and Arm programs must run with the libraries of Debian 12, and so take its compiler.
set(oldest_gcc 12)
if(SBCFORMER_ARCHITECTURE STREQUAL x86_64 AND NOT triplet)
  set(oldest_gcc 16)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS oldest_gcc)
  message(FATAL_ERROR "GCC ${oldest_gcc} or later is needed, and ${CMAKE_CXX_COMPILER} is "
    "${CMAKE_CXX_COMPILER_VERSION}. Put it first on PATH, and delete the build folder.")
endif()

# add_folder(FOLDER LIBRARY...): the static library sbcformer_NAME of all sources in a folder, which
# may use those libraries. Sets `target` to its name. tests/layout checks the order of the folders.
macro(add_folder folder)
  get_filename_component(target "${folder}" NAME)
  set(target sbcformer_${target})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${SBCFORMER_ROOT}/${folder}/*.cpp")
  add_library(${target} STATIC ${sources})
  target_link_libraries(${target} PUBLIC ${ARGN})
endmacro()
