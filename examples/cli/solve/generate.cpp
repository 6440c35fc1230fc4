// hgnn mip generate
#include <iomanip>

#include "cli/solve/arguments.hpp"
#include "cli/solve/common.hpp"
#include "cli/solve/folder.hpp"
#include "hgnn/formats/dimacs.hpp"
#include "hgnn/opt/gisp.hpp"
#include "hgnn/opt/set_cover.hpp"

namespace solve {

void generate(const Arguments& arguments) {
    using namespace hgnn;
    tools::require_between(arguments.count, 1, 100'000, "the number of programs");
    tools::require(
        !arguments.density || arguments.family == "setcover" || arguments.family == "gisp",
        "--density is for setcover and gisp, not ", arguments.family);
    std::vector<std::string> notes;
    const EdgeList graph =
        arguments.graph.empty() ? EdgeList() : read_dimacs(arguments.graph, notes);
    for (const std::string& text : notes) {
        std::cerr << "note: " << tools::printable(text) << '\n';
    }
    const auto make = [&](std::uint64_t seed) {
        if (arguments.family == "network") {
            NetworkDesignOptions options = arguments.network;
            options.seed = seed;
            return network_design(options);
        }
        if (arguments.family == "auction") {
            return auction({arguments.auction.items, arguments.auction.bids, seed});
        }
        if (arguments.family == "setcover") {
            return set_cover({.rows = arguments.rows,
                              .columns = arguments.columns,
                              .density = arguments.density.value_or(SetCoverOptions().density),
                              .seed = seed});
        }
        return gisp(graph.vertices > 0
                        ? graph
                        : random_edge_list(arguments.vertices, arguments.density.value_or(0.9),
                                           derive_seed(seed, 0)),
                    {.removable = arguments.removable, .seed = seed});
    };
    tools::create_folder(arguments.out);
    on_all_threads("generating", arguments.count, [&](Index n) {
        const Path file = Path(arguments.out) / tools::concat(arguments.family, '-', std::setw(5),
                                                              std::setfill('0'), n, ".mps");
        const std::string text =
            program_text(make(derive_seed(arguments.seed, n)), ProgramFormat::mps);
        if (!exists(file)) {
            tools::write_bytes(file, text);
        } else if (program_text(read_program_file(file).program, ProgramFormat::mps) != text) {
            // Its labels would no longer be its own.
            tools::fail<FileError>(file.string(), " holds another program; choose another folder");
        }
    });
    print_result(arguments.json, {{"programs", arguments.count}, {"folder", arguments.out}});
}

}  // namespace solve
