find_package(nlohmann_json 3.11 REQUIRED)

target_sources(sbcformer_runtime PRIVATE machine.cpp profile.cpp saved_tuning.cpp tuning.cpp)
target_link_libraries(sbcformer_runtime PRIVATE nlohmann_json::nlohmann_json)
set_source_files_properties(machine.cpp TARGET_DIRECTORY sbcformer_runtime
  PROPERTIES COMPILE_DEFINITIONS SBCFORMER_VERSION="${PROJECT_VERSION}")
