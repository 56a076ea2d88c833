# Toolchain file for 64-bit Arm: any ARMv8.0 processor.
set(triplet aarch64-linux-gnu)
set(debian_architecture arm64)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_CXX_FLAGS_INIT "-march=armv8-a -mtune=cortex-a72")
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64)
include("${CMAKE_CURRENT_LIST_DIR}/cross.cmake")
