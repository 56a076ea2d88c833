find_package(GTest REQUIRED)
find_package(nlohmann_json REQUIRED)
include(GoogleTest)
add_compile_definitions(SBCFORMER_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

add_subdirectory(cost_model)
add_subdirectory(image)
add_subdirectory(model)
add_subdirectory(network)

add_custom_target(tests DEPENDS sbcformer sbcformer-crop cache_tests image_tests model_tests network_tests allocation_test)
if(NOT CMAKE_CROSSCOMPILING)
  add_dependencies(tests kernel_benchmarks)
endif()
