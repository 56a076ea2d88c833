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
  model.cpp
  network.cpp
  packing.cpp
  pages.cpp
  program_builder.cpp
  quantizing.cpp
  targets.cpp
  tensor_table.cpp)
target_link_libraries(sbcformer_runtime PUBLIC sbcformer_cpu_kernels sbcformer_model_files)
add_subdirectory(tuning)

if(SBCFORMER_GPU)
  add_subdirectory(gpu)
endif()
