hgnn_add_program(hgnn_bench_step step.cpp)
target_link_libraries(hgnn_bench_step PRIVATE CLI11::CLI11)

hgnn_add_program(hgnn_bench_load load.cpp)
hgnn_add_program(hgnn_bench_predict predict.cpp)
hgnn_add_program(hgnn_bench_relations relations.cpp)
hgnn_add_program(hgnn_bench_just just.cpp)
hgnn_add_program(hgnn_bench_wl wl.cpp)

hgnn_require_benchmark()
hgnn_add_program(hgnn_bench_kernels kernels.cpp)
target_link_libraries(hgnn_bench_kernels PRIVATE benchmark::benchmark)
