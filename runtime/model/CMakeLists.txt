# Where tensors come from. It needs no kernels.
find_package(fmt REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)

add_library(sbcformer_model_files STATIC
  ../atomic_file.cpp
  formula.cpp
  model_file.cpp
  safetensors.cpp
  safetensors_header.cpp
  safetensors_writer.cpp
  variant.cpp)
target_compile_definitions(sbcformer_model_files PRIVATE _FILE_OFFSET_BITS=64)
target_link_libraries(sbcformer_model_files
  PUBLIC fmt::fmt-header-only
  PRIVATE nlohmann_json::nlohmann_json)
