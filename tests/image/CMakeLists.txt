find_package(JPEG REQUIRED)

add_executable(image_tests crop_test.cpp frame_splitter_test.cpp guard_pages_test.cpp jpeg_test.cpp
  memory_budget_test.cpp motion_test.cpp resample_test.cpp)
target_link_libraries(image_tests PRIVATE sbcformer_tasks JPEG::JPEG GTest::gmock_main)
gtest_discover_tests(image_tests DISCOVERY_MODE PRE_TEST)

add_executable(sbcformer-crop crop_tool.cpp)
target_link_libraries(sbcformer-crop PRIVATE sbcformer_image)
