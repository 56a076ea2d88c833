# Where /lib links to /usr/lib, only the real path leads to the headers.
get_filename_component(_sbcformer_folder "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
include("${_sbcformer_folder}/sbcformer-targets.cmake")
