# The compiled part of the Python package. pip builds it, through the root pyproject.toml.
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind 2.5 CONFIG REQUIRED)

nanobind_add_module(_core NOMINSIZE NB_SUPPRESS_WARNINGS module.cpp)
target_link_libraries(_core PRIVATE hgnn::compiled)
target_compile_definitions(_core PRIVATE HGNN_VERSION="${PROJECT_VERSION}")
install(TARGETS _core LIBRARY DESTINATION hgnn COMPONENT python)
