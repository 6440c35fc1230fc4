hgnn_add_program(hgnn_quickstart quickstart.cpp)

hgnn_add_program(hgnn_cli cli/main.cpp cli/common.cpp cli/relations.cpp cli/embed.cpp cli/train.cpp
                 cli/predict.cpp)
# The commands share most of their headers, so they are one translation unit.
set_target_properties(hgnn_cli PROPERTIES OUTPUT_NAME hgnn UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(hgnn_cli PRIVATE CLI11::CLI11)
target_compile_definitions(hgnn_cli PRIVATE HGNN_VERSION="${PROJECT_VERSION}")

hgnn_add_program(hgnn_cora cora.cpp)

hgnn_add_program(hgnn_reproduce reproduce/main.cpp)
target_link_libraries(hgnn_reproduce PRIVATE CLI11::CLI11)

# These files are mostly CLI11 and JSON, and run nothing that is hot.
set_source_files_properties(cli/main.cpp reproduce/main.cpp PROPERTIES
                            COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)
