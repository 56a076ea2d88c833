# The compiled part of a wheel; pyproject.toml points here. With sbcformer_DIR it takes an installed
# library and command, so that the wheels for several Pythons share one build of them.
cmake_minimum_required(VERSION 4.4)
project(sbcformer_wheel LANGUAGES C CXX)
include(../settings.cmake)

if(sbcformer_DIR)
  find_package(sbcformer REQUIRED)
  set(command sbcformer::command)
  # FindPython would put the emulator before this build's Python, which already starts its own.
  set(CMAKE_CROSSCOMPILING_EMULATOR env)
else()
  set(SBCFORMER_TESTS OFF)
  # pip's build environment is on this path, and Debian's CMake does not look into lib64.
  list(TRANSFORM CMAKE_PREFIX_PATH APPEND /halide/lib64/cmake OUTPUT_VARIABLE halide_folders)
  list(APPEND CMAKE_PREFIX_PATH ${halide_folders})
  add_subdirectory("${SBCFORMER_ROOT}" product)
  set(command sbcformer)
endif()
add_subdirectory("${SBCFORMER_ROOT}/apps/python" python)
set_target_properties(sbcformer_python PROPERTIES INSTALL_RPATH "$ORIGIN")
add_custom_target(wheel)
add_dependencies(wheel sbcformer_python ${command})

# All in one folder, where the command and the library find the starter.
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME wheel)
install(TARGETS sbcformer_python DESTINATION sbcformer)
install(PROGRAMS $<TARGET_FILE:${command}> DESTINATION sbcformer)
install(PROGRAMS $<TARGET_FILE:sbcformer::sbcformer> DESTINATION sbcformer
  RENAME $<TARGET_SONAME_FILE_NAME:sbcformer::sbcformer>)
install(FILES ${SBCFORMER_MODELS} DESTINATION sbcformer)
install(FILES "${SBCFORMER_ROOT}/apps/python/sbcformer_command.py" DESTINATION .)
install(FILES ${SBCFORMER_NOTICES} DESTINATION "${SKBUILD_METADATA_DIR}/licenses")
