# Compiler settings shared by the product and by the generator, which is built for the host.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers -Wno-psabi)
cmake_path(GET CMAKE_CURRENT_LIST_DIR PARENT_PATH SBCFORMER_ROOT)
include_directories("${SBCFORMER_ROOT}")
