add_subdirectory(model)
add_subdirectory(image)

# Calling a kernel, which the resize needs as well as the network.
target_sources(sbcformer_cpu_kernels PRIVATE
  cpu/instruction_sets.cpp
  kernel_call.cpp
  program.cpp)
find_package(fmt REQUIRED)
target_link_libraries(sbcformer_cpu_kernels PUBLIC fmt::fmt-header-only)

add_library(sbcformer_runtime STATIC
  arena.cpp
  context.cpp
  cpu/bands.cpp
  cpu/cores.cpp
  cpu/cpu_backend.cpp
  cpu/shared_bands.cpp
  cpu/thread_pool.cpp
  cpu/work_split.cpp
  default_model.cpp
  forks.cpp
  levels.cpp
  model.cpp
  network.cpp
  packing.cpp
  pages.cpp
  program_builder.cpp
  quantizing.cpp
  targets.cpp
  tensor_table.cpp
  unused_weights.cpp
  save_model.cpp
  top_classes.cpp)
target_link_libraries(sbcformer_runtime
  PUBLIC sbcformer_cpu_kernels sbcformer_image sbcformer_model_files)
set_source_files_properties(model.cpp
  PROPERTIES COMPILE_DEFINITIONS SBCFORMER_VERSION="${PROJECT_VERSION}")
add_subdirectory(tuning)

if(SBCFORMER_GPU)
  add_subdirectory(gpu)
endif()

# libsbcformer.so: the C interface, which pulls in the C++ one.
add_library(sbcformer_shared SHARED c_interface.cpp)
add_library(sbcformer::sbcformer ALIAS sbcformer_shared)
target_link_libraries(sbcformer_shared PRIVATE sbcformer_runtime)
target_include_directories(sbcformer_shared INTERFACE
  "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>" "$<INSTALL_INTERFACE:include>")
set(exports "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
target_link_options(sbcformer_shared PRIVATE
  "LINKER:--version-script=${exports},--no-undefined,--gc-sections")
set_target_properties(sbcformer_shared PROPERTIES
  OUTPUT_NAME sbcformer EXPORT_NAME sbcformer VERSION ${PROJECT_VERSION} SOVERSION 0
  LINK_DEPENDS "${exports}"
  # Beside the starter.
  LIBRARY_OUTPUT_DIRECTORY "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
