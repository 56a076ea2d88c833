add_executable(cache_tests caches_test.cpp)
target_link_libraries(cache_tests PRIVATE GTest::gtest_main)
gtest_discover_tests(cache_tests DISCOVERY_MODE PRE_TEST)
