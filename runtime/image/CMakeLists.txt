find_package(fmt REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(IMAGE_CODECS REQUIRED IMPORTED_TARGET
  libjpeg libpng libwebpdemux libwebp libexif zlib)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(sbcformer_image STATIC ${sources} ../cgroups.cpp)
target_link_libraries(sbcformer_image
  PUBLIC fmt::fmt-header-only
  PRIVATE sbcformer_cpu_kernels PkgConfig::IMAGE_CODECS)

# Fused multiply-adds, the default on Arm, would round some filter weights differently from Pillow.
set_source_files_properties(crop_axis.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=off)
# stb_image defines many functions that we do not call.
set_source_files_properties(stb_decoder.cpp PROPERTIES COMPILE_OPTIONS -Wno-unused-function)
