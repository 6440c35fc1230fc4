# What `cmake --install` copies: the headers, the licence, the CMake package and the command.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_dir ${CMAKE_INSTALL_DATADIR}/cmake/hgnn)
set(bundled_dir ${CMAKE_INSTALL_INCLUDEDIR}/hgnn-bundled)
set(licence_dir ${CMAKE_INSTALL_DATADIR}/doc/hgnn)

install(DIRECTORY include/hgnn TYPE INCLUDE FILES_MATCHING PATTERN *.hpp PATTERN *.h)
install(FILES LICENSE DESTINATION ${licence_dir})
set(commands hgnn_cli hgnn_scip_cli hgnn_mpi_cli)
foreach(program IN LISTS commands)
  if(TARGET ${program})
    install(TARGETS ${program} OPTIONAL)
  endif()
endforeach()

# Other users cannot reach a DuckDB in this user's folder, so the programs get a copy.
if(TARGET hgnn_cli AND TARGET hgnn::parquet)
  get_target_property(duckdb hgnn::parquet HGNN_FILE)
  install(FILES ${duckdb} DESTINATION ${CMAKE_INSTALL_LIBDIR}/hgnn)
  file(RELATIVE_PATH to_copy ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/hgnn)
  set_property(TARGET hgnn_c PROPERTY INSTALL_RPATH "$ORIGIN/hgnn")
  foreach(program IN LISTS commands)
    if(TARGET ${program})
      set_property(TARGET ${program} PROPERTY INSTALL_RPATH "$ORIGIN/${to_copy}")
    endif()
  endforeach()
endif()

# A fetched dependency would vanish with the build folder, so it is installed too, in a folder
# where it cannot hide or overwrite another copy.
function(hgnn_bundle_if_fetched name headers licence_pattern)
  if(hgnn_${name}_fetched)
    install(DIRECTORY ${hgnn_${name}_fetched}/${headers} DESTINATION ${bundled_dir}/${name})
    file(GLOB licences ${hgnn_${name}_fetched}/${licence_pattern})
    install(FILES ${licences} DESTINATION ${licence_dir}/${name})
  endif()
endfunction()
hgnn_bundle_if_fetched(eigen3 Eigen COPYING.*)
hgnn_bundle_if_fetched(nlohmann_json single_include/nlohmann LICENSE.*)

install(TARGETS hgnn EXPORT hgnnTargets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT hgnnTargets NAMESPACE hgnn:: DESTINATION ${package_dir})

# Generated in a subfolder, so that find_package does not take the build folder for a package.
set(generated ${PROJECT_BINARY_DIR}/to_install)
configure_package_config_file(cmake/hgnnConfig.cmake.in ${generated}/hgnnConfig.cmake
  INSTALL_DESTINATION ${package_dir} PATH_VARS bundled_dir NO_SET_AND_CHECK_MACRO)
# Before 1.0, a new minor version may break its users.
write_basic_package_version_file(${generated}/hgnnConfigVersion.cmake
  COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
install(FILES cmake/hgnnCompiled.cmake cmake/hgnnScip.cmake cmake/hgnnMpi.cmake cmake/hgnnSources.cmake
        DESTINATION ${package_dir})
install(DIRECTORY cmake/compiled DESTINATION ${package_dir})
install(DIRECTORY ${generated}/ DESTINATION ${package_dir})
