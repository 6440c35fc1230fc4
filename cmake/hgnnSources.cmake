# The optional libraries behind gzip files, databases and Parquet, for this project and for its
# installed package.
set(hgnn_zlib_advice "zlib was not found: install it (Debian: zlib1g-dev), or set ZLIB_ROOT.")
set(hgnn_sqlite_advice
    "SQLite was not found: install it (Debian: libsqlite3-dev), or set SQLite3_ROOT.")

# Defines hgnn::NAME if the package is there.
function(hgnn_add_source_target name package library)
  if(TARGET hgnn::${name})
    return()
  endif()
  find_package(${package} ${ARGN} QUIET GLOBAL)
  if(${package}_FOUND)
    string(TOUPPER ${name} macro)
    add_library(hgnn::${name} INTERFACE IMPORTED GLOBAL)
    target_link_libraries(hgnn::${name} INTERFACE hgnn::hgnn ${library})
    target_compile_definitions(hgnn::${name} INTERFACE HGNN_WITH_${macro})
  endif()
endfunction()

function(hgnn_add_zlib_target)
  hgnn_add_source_target(zlib ZLIB ZLIB::ZLIB)
endfunction()

# 3.37 is the first that lists its tables by their kinds.
function(hgnn_add_sqlite_target)
  hgnn_add_source_target(sqlite SQLite3 SQLite::SQLite3 3.37)
endfunction()

set(hgnn_postgres_advice "libpq was not found: install it (Debian: libpq-dev), or set LibPQ_ROOT.")
set(hgnn_parquet_advice
    "DuckDB was not found: run cmake/install_extras.sh in hgnn's sources, or set DuckDB_ROOT.")

# Sets `result` to where cmake/install_extras.sh puts its libraries.
function(hgnn_extras_prefix result)
  if(NOT "$ENV{XDG_DATA_HOME}" STREQUAL "")
    set(${result} "$ENV{XDG_DATA_HOME}/hgnn/extras" PARENT_SCOPE)
  else()
    set(${result} "$ENV{HOME}/.local/share/hgnn/extras" PARENT_SCOPE)
  endif()
endfunction()

# Defines hgnn::NAME for a C library of one header. CMAKE_DISABLE_FIND_PACKAGE_<package> leaves it out.
function(hgnn_add_store_target name package header library)
  if(TARGET hgnn::${name} OR CMAKE_DISABLE_FIND_PACKAGE_${package})
    return()
  endif()
  hgnn_extras_prefix(extras)
  find_path(hgnn_folder ${header} HINTS ${${package}_ROOT} PATHS ${extras}
            PATH_SUFFIXES include postgresql NO_CACHE)
  find_library(hgnn_file ${library} HINTS ${${package}_ROOT} PATHS ${extras} PATH_SUFFIXES lib NO_CACHE)
  if(hgnn_folder AND hgnn_file)
    string(TOUPPER ${name} macro)
    add_library(hgnn::${name} INTERFACE IMPORTED GLOBAL)
    target_link_libraries(hgnn::${name} INTERFACE hgnn::hgnn ${hgnn_file})
    target_compile_definitions(hgnn::${name} INTERFACE HGNN_WITH_${macro})
    target_compile_options(hgnn::${name} INTERFACE "-idirafter${hgnn_folder}")
    set_target_properties(hgnn::${name} PROPERTIES HGNN_FILE ${hgnn_file})
  endif()
endfunction()

function(hgnn_add_postgres_target)
  hgnn_add_store_target(postgres LibPQ libpq-fe.h pq)
endfunction()

function(hgnn_add_parquet_target)
  hgnn_add_store_target(parquet DuckDB duckdb.h duckdb)
endfunction()
