# The programs behind the manual's figures.
hgnn_add_program(hgnn_cora cora.cpp)
hgnn_add_program(hgnn_path_accuracy path_accuracy.cpp)
hgnn_add_program(hgnn_lp_convergence lp/convergence.cpp)
hgnn_add_program(hgnn_gisp_search mip/gisp_search.cpp)
hgnn_add_program(hgnn_molecules wl/molecules.cpp)
hgnn_add_program(hgnn_gin wl/gin.cpp)

hgnn_add_program(hgnn_reproduce reproduce/main.cpp)
target_link_libraries(hgnn_reproduce PRIVATE CLI11::CLI11)
set_source_files_properties(reproduce/main.cpp wl/molecules.cpp PROPERTIES
                            COMPILE_OPTIONS "${hgnn_light}")

# Debian: libsvm-dev
find_path(HGNN_LIBSVM_INCLUDE svm.h PATH_SUFFIXES libsvm REQUIRED)
find_library(HGNN_LIBSVM svm REQUIRED)
hgnn_add_program(hgnn_wl_kernel wl/kernel.cpp)
target_include_directories(hgnn_wl_kernel SYSTEM PRIVATE ${HGNN_LIBSVM_INCLUDE})
target_link_libraries(hgnn_wl_kernel PRIVATE ${HGNN_LIBSVM})
