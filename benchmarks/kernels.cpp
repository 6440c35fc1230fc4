// Each kernel on one thread, against what this machine can do: the rate of Eigen's product of large
// square matrices, and the rate of reading memory in order. Both are measured first, in this run.
// A sparse kernel that reads its rows from cache can pass the memory's rate.
#include <benchmark/benchmark.h>

#include <functional>
#include <iostream>

#include "hgnn/core/aggregate.hpp"
#include "hgnn/core/algebra.hpp"
#include "hgnn/core/product.hpp"
#include "hgnn/ops/attention.hpp"
#include "hgnn/ops/dense.hpp"
#include "measure.hpp"

namespace kernels {

using namespace hgnn;

constexpr Index vertices = 6000;  // about DBLP's authors
constexpr Index width = 64;

struct Machine {
    double flops = 0;  // both per second
    double bytes = 0;
};

Machine measure_machine() {
    constexpr Index side = 1024;
    const Matrix<float> square = Matrix<float>::Random(side, side);
    Matrix<float> out(side, side);
    const Eigen::VectorXf large = Eigen::VectorXf::Ones(Index{1} << 26U);
    return {2.0 * side * side * side /
                benchmarks::median_seconds(9, [&] { out.noalias() = square * square; }),
            4.0 * static_cast<double>(large.size()) /
                benchmarks::median_seconds(9, [&] { benchmark::DoNotOptimize(large.sum()); })};
}

/// Registers a kernel that does this many floating-point operations and reads this many bytes.
void add(const Machine& machine, const std::string& name, double flops, double bytes,
         const std::function<void()>& kernel) {
    benchmark::RegisterBenchmark(name.c_str(), [=](benchmark::State& state) {
        const examples::Stopwatch stopwatch;
        for ([[maybe_unused]] const auto iteration : state) {
            kernel();
        }
        const double calls_per_second =
            static_cast<double>(state.iterations()) / stopwatch.seconds();
        state.counters["% of GEMM"] = std::round(100 * flops * calls_per_second / machine.flops);
        state.counters["% of memory"] = std::round(100 * bytes * calls_per_second / machine.bytes);
    })->Unit(benchmark::kMicrosecond);
}

Relation<> random_relation(Index per_row) {
    Random random(0);
    std::vector<Relation<>::Entry> entries(vertices * per_row);
    std::ranges::generate(entries, [&] {
        return Relation<>::Entry{random.below<Vertex>(vertices), random.below<Vertex>(vertices)};
    });
    return {vertices, vertices, entries};
}

void run() {
    const ScopedThreads one(1);
    const Machine machine = measure_machine();
    std::cout << "GEMM " << machine.flops / 1e9 << " GFLOP/s, memory " << machine.bytes / 1e9
              << " GB/s\n";

    Buffer<float> features;
    Buffer<float> weight;
    Buffer<float> values;
    Buffer<float> out;
    Buffer<float> gradient;
    const auto x = features.resize(vertices, 2 * width).setRandom();
    const auto w = weight.resize(2 * width, width).setRandom();
    const auto u = values.resize(vertices, width).setRandom();
    out.resize(vertices, width);
    gradient.resize(vertices, width);
    const double dense_flops = 4.0 * vertices * width * width;
    const double dense_bytes = 12.0 * vertices * width;
    add(machine, "projection", dense_flops, dense_bytes,
        [&] { multiply<float>(out.view(), x, w); });
    add(machine, "weight_gradient", dense_flops, dense_bytes,
        [&] { multiply<float>(out.view().topRows(2 * width), x, u, {.transpose_left = true}); });

    const Relation<> relation = random_relation(200);
    const Relation<> transposed = transpose(relation);
    const auto entries = static_cast<double>(relation.entries());
    const double row_flops = 2 * entries * width;
    const double row_bytes = 4 * entries * (width + 1);
    add(machine, "row_sum", row_flops, row_bytes,
        [&] { aggregate(relation, ScaledRows<float>{u}, RowSum<float>(out.view())); });
    std::array<AttentionState<float>, 2> states;
    Matrix<float> score_gradient(vertices, 16);
    for (const Index heads : {1, 8}) {
        AttentionState<float>* state = &states[heads / 8];
        const Matrix<float> scores = Matrix<float>::Random(vertices, heads);
        const auto forward = [&, state, scores] {
            attend(relation, {u, scores, scores}, {}, out.view(), *state);
        };
        forward();
        add(machine, detail::concat("attend/heads:", heads), row_flops, row_bytes, forward);
        add(machine, detail::concat("attend_backward/heads:", heads), row_flops, row_bytes,
            [&, state, scores, heads] {
                attend_backward(transposed, {u, scores, scores}, out.view(), u, *state,
                                {gradient.view(), score_gradient.leftCols(heads),
                                 score_gradient.rightCols(heads)});
            });
    }

    const Relation<> sparse = random_relation(30);
    add(machine, "sparse_product", 0, 4 * static_cast<double>(count_product(sparse, sparse)),
        [&] { benchmark::DoNotOptimize(product(sparse, sparse)); });

    std::array<float*, 11> contexts{};
    std::vector<float> room(detail::WindowStep<float>::room(11));
    detail::WindowStep<float> targets{contexts.data(), 11, 2 * width,
                                      room.data()};  // with rates of zero, so that nothing drifts
    Index row = 0;
    std::ranges::generate(contexts, [&] { return &features.view()(row++, 0); });
    std::ranges::generate(targets.rows, [&] { return &features.view()(row++, 0); });

    add(machine, "skip_gram_window", 6.0 * 11 * 6 * 2 * width, 4.0 * 17 * 2 * width,
        [&] { detail::run_kernel(targets); });
    benchmark::RunSpecifiedBenchmarks();
}

}  // namespace kernels

int main(int argc, char** argv) try {
    benchmark::Initialize(&argc, argv);
    kernels::run();
} catch (const std::exception& error) {
    std::cerr << "hgnn_bench_kernels: " << error.what() << '\n';
    return 2;
}
