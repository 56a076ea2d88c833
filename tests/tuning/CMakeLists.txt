add_executable(tuning_tests candidates_test.cpp search_test.cpp)
target_link_libraries(tuning_tests PRIVATE sbcformer_tuner GTest::gtest_main GTest::gmock)
target_compile_definitions(tuning_tests PRIVATE EMULATED=$<BOOL:${CMAKE_CROSSCOMPILING}>)
gtest_discover_tests(tuning_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)
