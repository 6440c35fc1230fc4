# The optional adapter to MPI, for this project and for its installed package.
set(hgnn_mpi_advice "MPI was not found: install it (Debian: libopenmpi-dev), or set MPI_HOME.")

# Defines hgnn::mpi if there is an MPI.
function(hgnn_add_mpi_target)
  if(TARGET hgnn::mpi)
    return()
  endif()
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI QUIET COMPONENTS CXX GLOBAL)
  if(MPI_CXX_FOUND)
    add_library(hgnn::mpi INTERFACE IMPORTED GLOBAL)
    target_link_libraries(hgnn::mpi INTERFACE hgnn::hgnn MPI::MPI_CXX)
  endif()
endfunction()
