# What `cmake --install` installs. The files find each other by relative paths, so the tree can move.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
set(SBCFORMER_NOTICES "${PROJECT_SOURCE_DIR}/LICENSE" CACHE FILEPATH
  "The licence and third-party notices to install")

set_target_properties(sbcformer PROPERTIES EXPORT_NAME command)
install(TARGETS sbcformer sbcformer_shared EXPORT sbcformer)
install(DIRECTORY runtime/include/sbcformer TYPE INCLUDE)
# The library looks for the starter here, whatever CMAKE_INSTALL_DATADIR says.
install(FILES ${SBCFORMER_MODELS} DESTINATION share/sbcformer)
install(FILES "${SBCFORMER_NOTICES}" TYPE DOC RENAME copyright)
install(FILES cmake/package/sbcformer-watch@.service DESTINATION lib/systemd/system)

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/sbcformer")
install(EXPORT sbcformer FILE sbcformer-targets.cmake NAMESPACE sbcformer::
  DESTINATION "${package_folder}")
write_basic_package_version_file(sbcformer-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/package/sbcformer-config.cmake
  "${PROJECT_BINARY_DIR}/sbcformer-config-version.cmake" DESTINATION "${package_folder}")

file(RELATIVE_PATH pc_to_include
  "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
configure_file(cmake/package/sbcformer.pc.in sbcformer.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/sbcformer.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")

# Made while installing, so that a cross build alone needs no emulator.
install(CODE "
  set(command ${CMAKE_CROSSCOMPILING_EMULATOR} [[$<TARGET_FILE:sbcformer>]])
  set(version ${PROJECT_VERSION})
  set(page [[${PROJECT_BINARY_DIR}/sbcformer.1]])")
install(SCRIPT cmake/package/man_page.cmake)
install(FILES "${PROJECT_BINARY_DIR}/sbcformer.1.gz" DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
