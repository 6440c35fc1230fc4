# The optional adapter to SCIP, for this project and for its installed package.
set(hgnn_scip_advice
    "SCIP 10 was not found: run cmake/install_scip.sh in hgnn's sources, or set SCIP_DIR.")

# Defines hgnn::scip if SCIP is in a usual place, or where install_scip.sh puts it.
function(hgnn_add_scip_target)
  if(TARGET hgnn::scip)
    return()
  endif()
  if(NOT "$ENV{HGNN_SCIP_PREFIX}" STREQUAL "")
    list(PREPEND CMAKE_PREFIX_PATH "$ENV{HGNN_SCIP_PREFIX}")
  elseif(NOT "$ENV{XDG_DATA_HOME}" STREQUAL "")
    list(APPEND CMAKE_PREFIX_PATH "$ENV{XDG_DATA_HOME}/hgnn/scip")
  else()
    list(APPEND CMAKE_PREFIX_PATH "$ENV{HOME}/.local/share/hgnn/scip")
  endif()
  find_package(SCIP 10 CONFIG QUIET GLOBAL)
  if(NOT SCIP_FOUND)
    return()
  endif()
  add_library(hgnn::scip INTERFACE IMPORTED GLOBAL)
  get_target_property(library libscip LOCATION)
  cmake_path(GET library PARENT_PATH folder)
  if(IS_DIRECTORY "${folder}/../conda-meta")
    # conda-forge's SCIP needs the newer libstdc++ and libgomp beside it. They are to hide the
    # compiler's, so the folder is named in flags, which CMake does not warn about.
    target_include_directories(hgnn::scip INTERFACE "${folder}/../include")
    target_link_options(hgnn::scip INTERFACE "-L${folder}" "LINKER:-rpath,${folder}")
    target_link_libraries(hgnn::scip INTERFACE hgnn::hgnn -lscip)
  else()
    target_link_libraries(hgnn::scip INTERFACE hgnn::hgnn libscip)
  endif()
  hgnn_add_zlib_target()  # programs often come as .mps.gz
  target_link_libraries(hgnn::scip INTERFACE $<TARGET_NAME_IF_EXISTS:hgnn::zlib>)
endfunction()
