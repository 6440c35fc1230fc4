# libhgnn, the C interface.
include(GNUInstallDirs)
add_library(hgnn_c SHARED library.cpp)
target_link_libraries(hgnn_c PRIVATE hgnn::compiled)
target_compile_definitions(hgnn_c PRIVATE HGNN_VERSION="${PROJECT_VERSION}")
set_target_properties(hgnn_c PROPERTIES OUTPUT_NAME hgnn CXX_VISIBILITY_PRESET hidden
  VERSION ${PROJECT_VERSION} SOVERSION 0 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
# The standard library's templates would be exported in spite of that.
if(APPLE)
  target_link_options(hgnn_c PRIVATE "LINKER:-exported_symbol,_hgnn_*")
else()
  target_link_options(hgnn_c PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
endif()

# The file finds its prefix from where it lies, so an archive can be unpacked anywhere.
file(RELATIVE_PATH to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
string(REGEX REPLACE "/$" "" to_prefix ${to_prefix})
configure_file(hgnn.pc.in hgnn.pc @ONLY)
install(TARGETS hgnn_c OPTIONAL)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/hgnn.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
