// hgnn wl: what Weisfeiler-Leman refinement can and cannot tell apart.
#include <iomanip>

#include "cli/common.hpp"
#include "hgnn/io/graph6.hpp"
#include "hgnn/io/libsvm.hpp"
#include "hgnn/io/tu.hpp"
#include "hgnn/wl/audit.hpp"
#include "hgnn/wl/compare.hpp"
#include "hgnn/wl/graph_hash.hpp"
#include "hgnn/wl/kernel.hpp"
#include "support/progress_display.hpp"

namespace cli {
namespace {

constexpr hgnn::Index usual_rounds = 5;  // of the audit and the kernel

bool names_heterogeneous_graph(const std::string& source) {
    return source == "demo" || source.ends_with(".json") ||
           std::ranges::count(hgnn::detail::published_datasets(), source,
                              &hgnn::detail::PublishedDataset::name) > 0 ||
           std::filesystem::exists(std::filesystem::path(source) / "node.dat");
}

/// The graphs, and their audit where something has classes.
std::pair<hgnn::GraphDataset, std::vector<hgnn::WlAudit>> load_graphs(const Arguments& arguments) {
    const hgnn::Index rounds = std::min<hgnn::Index>(arguments.rounds.value_or(usual_rounds), 1000);
    const bool heterogeneous = names_heterogeneous_graph(arguments.dataset);
    const bool tu = !heterogeneous && std::filesystem::is_directory(arguments.dataset);
    hgnn::detail::require(tu || (!arguments.edge_labels && !arguments.directed),
                          "--edge-labels and --directed are for TU folders");
    if (heterogeneous) {
        const auto data = load(arguments);
        return {{hgnn::make_graph_set(data.graph)},
                data.labels.labelled().empty()
                    ? std::vector<hgnn::WlAudit>()
                    : hgnn::audit_vertices(data.graph, data.labels, rounds)};
    }
    if (!tu) {
        return {{hgnn::read_graph6(arguments.dataset)}, {}};
    }
    auto data = hgnn::read_tu(arguments.dataset, {arguments.edge_labels, arguments.directed});
    for (const std::string& note : data.notes) {
        std::cerr << "note: " << note << '\n';
    }
    auto audits = data.classes.empty() ? std::vector<hgnn::WlAudit>()
                                       : hgnn::audit_graphs(data.graphs, data.classes, rounds);
    return {std::move(data), std::move(audits)};
}

/// Graphs count from 1 in the output, as lines do.
Json witnesses(const hgnn::GraphSet& graphs, const hgnn::Coloring& classes,
               const hgnn::WlOptions& options) {
    Json list = Json::array();
    for (hgnn::Vertex first = 0; first < graphs.size(); first += 2) {
        const auto witness = classes.colors[first] != classes.colors[first + 1]
                                 ? hgnn::wl_witness(graphs, first, first + 1, options)
                                 : std::nullopt;
        if (witness) {
            list.push_back({{"graphs", {first + 1, first + 2}},
                            {"round", witness->round},
                            {"graph", first + 1 + witness->graph},
                            {"vertices", witness->vertices},
                            {"counts", witness->counts}});
        }
    }
    return list;
}

void export_kernel(const Arguments& arguments, const hgnn::GraphDataset& data) {
    if (arguments.features_file.empty() && arguments.gram_file.empty()) {
        return;
    }
    const auto features = hgnn::wl_features(data.graphs, arguments.rounds.value_or(usual_rounds));
    if (!arguments.features_file.empty()) {
        hgnn::write_libsvm(arguments.features_file, features, data.classes);
    }
    if (!arguments.gram_file.empty()) {
        hgnn::write_libsvm_kernel(arguments.gram_file,
                                  hgnn::gram_matrix(features, {.normalize = true}), data.classes);
    }
}

void print_wl(const Json& result) {
    for (const Json& pair : result.value("witnesses", Json::array())) {
        std::cout << "graphs " << pair["graphs"][0] << " and " << pair["graphs"][1]
                  << " differ after round " << pair["round"] << ": the colour of "
                  << pair["vertices"] << " in graph " << pair["graph"] << " occurs "
                  << pair["counts"][0] << " and " << pair["counts"][1] << " times\n";
    }
    for (int graph = 0; const Json& hash : result.value("hashes", Json::array())) {
        std::cout << "graph " << ++graph << ": " << hash.get<std::string>() << '\n';
    }
    if (result.contains("audit")) {
        std::cout << "1-WL on the " << result["audit"][0]["items"] << " labelled "
                  << (result["graphs"] == 1 ? "vertices" : "graphs") << ":\n"
                  << "   round  colours  in conflict  best accuracy\n";
        for (const Json& round : result["audit"]) {
            std::cout << std::setw(8) << round["round"].dump() << std::setw(9)
                      << round["colors"].dump() << std::setw(13) << round["conflicting"].dump()
                      << std::setw(14) << std::fixed << std::setprecision(2)
                      << round["best_accuracy"].get<double>() << "%\n";
        }
    }
    std::cout << result["method"].get<std::string>() << ": graphs " << result["graphs"]
              << ", classes " << result["classes"];
    if (result.contains("vertex_colors")) {
        std::cout << ", vertices " << result["vertices"] << ", vertex colours "
                  << result["vertex_colors"];
    }
    if (result.contains("pairs")) {
        std::cout << "; " << result["separated"] << " of " << result["pairs"]
                  << " pairs are separated";
    }
    std::cout << '\n';
}

}  // namespace

void wl(const Arguments& arguments) {
    const hgnn::WlOptions options{hgnn::wl_method(arguments.method), arguments.rounds,
                                  arguments.relations.memory_budget};
    const bool first_order = options.method == hgnn::WlMethod::wl1;
    hgnn::detail::require(first_order || (!arguments.hashes && arguments.features_file.empty() &&
                                          arguments.gram_file.empty()),
                          "--hashes, --features and --gram are for --method 1-wl");
    for (const std::string& file : {arguments.features_file, arguments.gram_file}) {
        hgnn::detail::require<hgnn::FileError>(
            file.empty() || !std::filesystem::is_regular_file(file) || file.ends_with(".svm"),
            "will not replace ", file, "; remove it, or use a name that ends in .svm");
    }
    const auto [data, audits] = load_graphs(arguments);
    const hgnn::GraphSet& graphs = data.graphs;
    hgnn::detail::require(!arguments.pairs || graphs.size() % 2 == 0,
                          "--pairs needs an even number of graphs, and ", arguments.dataset,
                          " has ", graphs.size());
    examples::ProgressDisplay display;
    const hgnn::Coloring classes = hgnn::wl_classes(graphs, options, display.callback());
    display.end_line();

    Json result = {
        {"method", arguments.method}, {"graphs", graphs.size()}, {"classes", classes.count}};
    if (first_order) {
        result["vertices"] = graphs.vertex_count();
        result["vertex_colors"] = hgnn::wl_colors(graphs, options).count;
    }
    if (arguments.pairs) {
        const Json list = witnesses(graphs, classes, options);
        result.update(
            {{"pairs", graphs.size() / 2}, {"separated", list.size()}, {"witnesses", list}});
    }
    for (std::size_t round = 0; first_order && round < audits.size(); ++round) {
        result["audit"].push_back({{"round", round},
                                   {"items", audits[round].items},
                                   {"colors", audits[round].colors},
                                   {"conflicting", audits[round].conflicting},
                                   {"best_accuracy", audits[round].best_accuracy}});
    }
    if (arguments.hashes) {
        for (const std::uint64_t hash : hgnn::graph_hashes(graphs, arguments.rounds)) {
            result["hashes"].push_back(
                hgnn::detail::concat(std::hex, std::setfill('0'), std::setw(16), hash));
        }
    }
    result["class_of"] = classes.colors;
    export_kernel(arguments, data);
    arguments.json ? print(result) : print_wl(result);
}

}  // namespace cli
