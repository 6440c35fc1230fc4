// hgnn mip label
#include <numeric>

#include "cli/solve/arguments.hpp"
#include "cli/solve/common.hpp"
#include "cli/solve/folder.hpp"
#include "hgnn/formats/sample_file.hpp"
#include "hgnn/scip/solution_pool.hpp"
#include "hgnn/scip/strong_branching.hpp"
#include "hgnn/tables/solution_files.hpp"

namespace solve {
namespace {

/// Biases are quickly made from their solutions, which may have changed, so they are made anew.
/// Returns the number of solutions.
std::size_t label_biases(const Path& file, const Arguments& arguments, std::uint64_t seed) {
    using namespace hgnn;
    const Program program = read(file);
    if (!has_binaries(program)) {
        note(file, " has no binary variable, so there is no bias to learn");
        return 0;
    }
    const PoolOptions pool{arguments.pool_size, arguments.pool_gap, arguments.pool_temperature};
    if (!exists(solutions_of(file))) {
        const auto found = scip::solution_pool(
            program, {.seconds = arguments.seconds.value_or(60), .seed = seed}, pool);
        if (found.empty()) {
            note(file, " gave no solutions");
            return 0;
        }
        write_solutions(solutions_of(file), program, found);
    } else if (is_stale(biases_of(file), file)) {
        note(file, " has changed; delete " + solutions_of(file).string() +
                       " if those solutions are no longer good ones");
    }
    const std::vector<Vector> solutions = read_solutions(solutions_of(file), program);
    write_biases(biases_of(file), program, variable_biases(program, solutions, pool));
    record_source(biases_of(file), file);
    return solutions.size();
}

bool has_samples(const Path& file) {
    return exists(samples_of(file)) && !is_stale(samples_of(file), file);
}

std::string why_no_samples(const hgnn::MipResult& outcome) {
    if (outcome.status == hgnn::Status::limit || outcome.status == hgnn::Status::feasible) {
        return "the time ran out before SCIP branched enough; raise --seconds";
    }
    return hgnn::tools::concat(
        "SCIP solves it ",
        outcome.nodes <= 1 ? "at the root, without branching"
                           : hgnn::tools::concat("in only ", outcome.nodes, " nodes"),
        ". Learned branching cannot speed that up; use harder programs, or --task bias");
}

/// Returns the number of samples.
std::size_t label_branching(const Path& file, const Arguments& arguments, std::uint64_t seed) {
    if (has_samples(file)) {
        return hgnn::load_samples(samples_of(file)).size();
    }
    hgnn::scip::SamplingOptions options{.samples = arguments.samples};
    options.solver.seconds = arguments.seconds.value_or(hgnn::infinity);
    options.solver.seed = seed;
    hgnn::MipResult outcome;
    const auto samples = hgnn::scip::branching_samples(read(file), options, &outcome);
    if (samples.empty()) {
        note(file, " gave no samples: " + why_no_samples(outcome));
        return 0;
    }
    save_samples(samples_of(file), samples);
    record_source(samples_of(file), file);
    return samples.size();
}

}  // namespace

void label(const Arguments& arguments) {
    hgnn::tools::require(
        arguments.pool_size >= 1 && arguments.pool_gap >= 0 && arguments.pool_temperature > 0 &&
            arguments.samples >= 1 && arguments.seconds.value_or(1) > 0,
        "--pool-size, --pool-temperature, --samples and --seconds must be positive, and --pool-gap "
        "must not be negative");
    const bool biases = arguments.task == "bias";
    const char* unit = biases ? "solutions" : "samples";
    const std::vector<Path> files = programs_in(arguments.path);
    if (const auto kept = std::ranges::count_if(files,
                                                [&](const Path& file) {
                                                    return biases ? exists(solutions_of(file))
                                                                  : has_samples(file);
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
    print_result(arguments.json, {{"programs", files.size()},
                                  {"labelled", std::ssize(files) - std::ranges::count(counts, 0U)},
                                  {unit, std::reduce(counts.begin(), counts.end())}});
}

}  // namespace solve
