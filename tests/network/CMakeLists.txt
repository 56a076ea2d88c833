add_executable(network_tests
  caches_test.cpp
  golden_test.cpp
  int8_test.cpp
  kernel_test.cpp
  naive_layer.cpp
  plan_test.cpp)
target_link_libraries(network_tests PRIVATE
  sbcformer_golden sbcformer_api GTest::gtest_main GTest::gmock)
gtest_discover_tests(network_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)

# Apart, because it replaces operator new.
add_executable(allocation_test allocation_test.cpp)
target_link_libraries(allocation_test PRIVATE sbcformer_api GTest::gtest_main)
gtest_discover_tests(allocation_test DISCOVERY_MODE PRE_TEST)

# Apart, because the others choose their targets as the program starts.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  add_executable(dispatch_test dispatch_test.cpp)
  target_link_libraries(dispatch_test PRIVATE sbcformer_api GTest::gtest_main)
  gtest_discover_tests(dispatch_test DISCOVERY_MODE PRE_TEST)
endif()

if(SBCFORMER_GPU)
  find_program(PTXAS ptxas PATHS /usr/local/cuda/bin)
  target_sources(network_tests PRIVATE cuda_test.cpp)
  target_compile_definitions(network_tests PRIVATE PTXAS="${PTXAS}")
  if(PTXAS)
    cmake_path(GET PTXAS PARENT_PATH toolkit_programs)
    target_compile_options(network_tests PRIVATE "-idirafter${toolkit_programs}/../include")
  endif()
endif()
