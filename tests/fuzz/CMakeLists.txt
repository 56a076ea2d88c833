# libFuzzer targets, as a project of their own: they need clang, and only the parsers.
# Each NAME_fuzzer.cpp lists what it needs in comments:
#   // Sources: GLOB...     relative to the repository's root
#   // Packages: NAME...    for pkg-config
cmake_minimum_required(VERSION 4.4)
if(NOT CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  return()
endif()
project(sbcformer_fuzz LANGUAGES CXX)

include(../../cmake/settings.cmake)
include_directories("${SBCFORMER_ROOT}/runtime/include")
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
add_compile_options(-O1 -g1 -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
add_compile_definitions(_GLIBCXX_ASSERTIONS)
add_link_options(-fsanitize=fuzzer,address,undefined)

function(append_listed fuzzer heading list)
  file(STRINGS "${fuzzer}" lines REGEX "^// ${heading}: ")
  string(REGEX REPLACE "// ${heading}: " "" words "${lines}")
  string(REPLACE " " ";" words "${words}")
  set(${list} ${${list}} ${words} PARENT_SCOPE)
endfunction()

set(packages fmt)
file(GLOB fuzzers CONFIGURE_DEPENDS *_fuzzer.cpp)
foreach(fuzzer IN LISTS fuzzers)
  append_listed("${fuzzer}" Sources patterns)
  append_listed("${fuzzer}" Packages packages)
  cmake_path(GET fuzzer STEM name)
  add_executable(${name} "${fuzzer}")
  target_link_libraries(${name} PRIVATE parsers)
endforeach()

find_package(PkgConfig REQUIRED)
pkg_check_modules(PACKAGES REQUIRED IMPORTED_TARGET ${packages})
list(TRANSFORM patterns PREPEND "${SBCFORMER_ROOT}/")
file(GLOB sources ${patterns})
add_library(parsers STATIC ${sources})
target_link_libraries(parsers PUBLIC PkgConfig::PACKAGES)
target_compile_options(parsers PRIVATE -Wno-unused-function)
