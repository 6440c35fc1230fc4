// hgnn wl: what Weisfeiler-Leman refinement can and cannot tell apart.
#include <iomanip>
#include <iterator>
#include <optional>

#include "cli/common.hpp"
#include "hgnn/data/tu.hpp"
#include "hgnn/formats/graph6.hpp"
#include "hgnn/formats/libsvm.hpp"
#include "hgnn/wl/audit.hpp"
#include "hgnn/wl/compare.hpp"
#include "hgnn/wl/graph_hash.hpp"
#include "hgnn/wl/kernel.hpp"
#include "support/progress_display.hpp"

namespace cli {
namespace {

constexpr hgnn::Index usual_rounds = 5;  // of the audit and the kernel

struct Graphs {
    hgnn::GraphDataset data;
    const char* audited = "graphs";
    std::vector<hgnn::WlAudit> audits{};  // for 1-WL, where something has classes
};

Graphs load_graphs(const Arguments& arguments, bool audit) {
    const std::string& source = arguments.dataset;
    const hgnn::Index rounds = std::min<hgnn::Index>(arguments.rounds.value_or(usual_rounds), 1000);
    const bool heterogeneous = hgnn::names_dataset(source);
    const bool tu = !heterogeneous && std::filesystem::is_directory(source);
    hgnn::tools::require(tu || (!arguments.edge_labels && !arguments.directed),
                         "--edge-labels and --directed are for TU folders");
    hgnn::tools::require(!source.ends_with("_A.txt"), source,
                         " is part of a TU folder; name the folder");
    if (heterogeneous) {
        const auto data = load(arguments);
        Graphs graphs{{hgnn::make_graph_set(data.graph)}, "vertices"};
        if (audit && !data.labels.labelled().empty()) {
            graphs.audits = hgnn::audit_vertices(data.graph, data.labels, rounds);
        }
        return graphs;
    }
    if (source == "-") {
        return {
            {hgnn::parse_graph6({std::istreambuf_iterator<char>(std::cin), {}}, "standard input")}};
    }
    if (!tu) {
        return {{hgnn::read_graph6(source)}};
    }
    Graphs graphs{hgnn::read_tu(source, {.edge_labels = arguments.edge_labels,
                                         .directed = arguments.directed,
                                         .strict = arguments.strict})};
    print_notes(arguments, graphs.data.notes);
    if (arguments.hashes && !graphs.data.edge_label_values.empty()) {
        print_notes(
            arguments,
            {"an edge label is outside 0 to 255, so the hashes compare only with those of folders "
             "that have the same set of edge labels"});
    }
    if (audit && !graphs.data.classes.empty()) {
        graphs.audits = hgnn::audit_graphs(graphs.data.graphs, graphs.data.classes, rounds);
    }
    return graphs;
}

/// With --pairs, the classes are left out if they pass the budget.
std::optional<hgnn::Coloring> find_classes(const hgnn::GraphSet& graphs,
                                           const hgnn::WlOptions& options,
                                           const Arguments& arguments) {
    const bool pairs = arguments.pairs;
    hgnn::tools::require(!pairs || graphs.size() % 2 == 0,
                         "--pairs needs an even number of graphs, not ", graphs.size());

    try {
        examples::ProgressDisplay display;
        return hgnn::wl_classes(graphs, options, display.callback());
    } catch (const hgnn::LimitError& error) {
        if (!pairs) {
            throw;
        }
        std::cerr << "note: the classes are not counted: " << arguments.with_flags(error.what())
                  << '\n';
        return std::nullopt;
    }
}

/// Adds one pair to `witnesses`, `isomorphic` or `undecided`, or to none.
void compare_pair(const hgnn::GraphDataset& data, hgnn::Vertex first, hgnn::WlOptions options,
                  Json& result) {
    Json entry = {{"graphs", {data.number(first), data.number(first + 1)}}};
    if (options.method == hgnn::WlMethod::automatic) {
        const auto found = hgnn::compare_graphs(data.graphs, first, first + 1, options.search_work);
        if (found.verdict != hgnn::Verdict::different || found.refinements > 0) {
            entry.update({{"depth", found.depth}, {"refinements", found.refinements}});
            if (found.verdict == hgnn::Verdict::isomorphic) {
                entry["mapping"] = found.mapping;
            }
            constexpr std::array lists = {"witnesses", "isomorphic", "undecided"};
            result[lists.at(static_cast<std::size_t>(found.verdict))].push_back(entry);
            return;
        }
        options.method = hgnn::WlMethod::wl1;
    }
    try {
        if (const auto witness = hgnn::wl_witness(data.graphs, first, first + 1, options)) {
            entry.update({{"round", witness->round},
                          {"graph", data.number(first + witness->graph)},
                          {"vertices", witness->vertices},
                          {"counts", witness->counts}});
            result["witnesses"].push_back(entry);
        }
    } catch (const hgnn::LimitError&) {
        // 1-WL needs no budget, and the higher orders separate all that it does.
        if (hgnn::wl_witness(data.graphs, first, first + 1, {.rounds = options.rounds})) {
            compare_pair(data, first, {.rounds = options.rounds}, result);
        } else {
            result["undecided"].push_back(entry);
        }
    }
}

/// Graphs count from 1 in the output, as lines do, or have the numbers of their TU folder.
Json compare_pairs(const hgnn::GraphDataset& data, const std::optional<hgnn::Coloring>& classes,
                   const hgnn::WlOptions& options) {
    const bool exact = options.method == hgnn::WlMethod::automatic;
    Json result = {{"pairs", data.graphs.size() / 2},
                   {"separated", 0},
                   {"witnesses", Json::array()},
                   {"undecided", Json::array()}};
    if (exact) {
        result["isomorphic"] = Json::array();
    }
    for (hgnn::Vertex first = 0; first < data.graphs.size(); first += 2) {
        if (exact || !classes || classes->colors[first] != classes->colors[first + 1]) {
            compare_pair(data, first, options, result);
        }
    }
    result["separated"] = result["witnesses"].size();
    return result;
}

void print_pairs(const Json& result) {
    for (const auto& [list, verdict] :
         {std::pair("witnesses", "differ"), std::pair("isomorphic", "are isomorphic"),
          std::pair("undecided", "are undecided within the budget")}) {
        for (const Json& pair : result.value(list, Json::array())) {
            std::cout << "graphs " << pair["graphs"][0] << " and " << pair["graphs"][1] << ' '
                      << verdict;
            if (pair.contains("round")) {
                std::cout << " after round " << pair["round"] << ": the colour of "
                          << pair["vertices"] << " in graph " << pair["graph"] << " occurs "
                          << pair["counts"][0] << " and " << pair["counts"][1] << " times";
            } else if (pair.contains("depth")) {
                std::cout << ": refinements " << pair["refinements"]
                          << ", vertices singled out at once " << pair["depth"];
            }
            std::cout << '\n';
        }
    }
}

/// The classes are written as the folder has them.
void export_kernel(const Arguments& arguments, const hgnn::GraphDataset& data) {
    if (arguments.features_file.empty() && arguments.gram_file.empty()) {
        return;
    }
    std::vector<hgnn::Vertex> classes;
    for (const hgnn::Vertex number : data.classes) {
        const auto original = hgnn::tools::parse<hgnn::Vertex>(data.class_names[number]);
        hgnn::tools::require(original.has_value(), "the class ", data.class_names[number],
                             " is too large for LIBSVM");
        classes.push_back(*original);
    }
    const auto features = hgnn::wl_features(data.graphs, arguments.rounds.value_or(usual_rounds));
    if (!arguments.features_file.empty()) {
        hgnn::write_libsvm(arguments.features_file, features, classes);
    }
    if (!arguments.gram_file.empty()) {
        hgnn::write_libsvm_kernel(arguments.gram_file,
                                  hgnn::gram_matrix(features, {.normalize = true}), classes);
    }
}

void print_wl(const Json& result, const hgnn::GraphDataset& data) {
    print_pairs(result);
    for (int graph = 0; const Json& hash : result.value("hashes", Json::array())) {
        std::cout << "graph " << data.number(graph++) << ": " << hash.get<std::string>() << '\n';
    }
    if (result.contains("audit")) {
        std::cout << "1-WL on the " << result["audit"][0]["items"] << " labelled "
                  << result["audited"].get<std::string>() << ":\n"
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
    if (result.contains("tuple_colors")) {
        std::cout << ", tuple colours " << result["tuple_colors"];
    }
    if (result.contains("pairs")) {
        std::cout << "; " << result["separated"] << " of " << result["pairs"]
                  << " pairs are separated";
        for (const char* list : {"isomorphic", "undecided"}) {
            if (const auto count = result.value(list, Json::array()).size(); count > 0) {
                std::cout << ", " << count << ' ' << list;
            }
        }
    }
    std::cout << '\n';
}

}  // namespace

void wl(const Arguments& arguments) {
    const hgnn::WlOptions options{hgnn::wl_method(arguments.method), arguments.rounds,
                                  arguments.memory_budget(),
                                  arguments.search_work.value_or(hgnn::default_search_work)};
    const bool first_order = options.method == hgnn::WlMethod::wl1;
    const bool exact = options.method == hgnn::WlMethod::automatic;
    hgnn::tools::require(first_order || exact || !arguments.colors,
                         "--colors is for --method 1-wl and auto");
    hgnn::tools::require(exact || !arguments.search_work, "--search-work is for --method auto");
    hgnn::tools::require(first_order || (!arguments.hashes && arguments.features_file.empty() &&
                                         arguments.gram_file.empty()),
                         "--hashes, --features and --gram are for --method 1-wl");
    for (const std::string& file : {arguments.features_file, arguments.gram_file}) {
        hgnn::tools::require<hgnn::FileError>(
            file.empty() || !std::filesystem::is_regular_file(file) || file.ends_with(".svm"),
            "will not replace ", file, "; remove it, or use a name that ends in .svm");
    }
    hgnn::tools::require(
        arguments.gram_file.empty() || arguments.gram_file != arguments.features_file,
        "--features and --gram name the same file");
    const auto [data, audited, audits] = load_graphs(arguments, first_order);
    const hgnn::GraphSet& graphs = data.graphs;
    const auto classes = find_classes(graphs, options, arguments);

    Json result = {{"method", arguments.method},
                   {"graphs", graphs.size()},
                   {"classes", classes ? Json(classes->count) : Json()}};
    if (first_order || arguments.colors) {
        const hgnn::Coloring colors = hgnn::wl_colors(graphs, options);
        result.update({{"vertices", graphs.vertex_count()}, {"vertex_colors", colors.count}});
        if (arguments.colors) {
            result["color_of"] = colors.colors;
        }
    } else if (graphs.size() == 1 && !exact) {
        result["tuple_colors"] = hgnn::wl_colors(graphs, options).count;
    }
    if (arguments.pairs) {
        result.update(compare_pairs(data, classes, options));
    }
    for (std::size_t round = 0; round < audits.size(); ++round) {
        result["audited"] = audited;
        result["audit"].push_back({{"round", round},
                                   {"items", audits[round].items},
                                   {"colors", audits[round].colors},
                                   {"conflicting", audits[round].conflicting},
                                   {"best_accuracy", audits[round].best_accuracy}});
    }
    if (arguments.hashes) {
        for (const std::uint64_t hash : hgnn::graph_hashes(graphs, arguments.rounds)) {
            result["hashes"].push_back(
                hgnn::tools::concat(std::hex, std::setfill('0'), std::setw(16), hash));
        }
    }
    if (!data.numbers.empty()) {
        result["numbers"] = data.numbers;
    }
    result["class_of"] = classes ? Json(classes->colors) : Json();
    export_kernel(arguments, data);
    arguments.json ? print(result) : print_wl(result, data);
}

}  // namespace cli
