add_executable(context_tests context_test.cpp)
target_link_libraries(context_tests PRIVATE sbcformer_api GTest::gtest_main GTest::gmock)
gtest_discover_tests(context_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)

add_executable(library_tests c_interface_test.cpp)
target_link_libraries(library_tests PRIVATE GTest::gtest_main GTest::gmock)
gtest_discover_tests(library_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)

if(CMAKE_CROSSCOMPILING)
  # These programs are static.
  target_include_directories(library_tests PRIVATE "${PROJECT_SOURCE_DIR}/runtime/include")
  target_link_libraries(library_tests PRIVATE sbcformer_api)
  return()
endif()
target_link_libraries(library_tests PRIVATE sbcformer::sbcformer)

add_subdirectory("${PROJECT_SOURCE_DIR}/apps/examples" examples)
set_target_properties(classify_c PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_compile_options(classify_c PRIVATE -Wpedantic -Werror)
# A test moves the library, and not every linker lets LD_LIBRARY_PATH win by default.
target_link_options(classify_c PRIVATE LINKER:--enable-new-dtags)

add_executable(time_interfaces time_interfaces.cpp)
target_link_libraries(time_interfaces PRIVATE sbcformer::sbcformer)

# What the pytest files here run.
add_custom_target(library_clients
  DEPENDS classify_c classify_cpp $<TARGET_NAME_IF_EXISTS:sbcformer_python>)
