# One library a folder. Each uses only those before it.
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(fmt REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(CPUINFO REQUIRED IMPORTED_TARGET libcpuinfo)
pkg_check_modules(ZIP REQUIRED IMPORTED_TARGET minizip zlib)
pkg_check_modules(IMAGE_CODECS REQUIRED IMPORTED_TARGET
  libjpeg libpng libwebpdemux libwebp libexif zlib)

add_folder(runtime/base)
if(fmt_VERSION VERSION_LESS 11) # Those that base/formatting.cpp knows.
  target_include_directories(sbcformer_base SYSTEM PUBLIC
    $<TARGET_PROPERTY:fmt::fmt-header-only,INTERFACE_INCLUDE_DIRECTORIES>)
else()
  target_link_libraries(sbcformer_base PUBLIC fmt::fmt-header-only)
endif()
target_compile_definitions(sbcformer_base PRIVATE _FILE_OFFSET_BITS=64)

add_folder(runtime/kernels sbcformer_base sbcformer_cpu_kernels)
target_link_libraries(sbcformer_kernels PRIVATE PkgConfig::CPUINFO)

add_folder(runtime/checkpoint sbcformer_base)
target_compile_definitions(sbcformer_checkpoint PRIVATE _FILE_OFFSET_BITS=64)
target_link_libraries(sbcformer_checkpoint PRIVATE nlohmann_json::nlohmann_json PkgConfig::ZIP)

add_folder(runtime/image sbcformer_kernels)
target_link_libraries(sbcformer_image PRIVATE PkgConfig::IMAGE_CODECS)
# Fused multiply-adds, the default on Arm, would round some filter weights differently from Pillow.
set_source_files_properties(image/crop_axis.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=off)
# stb_image defines many functions that we do not call.
set_source_files_properties(image/stb_decoder.cpp PROPERTIES COMPILE_OPTIONS -Wno-unused-function)

add_folder(runtime/network sbcformer_checkpoint sbcformer_kernels)
add_folder(runtime/cpu sbcformer_network)

if(SBCFORMER_GPU)
  add_folder(runtime/gpu sbcformer_network sbcformer_gpu_kernels)
  target_sources(sbcformer_gpu PRIVATE ../schedules/passes/ptx.cpp)
  if(opencl IN_LIST gpu_libraries)
    find_path(OPENCL_INCLUDE_DIR CL/cl.h REQUIRED)
    target_include_directories(sbcformer_gpu SYSTEM PRIVATE "${OPENCL_INCLUDE_DIR}")
  else()
    set_source_files_properties(gpu/opencl_device.cpp PROPERTIES HEADER_FILE_ONLY ON)
  endif()
  target_compile_definitions(sbcformer_gpu PUBLIC SBCFORMER_GPU)
endif()

add_folder(runtime/tuning sbcformer_kernels)
target_link_libraries(sbcformer_tuning PRIVATE nlohmann_json::nlohmann_json)

add_folder(runtime/api
  sbcformer_cpu sbcformer_image sbcformer_tuning $<TARGET_NAME_IF_EXISTS:sbcformer_gpu>)
target_link_libraries(sbcformer_api PRIVATE Eigen3::Eigen)
set_source_files_properties(api/model.cpp tuning/saved_tuning.cpp
  PROPERTIES COMPILE_DEFINITIONS SBCFORMER_VERSION="${PROJECT_VERSION}")
