# The project's own programs, and the flags that only they are built with.
option(HGNN_BUILD_EXAMPLES "Build the hgnn command and the examples" ON)
option(HGNN_BUILD_BENCHMARKS "Build the benchmarks" ON)
option(HGNN_BUILD_TESTS "Build the tests" ON)
option(HGNN_NATIVE "Build programs for this machine's processor" OFF)
option(HGNN_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

find_program(HGNN_CCACHE ccache)
if(HGNN_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${HGNN_CCACHE})
endif()

add_library(hgnn_program INTERFACE)
target_link_libraries(hgnn_program INTERFACE hgnn::hgnn)
target_include_directories(hgnn_program INTERFACE ${PROJECT_SOURCE_DIR}/examples)
target_compile_options(hgnn_program INTERFACE
  -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
  $<$<BOOL:${HGNN_WERROR}>:-Werror> $<$<BOOL:${HGNN_NATIVE}>:-march=native>)
# Before 12.3, g++ reports its own AVX-512 header as reading uninitialised values.
if(HGNN_NATIVE AND CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 12.3)
  target_compile_options(hgnn_program INTERFACE -Wno-uninitialized -Wno-maybe-uninitialized)
endif()

add_library(hgnn_instances STATIC EXCLUDE_FROM_ALL
            examples/support/model_instances.cpp examples/support/data_instances.cpp)
target_link_libraries(hgnn_instances PUBLIC hgnn_program)

function(hgnn_add_program name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE hgnn_instances)
endfunction()

hgnn_add_scip_target()
if(NOT TARGET hgnn::scip)
  message(NOTICE "hgnn: leaving out 'hgnn lp' and 'hgnn mip'. ${hgnn_scip_advice}")
endif()

if(HGNN_BUILD_EXAMPLES)
  hgnn_add_mpi_target()
  if(NOT TARGET hgnn::mpi)
    message(STATUS "hgnn: leaving out hgnn_mpi_train. ${hgnn_mpi_advice}")
  endif()
endif()

if(HGNN_BUILD_EXAMPLES OR HGNN_BUILD_BENCHMARKS)
  hgnn_require_cli11()
endif()
if(HGNN_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(HGNN_BUILD_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
if(HGNN_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
