# A project that uses hgnn, and fails to configure if it gets more than the library. See run.sh.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)

set(GIT_URL "" CACHE STRING "Fetch hgnn from this repository")
set(SUBDIRECTORY "" CACHE PATH "Add hgnn from this folder")
set(WANTED_VERSION 0.1 CACHE STRING "With neither of those, find this version of hgnn")
set(OWN_EIGEN "" CACHE PATH "Define Eigen3::Eigen here, with these headers")

if(OWN_EIGEN)
  add_library(own_eigen INTERFACE)
  target_include_directories(own_eigen SYSTEM INTERFACE ${OWN_EIGEN})
  add_library(Eigen3::Eigen ALIAS own_eigen)
endif()

# Lists the cache as NAME=VALUE, apart from what CMake itself writes when it adds a project, clones
# a repository or looks for a package.
function(list_cache result)
  get_cmake_property(names CACHE_VARIABLES)
  list(FILTER names EXCLUDE REGEX "^(hgnn|Eigen3|nlohmann_json)_DIR$|OpenMP")
  list(FILTER names EXCLUDE REGEX "^hgnn_(SOURCE_DIR|BINARY_DIR|IS_TOP_LEVEL)$")
  list(FILTER names EXCLUDE REGEX "^FETCHCONTENT_.*_HGNN$|^GIT_EXECUTABLE$")
  foreach(name IN LISTS names)
    list(APPEND entries "${name}=$CACHE{${name}}")
  endforeach()
  set(${result} "${entries}" PARENT_SCOPE)
endfunction()

if(GIT_URL)
  include(FetchContent)
endif()
list_cache(cache_before)

if(GIT_URL)
  FetchContent_Declare(hgnn GIT_REPOSITORY ${GIT_URL} GIT_TAG main)
  FetchContent_MakeAvailable(hgnn)
elseif(SUBDIRECTORY)
  add_subdirectory(${SUBDIRECTORY} hgnn)
else()
  find_package(hgnn ${WANTED_VERSION} REQUIRED)
  # Two parts of one project may each ask.
  find_package(hgnn REQUIRED)
endif()

list_cache(leaked)
list(REMOVE_ITEM leaked ${cache_before})
if(GIT_URL OR SUBDIRECTORY)
  foreach(property BUILDSYSTEM_TARGETS SUBDIRECTORIES TESTS)
    get_directory_property(items DIRECTORY ${hgnn_SOURCE_DIR} ${property})
    list(REMOVE_ITEM items hgnn)
    list(APPEND leaked ${items})
  endforeach()
endif()
if(leaked AND NOT HGNN_INSTALL)
  message(FATAL_ERROR "hgnn leaked into this project: ${leaked}")
endif()

add_executable(consumer main.cpp train.cpp)
target_link_libraries(consumer PRIVATE hgnn::hgnn)
