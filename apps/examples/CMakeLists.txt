# A project of its own, to copy:  cmake -S apps/examples -B build/examples
cmake_minimum_required(VERSION 3.16)
project(sbcformer_examples LANGUAGES C CXX)

if(NOT TARGET sbcformer::sbcformer)
  find_package(sbcformer REQUIRED)
endif()

add_executable(classify_c classify.c)
target_link_libraries(classify_c PRIVATE sbcformer::sbcformer)

add_executable(classify_cpp classify.cpp)
target_compile_features(classify_cpp PRIVATE cxx_std_20)
target_link_libraries(classify_cpp PRIVATE sbcformer::sbcformer)
