// Times sparse products beside SuiteSparse:GraphBLAS, on one thread, and prints a Markdown table.
// Both give their result with sorted rows, and the numbers of entries and their sums must agree.
// Usage: hgnn_bench_algebra
extern "C" {
#include <GraphBLAS.h>
}

#include <iomanip>
#include <iostream>
#include <numeric>

#include "hgnn/core/masked_product.hpp"
#include "hgnn/core/random.hpp"
#include "measure.hpp"

namespace {

using namespace hgnn;
using Sparse = Relation<Weighted<double>>;

/// With `skew` 1 the columns are uniform, and with more the first are hubs.
Sparse random_rows(Vertex size, Index per_row, double skew, std::uint64_t seed) {
    Random random(seed);
    std::vector<Sparse::Entry> entries(size * per_row);
    for (Index n = 0; Sparse::Entry & entry : entries) {
        entry = {static_cast<Vertex>(n++ / per_row),
                 static_cast<Vertex>(std::pow(random.uniform(), skew) * size),
                 static_cast<double>(1 + random.below(5))};
    }
    return {size, size, entries};
}

class PeerMatrix {
public:
    PeerMatrix(Index rows, Index cols) { GrB_Matrix_new(&matrix, GrB_FP64, rows, cols); }
    explicit PeerMatrix(const Sparse& own) : PeerMatrix(own.rows(), own.cols()) {
        std::vector<GrB_Index> rows;
        for (Index row = 0; row < own.rows(); ++row) {
            rows.resize(own.offsets()[row + 1], row);
        }
        const std::vector<GrB_Index> columns(own.columns().begin(), own.columns().end());
        GrB_Matrix_build_FP64(matrix, rows.data(), columns.data(), own.values().data(), rows.size(),
                              GrB_PLUS_FP64);
        GrB_Matrix_wait(matrix, GrB_MATERIALIZE);
    }
    PeerMatrix(const PeerMatrix&) = delete;
    PeerMatrix& operator=(const PeerMatrix&) = delete;
    ~PeerMatrix() { GrB_Matrix_free(&matrix); }

    GrB_Matrix matrix = nullptr;
};

/// GraphBLAS gets the quicker of two ways: its own choice, and inner products with a right factor
/// that was transposed beforehand, outside the time.
void compare_products(const char* name, const Sparse& left, const Sparse& right,
                      const Sparse* stencil) {
    const auto own = [&] {
        return stencil != nullptr ? product(left, right, *stencil) : product(left, right);
    };
    const PeerMatrix a(left);
    const PeerMatrix b(right);
    const PeerMatrix transposed(transpose(right));
    const PeerMatrix m(stencil != nullptr ? *stencil : left);
    const auto peer = [&](bool inner, const PeerMatrix& out) {
        GrB_Descriptor masked = inner ? GrB_DESC_ST1 : GrB_DESC_S;
        GrB_mxm(out.matrix, stencil != nullptr ? m.matrix : nullptr, nullptr,
                GrB_PLUS_TIMES_SEMIRING_FP64, a.matrix, inner ? transposed.matrix : b.matrix,
                stencil != nullptr ? masked : nullptr);
        GrB_Matrix_wait(out.matrix, GrB_MATERIALIZE);
    };
    const Sparse result = own();
    const PeerMatrix theirs(left.rows(), right.cols());
    peer(false, theirs);
    GrB_Index entries = 0;
    double sum = 0;
    GrB_Matrix_nvals(&entries, theirs.matrix);
    GrB_Matrix_reduce_FP64(&sum, nullptr, GrB_PLUS_MONOID_FP64, theirs.matrix, nullptr);
    detail::require(std::cmp_equal(entries, result.entries()) &&
                        sum == std::reduce(result.values().begin(), result.values().end()),
                    "the products differ: ", name);

    const double seconds = benchmarks::median_seconds(5, own);
    const auto time_peer = [&](bool inner) {
        return benchmarks::median_seconds(
            5, [&] { peer(inner, PeerMatrix(left.rows(), right.cols())); });
    };
    const double best = std::min(time_peer(false), stencil != nullptr ? time_peer(true) : 1e9);
    std::cout << std::fixed << std::setprecision(1) << "| " << name << " | " << 1000 * seconds
              << " | " << 1000 * best << " | " << best / seconds << " |\n";
}

}  // namespace

int main() try {
    const ScopedThreads one(1);
    GrB_init(GrB_NONBLOCKING);
    GxB_Global_Option_set(GxB_GLOBAL_NTHREADS, 1);
    constexpr Vertex size = 30'000;
    const Sparse uniform = random_rows(size, 20, 1, 1);
    const Sparse skewed = random_rows(size, 5, 2, 2);
    const Sparse graph = unite(skewed, transpose(skewed));
    const Sparse hubs = random_rows(size, 20, 3, 3);
    const Sparse few = random_rows(size, 2, 1, 4);
    std::cout << "| Product | hgnn, ms | GraphBLAS, ms | Times faster |\n|---|---|---|---|\n";
    compare_products("uniform", uniform, uniform, nullptr);
    compare_products("a graph with hubs, squared", graph, graph, nullptr);
    compare_products("uniform, under its own pattern", uniform, uniform, &uniform);
    compare_products("the triangles of that graph", graph, graph, &graph);
    compare_products("shared hubs of 2 pairs a row", hubs, transpose(hubs), &few);
    GrB_finalize();
} catch (const std::exception& error) {
    std::cerr << "hgnn_bench_algebra: " << error.what() << '\n';
    return 2;
}
