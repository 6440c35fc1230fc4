# Short programs for a reader.
foreach(name quickstart composed_model own_model own_task serve)
  hgnn_add_program(hgnn_${name} ${name}.cpp)
endforeach()
set_source_files_properties(composed_model.cpp own_model.cpp own_task.cpp serve.cpp PROPERTIES
                            COMPILE_OPTIONS "${hgnn_light}")

if(TARGET hgnn::mpi)
  hgnn_add_program(hgnn_mpi_train mpi_train.cpp)
  target_link_libraries(hgnn_mpi_train PRIVATE hgnn::mpi)
endif()

add_subdirectory(c)
add_subdirectory(cli)
if(HGNN_BUILD_STUDIES)
  add_subdirectory(studies)
endif()
