find_path(OPENCL_INCLUDE_DIR CL/cl.h REQUIRED)

target_sources(sbcformer_runtime PRIVATE
  cuda_device.cpp
  cuda_driver.cpp
  gpu_targets.cpp
  launch_recorder.cpp
  opencl_device.cpp
  ptx.cpp)
target_include_directories(sbcformer_runtime SYSTEM PRIVATE "${OPENCL_INCLUDE_DIR}")
target_compile_definitions(sbcformer_runtime PUBLIC SBCFORMER_GPU)
target_link_libraries(sbcformer_runtime PUBLIC sbcformer_gpu_kernels)
