// hgnn mip label
#include "hgnn/io/sample_file.hpp"
#include "hgnn/io/solution_files.hpp"
#include "hgnn/scip/solution_pool.hpp"
#include "hgnn/scip/strong_branching.hpp"
#include "solve/common.hpp"
#include "solve/folder.hpp"

namespace solve {
namespace {

/// False if there is no solution to make them from.
bool label_biases(const Path& file, const Arguments& arguments, std::uint64_t seed) try {
    using namespace hgnn;
    const Program program = scip::read_program(file).program;
    const PoolOptions pool{arguments.pool_size, arguments.pool_gap};
    if (!exists(solutions_of(file))) {
        const auto found = scip::solution_pool(
            program, {.seconds = arguments.seconds.value_or(60), .seed = seed}, pool);
        if (found.empty()) {
            return false;
        }
        write_solutions(solutions_of(file), program, found);
    }
    write_biases(biases_of(file), program,
                 variable_biases(program, read_solutions(solutions_of(file), program), pool));
    return true;
} catch (const hgnn::ArgumentError& error) {
    hgnn::detail::fail(solutions_of(file).string(), ": ", error.what());
}

void label_branching(const Path& file, const Arguments& arguments, std::uint64_t seed) {
    hgnn::scip::SamplingOptions options{.samples = arguments.samples};
    options.solver.seconds = arguments.seconds.value_or(hgnn::infinity);
    options.solver.seed = seed;
    save_samples(samples_of(file),
                 hgnn::scip::branching_samples(hgnn::scip::read_program(file).program, options));
}

}  // namespace

void label(const Arguments& arguments) {
    const bool biases = arguments.task == "bias";
    const std::vector<Path> files = programs_in(arguments.path);
    // Biases are quickly made anew from their solutions, which may have changed. Samples are not.
    std::vector<hgnn::Index> left;
    for (hgnn::Index n = 0; n < std::ssize(files); ++n) {
        if (biases || !exists(samples_of(files[n]))) {
            left.push_back(n);
        }
    }
    std::vector<char> unsolved(files.size());
    on_all_threads("labelling", std::ssize(left), [&](hgnn::Index at) {
        const hgnn::Index n = left[at];
        if (biases) {
            unsolved[n] = label_biases(files[n], arguments, arguments.seed + n) ? 0 : 1;
        } else {
            label_branching(files[n], arguments, arguments.seed + n);
        }
    });
    for (std::size_t n = 0; n < files.size(); ++n) {
        if (unsolved[n] != 0) {
            std::cerr << "note: no solution of " << files[n].string() << " was found\n";
        }
    }
    print_result(arguments,
                 {{"programs", files.size()}, {"labelled", std::ranges::count(unsolved, 0)}});
}

}  // namespace solve
