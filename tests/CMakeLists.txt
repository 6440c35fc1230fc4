hgnn_require_catch2()

set(folders core graph nn embed wl opt models train formats data report run docs)
if(HGNN_BUILD_EXAMPLES)
  list(APPEND folders examples)
endif()
# A folder of tests comes with the programs that it runs. tests/run.sh builds them all.
if(HGNN_BUILD_EXAMPLES AND HGNN_BUILD_STUDIES AND HGNN_BUILD_BENCHMARKS)
  list(APPEND folders studies)
  if(TARGET hgnn::scip)
    list(APPEND folders studies/solve)
  endif()
endif()

hgnn_add_program(hgnn_tests support/main.cpp)
if(TARGET hgnn::scip)
  list(APPEND folders scip)
  target_link_libraries(hgnn_tests PRIVATE hgnn::scip)
  if(HGNN_BUILD_EXAMPLES)
    list(APPEND folders examples/solve)
  endif()
endif()
if(TARGET hgnn_mpi_train)
  list(APPEND folders examples/mpi)
endif()
target_include_directories(hgnn_tests PRIVATE .)
target_link_libraries(hgnn_tests PRIVATE Catch2::Catch2)
target_compile_definitions(hgnn_tests PRIVATE
  HGNN_PROGRAMS="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}" HGNN_SOURCE="${PROJECT_SOURCE_DIR}")
# The files of a folder are one translation unit, which is compiled again only for a change that it
# reads. The tests are optimised less than the programs are.
set_target_properties(hgnn_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
target_compile_options(hgnn_tests PRIVATE ${hgnn_light})

# Each file is one CTest test, and a second one if it has cases that need the real data sets.
foreach(folder IN LISTS folders)
  file(GLOB files CONFIGURE_DEPENDS ${folder}/*_test.cpp)
  string(REGEX MATCH "^[a-z]+" group ${folder})
  string(REGEX REPLACE "^studies$" "examples" group ${group})
  if(CMAKE_BUILD_TYPE STREQUAL Sanitize)
    # Instrumenting a template costs far more than parsing it, so all folders share one copy.
    set(group all)
    # The manual's code trains at full size.
    list(FILTER files EXCLUDE REGEX docs_test)
  endif()
  target_sources(hgnn_tests PRIVATE ${files})
  set_source_files_properties(${files} PROPERTIES UNITY_GROUP ${group})
  foreach(file IN LISTS files)
    cmake_path(GET file STEM stem)
    string(REGEX REPLACE "_test$" "" name ${folder}/${stem})
    add_test(NAME ${name} COMMAND hgnn_tests --filenames-as-tags "[#${stem}]~[data]")
    set_tests_properties(${name} PROPERTIES LABELS quick FAIL_REGULAR_EXPRESSION "No tests ran")
    file(STRINGS ${file} needs_data REGEX "\\[data\\]")
    if(needs_data)
      add_test(NAME ${name}/data COMMAND hgnn_tests --filenames-as-tags "[#${stem}][data]")
      set_tests_properties(${name}/data PROPERTIES LABELS data SKIP_REGULAR_EXPRESSION "SKIPPED: ")
    endif()
  endforeach()
endforeach()

if(CMAKE_BUILD_TYPE STREQUAL Release)
  add_test(NAME core/parallel/bound COMMAND hgnn_tests "a forked child*")
  set_tests_properties(core/parallel/bound PROPERTIES LABELS quick ENVIRONMENT OMP_PROC_BIND=true)
endif()

# These write tables with Python's standard library, and give them to the command.
if(TARGET hgnn_cli)
  find_package(Python3 3.11 REQUIRED)
  file(GLOB files CONFIGURE_DEPENDS cases/*_test.py)
  foreach(file IN LISTS files)
    cmake_path(GET file STEM stem)
    string(REGEX REPLACE "_test$" "" name cases/${stem})
    add_test(NAME ${name} COMMAND Python3::Interpreter -B -m unittest ${stem}
             WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/cases)
    set_tests_properties(${name} PROPERTIES LABELS quick ENVIRONMENT HGNN_COMMAND=$<TARGET_FILE:hgnn_cli>)
  endforeach()
endif()

# The C++ blocks of these pages are compiled and run by docs/docs_test.cpp.
foreach(page README.md docs/relations.md docs/runs.md docs/wl.md docs/graphs.md docs/lp.md
        docs/mip.md docs/paths.md docs/tables.md docs/forecasts.md docs/links.md docs/lists.md
        docs/questions.md)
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
