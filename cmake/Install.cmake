# What `cmake --install` and `cpack` deliver. Every path in it is relative, so the tree may be moved.

set(LUCERNA_LIBRARY_FOLDER lib/lucerna)
set(LUCERNA_DOC_FOLDER share/doc/lucerna)

install(TARGETS lucerna RUNTIME DESTINATION bin)
install(TARGETS lucerna_mpi LIBRARY DESTINATION ${LUCERNA_LIBRARY_FOLDER})
install(TARGETS lucerna_library EXPORT LucernaTargets LIBRARY DESTINATION ${LUCERNA_LIBRARY_FOLDER})
install(DIRECTORY engine/include/lucerna DESTINATION include)
include(CMakePackageConfigHelpers)
write_basic_package_version_file(LucernaConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT LucernaTargets NAMESPACE Lucerna:: DESTINATION lib/cmake/Lucerna)
install(FILES cmake/LucernaConfig.cmake "${PROJECT_BINARY_DIR}/LucernaConfigVersion.cmake" DESTINATION lib/cmake/Lucerna)
install(DIRECTORY assets/examples assets/optics assets/pmt assets/response DESTINATION share/lucerna)
install(DIRECTORY bindings/geant4 DESTINATION share/lucerna USE_SOURCE_PERMISSIONS PATTERN prepare EXCLUDE)
install(DIRECTORY docs DESTINATION ${LUCERNA_DOC_FOLDER})
install(FILES README.md CHANGELOG.md DESTINATION ${LUCERNA_DOC_FOLDER} OPTIONAL)
install(FILES assets/lucerna.desktop DESTINATION share/applications)
install(FILES assets/lucerna.svg DESTINATION share/icons/hicolor/scalable/apps)

# Libraries from a conda environment are carried along. Those of the system stay where they are.
find_path(LUCERNA_CONDA_PREFIX conda-meta/history PATHS ${CMAKE_PREFIX_PATH} ENV CONDA_PREFIX NO_DEFAULT_PATH
          DOC "The conda environment whose libraries are installed with the program")
# Otherwise CMake pads the build's search path with empty entries, which stand for the working folder.
set_target_properties(lucerna lucerna_library lucerna_mpi PROPERTIES BUILD_WITH_INSTALL_RPATH ON
                      INSTALL_RPATH_USE_LINK_PATH ON INSTALL_RPATH "$ORIGIN")
set(LUCERNA_RPATH "$ORIGIN/../${LUCERNA_LIBRARY_FOLDER}")
set_property(TARGET lucerna APPEND PROPERTY INSTALL_RPATH "${LUCERNA_RPATH}")
if(LUCERNA_CONDA_PREFIX)
  set_property(TARGET lucerna lucerna_library lucerna_mpi APPEND PROPERTY INSTALL_RPATH "${LUCERNA_CONDA_PREFIX}/lib")
  configure_file(cmake/Bundle.cmake.in Bundle.cmake @ONLY)
  install(SCRIPT "${PROJECT_BINARY_DIR}/Bundle.cmake")
endif()

set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_FILE_NAME "lucerna-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
if(NOT LUCERNA_CUDA)
  string(APPEND CPACK_PACKAGE_FILE_NAME "-cpu")
endif()
set(CPACK_STRIP_FILES ON)
set(CPACK_SOURCE_GENERATOR "")
include(CPack)
