find_package(CLI11 2.1 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(Threads REQUIRED)

add_executable(sbcformer
  agreement.cpp
  batch.cpp
  bench.cpp
  board.cpp
  class_folders.cpp
  classify.cpp
  escape.cpp
  eval.cpp
  info.cpp
  inputs.cpp
  labels_file.cpp
  main.cpp
  model_choice.cpp
  output.cpp
  prediction_printer.cpp
  progress_bar.cpp
  selftest.cpp)
target_link_libraries(sbcformer PRIVATE
  sbcformer_golden sbcformer_image sbcformer_runtime
  CLI11::CLI11 nlohmann_json::nlohmann_json Threads::Threads)
# Nothing here is hot, and the parsers' templates are slow to optimise.
target_compile_options(sbcformer PRIVATE -O1)

set(starter plants-xs.safetensors)
configure_file("${SBCFORMER_ROOT}/models/${starter}" "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${starter}"
  COPYONLY)
target_compile_definitions(sbcformer PRIVATE
  SBCFORMER_STARTER="${starter}" SBCFORMER_VERSION="${PROJECT_VERSION}")
