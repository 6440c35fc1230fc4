// Times PDHG to 1e-4 on a covering LP with a million entries, and saves the LP for a peer.
// It also times MWU and PDHG to a gap of 5%.
// Usage: hgnn_bench_lp FILE.mps
#include <iostream>

#include "hgnn/formats/program_file.hpp"
#include "hgnn/opt/set_cover.hpp"
#include "hgnn/opt/solve_mwu.hpp"
#include "hgnn/opt/solve_pdhg.hpp"
#include "measure.hpp"
#include "support/json_output.hpp"

int main(int argc, char** argv) try {
    hgnn::detail::require(argc == 2, "Usage: hgnn_bench_lp FILE.mps");
    const auto cover = hgnn::set_cover({.rows = 10'000, .columns = 20'000, .density = 0.005});
    hgnn::ProgramTerms terms = cover.terms();
    terms.integer.clear();
    const hgnn::Program program(cover.matrix(), terms);
    hgnn::write_program_file(argv[1], program);
    hgnn::LpResult result;
    const double seconds = benchmarks::median_seconds(
        3, [&] { result = hgnn::solve_pdhg(program, {.tolerance = 1e-4}); });
    const auto optimum = hgnn::solve_pdhg(program, {.tolerance = 1e-6, .limits = {.seconds = 600}});
    const auto time_rough = [](const auto& solve) {
        return benchmarks::median_seconds(3, [&] {
            hgnn::detail::require(solve().status == hgnn::Status::optimal,
                                  "the gap was not reached");
        });
    };
    examples::print({{"mwu_rough_seconds",
                      time_rough([&] { return hgnn::solve_mwu(program, {.epsilon = 0.05}); })},
                     {"pdhg_rough_seconds",
                      time_rough([&] { return hgnn::solve_pdhg(program, {.tolerance = 0.05}); })},
                     {"status", name_of(result.status)},
                     {"objective", result.objective.value()},
                     {"optimum", optimum.objective.value()},
                     {"iterations", result.iterations},
                     {"entries", program.matrix().entries()},
                     {"seconds", seconds}});
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 2;
}
