// hgnn mip label
#include <numeric>

#include "hgnn/io/sample_file.hpp"
#include "hgnn/io/solution_files.hpp"
#include "hgnn/scip/solution_pool.hpp"
#include "hgnn/scip/strong_branching.hpp"
#include "solve/common.hpp"
#include "solve/folder.hpp"

namespace solve {
namespace {

/// Biases are quickly made from their solutions, which may have changed, so they are made anew.
/// Returns the number of solutions.
std::size_t label_biases(const Path& file, const Arguments& arguments, std::uint64_t seed) {
    using namespace hgnn;
    const Program program = read(file);
    const PoolOptions pool{arguments.pool_size, arguments.pool_gap};
    if (!exists(solutions_of(file))) {
        const auto found = scip::solution_pool(
            program, {.seconds = arguments.seconds.value_or(60), .seed = seed}, pool);
        if (found.empty()) {
            return 0;
        }
        write_solutions(solutions_of(file), program, found);
    }
    const std::vector<Vector> solutions = read_solutions(solutions_of(file), program);
    try {
        write_biases(biases_of(file), program, variable_biases(program, solutions, pool));
    } catch (const ArgumentError& error) {
        detail::fail<DataError>(solutions_of(file).string(), ": ", error.what());
    }
    return solutions.size();
}

/// Returns the number of samples.
std::size_t label_branching(const Path& file, const Arguments& arguments, std::uint64_t seed) {
    if (exists(samples_of(file))) {
        return hgnn::load_samples(samples_of(file)).size();
    }
    hgnn::scip::SamplingOptions options{.samples = arguments.samples};
    options.solver.seconds = arguments.seconds.value_or(hgnn::infinity);
    options.solver.seed = seed;
    const auto samples = hgnn::scip::branching_samples(read(file), options);
    if (!samples.empty()) {
        save_samples(samples_of(file), samples);
    }
    return samples.size();
}

}  // namespace

void label(const Arguments& arguments) {
    hgnn::detail::require(arguments.pool_size >= 1 && arguments.pool_gap >= 0 &&
                              arguments.samples >= 1 && arguments.seconds.value_or(1) > 0,
                          "--pool-size, --samples and --seconds must be positive, and --pool-gap "
                          "must not be negative");
    const bool biases = arguments.task == "bias";
    const char* unit = biases ? "solutions" : "samples";
    const std::vector<Path> files = programs_in(arguments.path);
    if (const auto kept =
            std::ranges::count_if(files,
                                  [&](const Path& file) {
                                      return exists(biases ? solutions_of(file) : samples_of(file));
                                  });
        kept > 0) {
        std::cerr << "note: " << kept << " programs keep the " << unit
                  << " that lie beside them; delete those files to search again\n";
    }
    std::vector<std::size_t> counts(files.size());
    on_all_threads("labelling", std::ssize(files), [&](hgnn::Index n) {
        counts[n] =
            (biases ? label_biases : label_branching)(files[n], arguments, arguments.seed + n);
    });
    for (std::size_t n = 0; n < files.size(); ++n) {
        if (counts[n] == 0) {
            std::cerr << "note: " << files[n].string() << " gave no " << unit << '\n';
        }
    }
    print_result(arguments, {{"programs", files.size()},
                             {"labelled", std::ssize(files) - std::ranges::count(counts, 0U)},
                             {unit, std::reduce(counts.begin(), counts.end())}});
}

}  // namespace solve
