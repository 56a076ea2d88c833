# What the Arm toolchain files share: Debian's cross compiler for `triplet`, the libraries that
# `run` unpacks into build/sysroots, and a static link, so that a program is one file to copy.
# The shared library takes in the same archives, and needs only the C and C++ libraries.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_C_COMPILER ${triplet}-gcc)
set(CMAKE_CXX_COMPILER ${triplet}-g++)

cmake_path(GET CMAKE_CURRENT_LIST_DIR PARENT_PATH repository)
set(CMAKE_SYSROOT "${repository}/build/sysroots/${triplet}")
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
set(ENV{PKG_CONFIG_SYSROOT_DIR} "${CMAKE_SYSROOT}")
set(ENV{PKG_CONFIG_LIBDIR} "${CMAKE_SYSROOT}/usr/lib/${triplet}/pkgconfig")

# A Raspberry Pi 5's kernel has 16 KiB pages, for 32-bit programs too.
set(CMAKE_SHARED_LINKER_FLAGS_INIT "-Wl,--gc-sections,-z,max-page-size=65536")
set(CMAKE_MODULE_LINKER_FLAGS_INIT "${CMAKE_SHARED_LINKER_FLAGS_INIT}")
set(SBCFORMER_STATIC_MOSQUITTO ON)
set(static "-static")
if(SBCFORMER_GPU) # The driver is a shared library, and needs the system's own C library.
  set(static "")
endif()
set(CMAKE_EXE_LINKER_FLAGS_INIT "${static} ${CMAKE_SHARED_LINKER_FLAGS_INIT}")
