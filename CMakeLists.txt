cmake_minimum_required(VERSION 3.25)
project(hgnn VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Graph neural networks on heterogeneous graphs")

include(cmake/Dependencies.cmake)

add_library(hgnn INTERFACE)
add_library(hgnn::hgnn ALIAS hgnn)
target_compile_features(hgnn INTERFACE cxx_std_20)
target_include_directories(hgnn INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
hgnn_require_eigen()
hgnn_require_json()
target_link_libraries(hgnn INTERFACE Eigen3::Eigen nlohmann_json::nlohmann_json)
find_package(OpenMP QUIET COMPONENTS CXX)
if(OpenMP_CXX_FOUND)
  target_link_libraries(hgnn INTERFACE OpenMP::OpenMP_CXX)
endif()

# A project that includes this one gets the library and nothing else.
if(PROJECT_IS_TOP_LEVEL)
  include(cmake/Programs.cmake)
endif()
