# The optional library of the cold code and the built-in models, for this project and for its installed package.
# It is built in the project that uses it, so that it has that project's compiler, flags and Eigen.
function(hgnn_add_compiled_target)
  if(TARGET hgnn::compiled)
    return()
  endif()
  # Each unit parses Eigen and repeats the templates that it shares with others, so there are few.
  set(sources tasks.cpp data.cpp path_models.cpp layered_models.cpp composed.cpp)
  list(TRANSFORM sources PREPEND "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/compiled/")
  add_library(hgnn_compiled STATIC EXCLUDE_FROM_ALL ${sources})
  add_library(hgnn::compiled ALIAS hgnn_compiled)
  target_link_libraries(hgnn_compiled PUBLIC hgnn::hgnn
    $<TARGET_NAME_IF_EXISTS:hgnn::zlib> $<TARGET_NAME_IF_EXISTS:hgnn::sqlite>)
  target_compile_definitions(hgnn_compiled PUBLIC HGNN_COMPILED)
endfunction()
