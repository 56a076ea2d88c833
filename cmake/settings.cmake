# Compiler settings shared by the product and by the generator, which is built for the host.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers -Wno-psabi)
cmake_path(GET CMAKE_CURRENT_LIST_DIR PARENT_PATH SBCFORMER_ROOT)
include_directories("${SBCFORMER_ROOT}")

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
