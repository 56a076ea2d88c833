add_executable(board_tests board_test.cpp)
target_link_libraries(board_tests PRIVATE sbcformer_board GTest::gtest_main)
gtest_discover_tests(board_tests DISCOVERY_MODE PRE_TEST)
