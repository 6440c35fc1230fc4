hgnn_add_program(hgnn_bench_step step.cpp)
target_link_libraries(hgnn_bench_step PRIVATE CLI11::CLI11)
