hgnn_require_catch2()

set(folders core graph nn embed wl models train io)
if(HGNN_BUILD_EXAMPLES AND HGNN_BUILD_BENCHMARKS)
  list(APPEND folders examples)
endif()

hgnn_add_program(hgnn_tests support/main.cpp)
target_include_directories(hgnn_tests PRIVATE .)
target_link_libraries(hgnn_tests PRIVATE Catch2::Catch2)
target_compile_definitions(hgnn_tests PRIVATE
  HGNN_PROGRAMS="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}" HGNN_SOURCE="${PROJECT_SOURCE_DIR}")
# Eigen and Catch2 dominate the compile time, so each folder is one translation unit, and is
# optimised less than the programs are.
set_target_properties(hgnn_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
target_compile_options(hgnn_tests PRIVATE $<$<CONFIG:Release>:-O1>)

# Each file is one CTest test, and a second one if it has cases that need the real data sets.
foreach(folder IN LISTS folders)
  file(GLOB files CONFIGURE_DEPENDS ${folder}/*_test.cpp)
  # Under the sanitizers, the manual's code and the cases tagged [slow] take minutes each.
  set(quick "~[data]")
  if(CMAKE_BUILD_TYPE STREQUAL Sanitize)
    list(FILTER files EXCLUDE REGEX docs_test)
    string(APPEND quick "~[slow]")
  endif()
  target_sources(hgnn_tests PRIVATE ${files})
  set_source_files_properties(${files} PROPERTIES UNITY_GROUP ${folder})
  foreach(file IN LISTS files)
    cmake_path(GET file STEM stem)
    string(REGEX REPLACE "_test$" "" name ${folder}/${stem})
    add_test(NAME ${name} COMMAND hgnn_tests --filenames-as-tags "[#${stem}]${quick}")
    set_tests_properties(${name} PROPERTIES LABELS quick FAIL_REGULAR_EXPRESSION "No tests ran")
    file(STRINGS ${file} needs_data REGEX "\\[data\\]")
    if(needs_data)
      add_test(NAME ${name}/data COMMAND hgnn_tests --filenames-as-tags "[#${stem}][data]")
      set_tests_properties(${name}/data PROPERTIES LABELS data SKIP_REGULAR_EXPRESSION "SKIPPED: ")
    endif()
  endforeach()
endforeach()

# The C++ blocks of these pages are compiled and run by io/docs_test.cpp.
foreach(page README.md docs/relations.md docs/runs.md docs/wl.md docs/graphs.md)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${page})
  file(READ ${PROJECT_SOURCE_DIR}/${page} rest)
  set(code "")
  while(rest MATCHES "```cpp\n([^`]*)```(.*)")
    string(APPEND code "${CMAKE_MATCH_1}")
    set(rest "${CMAKE_MATCH_2}")
  endwhile()
  cmake_path(GET page STEM stem)
  file(CONFIGURE OUTPUT pages/${stem}.inc CONTENT "@code@" @ONLY)
endforeach()
target_include_directories(hgnn_tests PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/pages)
