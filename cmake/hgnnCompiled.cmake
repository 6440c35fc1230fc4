# The optional library of the cold code, the built-in models and the kernels, for this project and for its installed package.
# It is built in the project that uses it, so that it has that project's compiler and Eigen.
function(hgnn_add_compiled_target)
  if(TARGET hgnn::compiled)
    return()
  endif()
  set(folder ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/compiled)
  # Each unit parses Eigen and repeats the templates that it shares with others, so there are few.
  set(sources tasks.cpp data.cpp path_models.cpp layered_models.cpp composed.cpp choose_kernels.cpp
              shares.cpp live.cpp stores.cpp)
  list(TRANSFORM sources PREPEND ${folder}/)
  add_library(hgnn_compiled STATIC EXCLUDE_FROM_ALL ${sources})
  add_library(hgnn::compiled ALIAS hgnn_compiled)
  target_link_libraries(hgnn_compiled PUBLIC hgnn::hgnn
    $<TARGET_NAME_IF_EXISTS:hgnn::zlib> $<TARGET_NAME_IF_EXISTS:hgnn::sqlite>)
  # Only one small file reads these two, so builds with and without them share the compiler's cache.
  foreach(store postgres parquet)
    if(TARGET hgnn::${store})
      target_link_libraries(hgnn_compiled INTERFACE $<LINK_ONLY:hgnn::${store}>)
      foreach(property COMPILE_DEFINITIONS COMPILE_OPTIONS)
        set_property(SOURCE ${folder}/stores.cpp APPEND PROPERTY ${property}
                     $<TARGET_PROPERTY:hgnn::${store},INTERFACE_${property}>)
      endforeach()
    endif()
  endforeach()
  # Without a fixed alignment, files with different -march flags would free each other's matrices wrongly.
  target_compile_definitions(hgnn_compiled PUBLIC HGNN_COMPILED EIGEN_MAX_ALIGN_BYTES=64)

  set(sets baseline)
  set(baseline "")
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
    list(APPEND sets avx2 avx512)
    target_compile_definitions(hgnn_compiled PRIVATE HGNN_WITH_X86_KERNELS)
    set(baseline -march=x86-64 -mno-avx)
    set(avx2 -march=x86-64 -mavx2 -mfma -mbmi -mbmi2 -mno-avx512f)
    set(avx512 -march=x86-64 -mavx2 -mfma -mbmi -mbmi2 -mavx512f -mavx512dq -mavx512vl -mavx512bw)
  endif()
  # They are optimised in every build type: see run_own in kernels/run_kernel.hpp.
  foreach(set IN LISTS sets)
    target_sources(hgnn_compiled PRIVATE ${folder}/kernels_${set}.cpp)
    set_source_files_properties(${folder}/kernels_${set}.cpp PROPERTIES
                                COMPILE_OPTIONS "-O3;${${set}}" SKIP_UNITY_BUILD_INCLUSION ON)
  endforeach()
endfunction()
