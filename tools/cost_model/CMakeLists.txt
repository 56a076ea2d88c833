# The guests run inside the emulator, and the plugin beside it on the host.
find_package(nlohmann_json REQUIRED)
add_library(sbcformer-marks MODULE guests/marks.cpp)
add_executable(sbcformer-probe guests/probe.cpp guests/marks.cpp)
target_link_libraries(sbcformer-probe PRIVATE sbcformer_api nlohmann_json::nlohmann_json)

add_library(sbcformer_board OBJECT plugin/memory.cpp plugin/lockstep.cpp)
add_library(sbcformer-qemu-plugin MODULE plugin/plugin.cpp plugin/code.cpp plugin/system_calls.cpp)
target_link_libraries(sbcformer-qemu-plugin PRIVATE sbcformer_board nlohmann_json::nlohmann_json)
set_target_properties(sbcformer-marks sbcformer-qemu-plugin PROPERTIES
  PREFIX "" LIBRARY_OUTPUT_DIRECTORY "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
