find_package(fmt REQUIRED)
add_executable(cli_tests stall_timer_test.cpp)
target_link_libraries(cli_tests PRIVATE fmt::fmt-header-only GTest::gtest_main)
gtest_discover_tests(cli_tests DISCOVERY_MODE PRE_TEST)
