add_executable(cli_tests outbox_test.cpp stall_timer_test.cpp)
target_link_libraries(cli_tests PRIVATE sbcformer_tasks GTest::gtest_main)
gtest_discover_tests(cli_tests DISCOVERY_MODE PRE_TEST)
