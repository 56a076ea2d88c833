find_package(fmt REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(IMAGE_CODECS REQUIRED IMPORTED_TARGET libjpeg libwebpdemux libwebp libexif zlib)

add_library(sbcformer_image STATIC
  bmp_decoder.cpp
  crop.cpp
  crop_axis.cpp
  format.cpp
  gif_decoder.cpp
  jpeg_decoder.cpp
  normalize.cpp
  orientation.cpp
  png_decoder.cpp
  pnm_decoder.cpp
  resample.cpp
  resize.cpp
  stb_decoder.cpp
  webp_decoder.cpp)
target_link_libraries(sbcformer_image
  PUBLIC fmt::fmt-header-only
  PRIVATE sbcformer_cpu_kernels PkgConfig::IMAGE_CODECS)

# Fused multiply-adds, the default on Arm, would round some filter weights differently from Pillow.
set_source_files_properties(crop_axis.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=off)
# stb_image defines many functions that we do not call.
set_source_files_properties(stb_decoder.cpp PROPERTIES COMPILE_OPTIONS -Wno-unused-function)
