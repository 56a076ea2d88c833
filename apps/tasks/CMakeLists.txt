find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
find_path(MOSQUITTO_INCLUDE_DIR mosquitto.h REQUIRED)
# Static by choice: Debian 12 and 13 have no shared version in common, and one package serves both.
find_library(UTF8PROC_LIBRARY NAMES libutf8proc.a utf8proc REQUIRED)
find_path(UTF8PROC_INCLUDE_DIR utf8proc.h REQUIRED)

add_folder(apps/tasks sbcformer_api nlohmann_json::nlohmann_json)
target_link_libraries(sbcformer_tasks PRIVATE
  Eigen3::Eigen Threads::Threads ZLIB::ZLIB "${UTF8PROC_LIBRARY}")
# A static program cannot open a library as it runs.
if(SBCFORMER_STATIC_MOSQUITTO)
  find_library(MOSQUITTO_LIBRARY libmosquitto_static.a REQUIRED)
  target_link_libraries(sbcformer_tasks PRIVATE "${MOSQUITTO_LIBRARY}")
  set_source_files_properties(watch/mqtt_receiver.cpp
    PROPERTIES COMPILE_DEFINITIONS SBCFORMER_STATIC_MOSQUITTO)
endif()
target_include_directories(sbcformer_tasks SYSTEM PRIVATE
  "${MOSQUITTO_INCLUDE_DIR}" "${UTF8PROC_INCLUDE_DIR}")
# Only these few are hot, and templates are slow to optimise.
target_compile_options(sbcformer_tasks PRIVATE -O1)
set_source_files_properties(fit/inner_loops.cpp fit/logistic_regression.cpp fit/scenes.cpp
  fit/teaching.cpp jpeg_writer.cpp motion/regions.cpp sort/comparison.cpp
  PROPERTIES COMPILE_OPTIONS -O2)
