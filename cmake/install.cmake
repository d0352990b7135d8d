include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_DATADIR}/cmake/cudec)
write_basic_package_version_file(cudec-config-version.cmake COMPATIBILITY AnyNewerVersion
                                 ARCH_INDEPENDENT)

install(DIRECTORY include/cudec TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
install(TARGETS cudec EXPORT cudec-targets)
install(EXPORT cudec-targets NAMESPACE cudec:: DESTINATION ${package_folder})
install(FILES cmake/cudec-config.cmake cmake/requirements.cmake
              ${PROJECT_BINARY_DIR}/cudec-config-version.cmake
        DESTINATION ${package_folder})
