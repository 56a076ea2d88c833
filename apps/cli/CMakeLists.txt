find_package(CLI11 2.1 REQUIRED)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(UTF8PROC REQUIRED IMPORTED_TARGET libutf8proc)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(sbcformer ${sources})
target_link_libraries(sbcformer PRIVATE
  sbcformer_golden sbcformer_image sbcformer_runtime sbcformer_tuner
  CLI11::CLI11 Eigen3::Eigen nlohmann_json::nlohmann_json PkgConfig::UTF8PROC Threads::Threads)
# Nothing here is hot, and the parsers' templates are slow to optimise.
target_compile_options(sbcformer PRIVATE -O1)
# fit's solver is the exception.
set_source_files_properties(fit/logistic_regression.cpp PROPERTIES COMPILE_OPTIONS -O2)

set(starter plants-xs.safetensors)
configure_file("${SBCFORMER_ROOT}/models/${starter}" "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${starter}"
  COPYONLY)
target_compile_definitions(sbcformer PRIVATE SBCFORMER_VERSION="${PROJECT_VERSION}")
