find_package(CLI11 2.1 REQUIRED)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(Threads REQUIRED)
# Static by choice: Debian 12 and 13 have no shared version in common, and one package serves both.
find_library(UTF8PROC_LIBRARY NAMES libutf8proc.a utf8proc REQUIRED)
find_path(UTF8PROC_INCLUDE_DIR utf8proc.h REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(sbcformer ${sources})
target_link_libraries(sbcformer PRIVATE
  sbcformer_golden sbcformer_image sbcformer_runtime sbcformer_tuner
  CLI11::CLI11 Eigen3::Eigen nlohmann_json::nlohmann_json Threads::Threads "${UTF8PROC_LIBRARY}")
target_include_directories(sbcformer SYSTEM PRIVATE "${UTF8PROC_INCLUDE_DIR}")
# Nothing here is hot, and the parsers' templates are slow to optimise.
target_compile_options(sbcformer PRIVATE -O1)
# fit's solver and its search for scenes are the exceptions.
set_source_files_properties(fit/logistic_regression.cpp fit/scenes.cpp
  PROPERTIES COMPILE_OPTIONS -O2)

set(starter plants-xs.safetensors)
configure_file("${SBCFORMER_ROOT}/models/${starter}" "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${starter}"
  COPYONLY)
target_compile_definitions(sbcformer PRIVATE SBCFORMER_VERSION="${PROJECT_VERSION}")
