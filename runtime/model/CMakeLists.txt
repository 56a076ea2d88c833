# Where tensors come from. It needs no kernels.
find_package(fmt REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(ZIP REQUIRED IMPORTED_TARGET minizip zlib)

add_library(sbcformer_model_files STATIC
  ../atomic_file.cpp
  formula.cpp
  imagenet_classes.cpp
  model_file.cpp
  pickle.cpp
  pickled_tensors.cpp
  preprocessing.cpp
  read_only_file.cpp
  safetensors.cpp
  safetensors_writer.cpp
  stored_tensors.cpp
  tensor_names.cpp
  torch_checkpoint.cpp
  variant.cpp
  zip_archive.cpp)
target_compile_definitions(sbcformer_model_files PRIVATE _FILE_OFFSET_BITS=64)
target_link_libraries(sbcformer_model_files
  PUBLIC fmt::fmt-header-only
  PRIVATE nlohmann_json::nlohmann_json PkgConfig::ZIP)
