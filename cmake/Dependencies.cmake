# Each dependency comes from the system if it is there, and otherwise from a release that is
# pinned by its commit, since a tag can be moved.

# Fetches a header-only library, without running its own CMake files, as the imported `target`.
# Sets hgnn_<name>_fetched to its folder.
function(hgnn_fetch_headers target name repository commit headers)
  message(STATUS "hgnn: ${name} is not installed; fetching it from ${repository}")
  # Included only here, since it adds options to the cache of a project that includes this one.
  include(FetchContent)
  FetchContent_Declare(hgnn_${name} GIT_REPOSITORY ${repository} GIT_TAG ${commit}
                       SOURCE_SUBDIR headers-only)
  FetchContent_MakeAvailable(hgnn_${name})
  add_library(${target} INTERFACE IMPORTED)
  target_include_directories(${target} INTERFACE "${hgnn_${name}_SOURCE_DIR}/${headers}")
  set(hgnn_${name}_fetched "${hgnn_${name}_SOURCE_DIR}" PARENT_SCOPE)
endfunction()

macro(hgnn_require target package repository commit headers)
  if(NOT TARGET ${target})
    find_package(${package} ${ARGN} CONFIG QUIET)
  endif()
  if(NOT TARGET ${target})
    string(TOLOWER ${package} hgnn_package)
    hgnn_fetch_headers(${target} ${hgnn_package} ${repository} ${commit} ${headers})
  endif()
endmacro()

# No version is asked of Eigen here, since its package treats 5 as unfit for a request of 3.4.
# core/matrix.hpp checks it.
macro(hgnn_require_eigen)
  hgnn_require(Eigen3::Eigen Eigen3 https://gitlab.com/libeigen/eigen.git
               3147391d946bb4b6c68edd901f2add6ac1f31f8c .)  # 3.4.0
endmacro()

macro(hgnn_require_json)
  hgnn_require(nlohmann_json::nlohmann_json nlohmann_json https://github.com/nlohmann/json.git
               9cca280a4d0ccf0c08f47a99aa71d1b0e52f8d03 single_include 3.10)  # v3.11.3
endmacro()

macro(hgnn_require_cli11)
  hgnn_require(CLI11::CLI11 CLI11 https://github.com/CLIUtils/CLI11.git
               6c7b07a878ad834957b98d0f9ce1dbe0cb204fc9 include)  # v2.4.2
endmacro()

macro(hgnn_require_catch2)
  hgnn_require(Catch2::Catch2 Catch2 https://github.com/catchorg/Catch2.git
               182c910b4b63ff587a3440e08f84f70497e49a81 single_include)  # v2.13.10
endmacro()

# Google Benchmark is compiled, so its own CMake files do run.
macro(hgnn_require_benchmark)
  find_package(benchmark CONFIG QUIET)
  if(NOT TARGET benchmark::benchmark)
    include(FetchContent)
    set(BENCHMARK_ENABLE_TESTING OFF)
    set(BENCHMARK_ENABLE_INSTALL OFF)
    FetchContent_Declare(hgnn_benchmark GIT_REPOSITORY https://github.com/google/benchmark.git
                         GIT_TAG a6ad7fbbdc2e14fab82bb8a6d27760d700198cbf SYSTEM)  # v1.8.5
    FetchContent_MakeAvailable(hgnn_benchmark)
  endif()
endmacro()
