hgnn_add_program(hgnn_cli main.cpp common.cpp init.cpp relations.cpp embed.cpp train.cpp
                 predict.cpp recommend.cpp evaluate.cpp features.cpp questions.cpp wl.cpp lp.cpp)
# The commands share most of their headers, so they are one translation unit.
set_target_properties(hgnn_cli PROPERTIES OUTPUT_NAME hgnn UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(hgnn_cli PRIVATE CLI11::CLI11)
target_compile_definitions(hgnn_cli PRIVATE HGNN_VERSION="${PROJECT_VERSION}")

if(TARGET hgnn::scip)
  hgnn_add_program(hgnn_scip_cli solve/main.cpp solve/generate.cpp solve/label.cpp
                 solve/train.cpp solve/solve.cpp solve/evaluate.cpp)
  set_target_properties(hgnn_scip_cli PROPERTIES OUTPUT_NAME hgnn-scip UNITY_BUILD ON
                        UNITY_BUILD_BATCH_SIZE 0 INSTALL_RPATH_USE_LINK_PATH ON)
  target_link_libraries(hgnn_scip_cli PRIVATE hgnn::scip CLI11::CLI11)
  add_dependencies(hgnn_cli hgnn_scip_cli)
endif()

# These files are mostly CLI11.
set_source_files_properties(main.cpp solve/main.cpp PROPERTIES COMPILE_OPTIONS "${hgnn_light}")
