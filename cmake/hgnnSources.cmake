# The optional libraries behind gzip files and SQLite databases, for this project and for its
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

# 3.36 is the first that can always open a database in memory.
function(hgnn_add_sqlite_target)
  hgnn_add_source_target(sqlite SQLite3 SQLite::SQLite3 3.36)
endfunction()
