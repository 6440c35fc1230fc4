cmake_minimum_required(VERSION 3.25)

# Where these are undefined, project() gives our version to the project that includes this one.
foreach(part "" _MAJOR _MINOR _PATCH _TWEAK)
  set(CMAKE_PROJECT_VERSION${part} "${CMAKE_PROJECT_VERSION${part}}")
endforeach()
project(hgnn VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Graph neural networks on heterogeneous graphs")

include(cmake/Dependencies.cmake)

# Dependencies stay out of the export: the installed package looks for them in its user's build.
add_library(hgnn INTERFACE)
add_library(hgnn::hgnn ALIAS hgnn)
target_compile_features(hgnn INTERFACE cxx_std_20)
target_include_directories(hgnn INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
hgnn_require_eigen()
hgnn_require_json()
target_link_libraries(hgnn INTERFACE
  $<BUILD_INTERFACE:Eigen3::Eigen> $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
find_package(OpenMP QUIET COMPONENTS CXX)
if(OpenMP_CXX_FOUND)
  target_link_libraries(hgnn INTERFACE $<BUILD_INTERFACE:OpenMP::OpenMP_CXX>)
endif()

include(cmake/hgnnSources.cmake)
foreach(source zlib sqlite postgres parquet)
  string(TOUPPER HGNN_WITH_${source} option)
  if(${option})
    cmake_language(CALL hgnn_add_${source}_target)
    if(NOT TARGET hgnn::${source})
      message(FATAL_ERROR "${hgnn_${source}_advice}")
    endif()
  endif()
endforeach()

include(cmake/hgnnCompiled.cmake)
if(HGNN_WITH_COMPILED)
  hgnn_add_compiled_target()
endif()

include(cmake/hgnnScip.cmake)
if(HGNN_WITH_SCIP)
  hgnn_add_scip_target()
  if(NOT TARGET hgnn::scip)
    message(FATAL_ERROR "${hgnn_scip_advice}")
  endif()
endif()

include(cmake/hgnnMpi.cmake)
if(HGNN_WITH_MPI)
  hgnn_add_mpi_target()
  if(NOT TARGET hgnn::mpi)
    message(FATAL_ERROR "${hgnn_mpi_advice}")
  endif()
endif()

# A project that includes this one gets the library and nothing else, unless it asks to install it.
if(PROJECT_IS_TOP_LEVEL)
  option(HGNN_HEADERS_ONLY "Leave out every program, so that installing compiles nothing" OFF)
  if(NOT HGNN_HEADERS_ONLY)
    include(cmake/Programs.cmake)
  endif()
  include(cmake/Install.cmake)
  include(cmake/Archive.cmake)
elseif(HGNN_INSTALL)
  include(cmake/Install.cmake)
endif()
