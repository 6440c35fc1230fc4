hgnn_add_program(hgnn_quickstart quickstart.cpp)
# It reads as a user's program, and still shares the templates that are compiled once.
target_compile_options(hgnn_quickstart PRIVATE -include support/instances.hpp)

hgnn_add_program(hgnn_cli cli/main.cpp cli/common.cpp cli/relations.cpp cli/embed.cpp cli/train.cpp
                 cli/predict.cpp cli/wl.cpp)
# The commands share most of their headers, so they are one translation unit.
set_target_properties(hgnn_cli PROPERTIES OUTPUT_NAME hgnn UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(hgnn_cli PRIVATE CLI11::CLI11)
target_compile_definitions(hgnn_cli PRIVATE HGNN_VERSION="${PROJECT_VERSION}")

if(TARGET hgnn::scip)
  add_executable(hgnn_scip_cli solve/main.cpp solve/lp.cpp solve/generate.cpp solve/label.cpp
                 solve/train.cpp solve/solve.cpp solve/evaluate.cpp)
  set_target_properties(hgnn_scip_cli PROPERTIES OUTPUT_NAME hgnn-scip UNITY_BUILD ON
                        UNITY_BUILD_BATCH_SIZE 0 INSTALL_RPATH_USE_LINK_PATH ON)
  target_link_libraries(hgnn_scip_cli PRIVATE hgnn_program hgnn::scip CLI11::CLI11)
  add_dependencies(hgnn_cli hgnn_scip_cli)

  hgnn_add_program(hgnn_gisp_search mip/gisp_search.cpp)
  target_link_libraries(hgnn_gisp_search PRIVATE hgnn::scip)
endif()

if(TARGET hgnn::mpi)
  hgnn_add_program(hgnn_mpi_train mpi_train.cpp)
  target_link_libraries(hgnn_mpi_train PRIVATE hgnn::mpi)
endif()

hgnn_add_program(hgnn_lp_convergence lp/convergence.cpp)

hgnn_add_program(hgnn_cora cora.cpp)
hgnn_add_program(hgnn_path_accuracy path_accuracy.cpp)

hgnn_add_program(hgnn_reproduce reproduce/main.cpp)
target_link_libraries(hgnn_reproduce PRIVATE CLI11::CLI11)

hgnn_add_program(hgnn_molecules wl/molecules.cpp)
hgnn_add_program(hgnn_gin wl/gin.cpp)

find_path(HGNN_LIBSVM_INCLUDE svm.h PATH_SUFFIXES libsvm)
find_library(HGNN_LIBSVM svm)
if(HGNN_LIBSVM_INCLUDE AND HGNN_LIBSVM)
  hgnn_add_program(hgnn_wl_kernel wl/kernel.cpp)
  target_include_directories(hgnn_wl_kernel SYSTEM PRIVATE ${HGNN_LIBSVM_INCLUDE})
  target_link_libraries(hgnn_wl_kernel PRIVATE ${HGNN_LIBSVM})
else()
  message(STATUS "hgnn: leaving out hgnn_wl_kernel, which needs LIBSVM (Debian: libsvm-dev)")
endif()

# These files are mostly CLI11 and JSON, and run nothing that is hot.
set_source_files_properties(cli/main.cpp solve/main.cpp reproduce/main.cpp PROPERTIES
                            COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)
