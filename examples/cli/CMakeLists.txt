add_library(hgnn_commands OBJECT parser.cpp common.cpp init.cpp relations.cpp embed.cpp train.cpp
            predict.cpp recommend.cpp evaluate.cpp features.cpp questions.cpp wl.cpp lp.cpp
            serve/serve.cpp)
# The commands share most of their headers, so they are one translation unit.
set_target_properties(hgnn_commands PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(hgnn_commands PRIVATE hgnn::compiled CLI11::CLI11)
target_compile_definitions(hgnn_commands PRIVATE HGNN_VERSION="${PROJECT_VERSION}")

hgnn_add_program(hgnn_cli main.cpp)
set_target_properties(hgnn_cli PROPERTIES OUTPUT_NAME hgnn)
target_link_libraries(hgnn_cli PRIVATE hgnn_commands)

if(TARGET hgnn::mpi)
  hgnn_add_program(hgnn_mpi_cli mpi_main.cpp)
  set_target_properties(hgnn_mpi_cli PROPERTIES OUTPUT_NAME hgnn-mpi)
  target_link_libraries(hgnn_mpi_cli PRIVATE hgnn_commands hgnn::mpi)
endif()

# cpp-httplib is one header, or in a distribution a compiled library.
hgnn_extras_prefix(extras)
find_package(PkgConfig QUIET)
find_path(httplib_header httplib.h PATHS ${httplib_ROOT} ${extras} PATH_SUFFIXES include NO_DEFAULT_PATH NO_CACHE)
set_source_files_properties(serve/serve.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
if(PKG_CONFIG_FOUND AND NOT httplib_header)
  pkg_check_modules(httplib QUIET cpp-httplib)
endif()
if(httplib_header)
  set(httplib_CFLAGS -isystem ${httplib_header} -DCPPHTTPLIB_LISTEN_BACKLOG=1024)
endif()
if(httplib_header OR httplib_FOUND)
  find_package(Threads REQUIRED)
  set_source_files_properties(serve/serve.cpp PROPERTIES COMPILE_OPTIONS "-DHGNN_WITH_HTTP;${httplib_CFLAGS}")
  target_link_libraries(hgnn_commands PRIVATE Threads::Threads ${httplib_LINK_LIBRARIES})
else()
  message(NOTICE "hgnn: leaving out 'hgnn serve'. cpp-httplib was not found: run cmake/install_extras.sh, "
                 "or install it (Debian: libcpp-httplib-dev).")
endif()

if(TARGET hgnn::scip)
  hgnn_add_program(hgnn_scip_cli solve/main.cpp solve/generate.cpp solve/label.cpp
                 solve/train.cpp solve/solve.cpp solve/evaluate.cpp)
  set_target_properties(hgnn_scip_cli PROPERTIES OUTPUT_NAME hgnn-scip UNITY_BUILD ON
                        UNITY_BUILD_BATCH_SIZE 0)
  target_link_libraries(hgnn_scip_cli PRIVATE hgnn::scip CLI11::CLI11)
  add_dependencies(hgnn_cli hgnn_scip_cli)
endif()

# These files are mostly CLI11.
set_source_files_properties(parser.cpp solve/main.cpp PROPERTIES COMPILE_OPTIONS "${hgnn_light}")
