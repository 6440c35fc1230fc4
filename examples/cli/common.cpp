#include "cli/common.hpp"

#include "support/download.hpp"
#include "support/progress_display.hpp"

namespace cli {

namespace {

std::string count_classes(std::size_t labelled, const std::vector<std::string>& names) {
    constexpr std::size_t most_named = 12;
    if (names.empty()) {
        return labelled > 0
                   ? hgnn::tools::concat(", ", labelled, " labelled with numbers, for regression")
                   : "";
    }
    return hgnn::tools::concat(", ", labelled, " labelled in ", names.size(), " classes",
                               names.size() <= most_named ? ": " + hgnn::tools::join(names) : "");
}

/// Null for whole graphs.
hgnn::Dataset<float>* one_graph(hgnn::AnyData<float>& any) {
    return std::visit(
        []<class Data>([[maybe_unused]] Data& data) -> hgnn::Dataset<float>* {
            if constexpr (std::derived_from<Data, hgnn::Dataset<float>>) {
                return &data;
            } else {
                return nullptr;
            }
        },
        any);
}

}  // namespace

void print_notes(const Arguments& arguments, const std::vector<std::string>& notes) {
    for (const std::string& note : notes) {
        std::cerr << "note: " << printable(arguments.with_flags(note)) << '\n';
    }
}

void describe(const Arguments& arguments, const hgnn::Dataset<float>& data) {
    print_notes(arguments, data.notes);
    std::cerr << printable(arguments.dataset) << ": " << data.graph.vertex_count() << " vertices, "
              << data.graph.edge_count() << " edges"
              << printable(count_classes(data.labels.labelled().size(), data.labels.class_names()))
              << '\n';
}

void describe(const Arguments& arguments, const hgnn::TimedDataset<float>& data) {
    print_notes(arguments, data.notes);
    const hgnn::Timeline& timeline = data.timeline.value();
    hgnn::Index edges = data.graph.edge_count();
    for (const auto& [type, rows] : data.edge_tables) {
        edges += std::ssize(rows.from) - data.graph.edge_count(type);
    }
    std::cerr << printable(arguments.dataset) << ": " << data.graph.vertex_count() << " vertices, "
              << edges << " edges"
              << printable(count_classes(timeline.examples.size(), timeline.labels.class_names()))
              << '\n';
}

void describe(const Arguments& arguments, const hgnn::LinkDataset<float>& data) {
    print_notes(arguments, data.notes);
    const hgnn::LinkTargets& links = data.links.value();
    std::cerr << printable(arguments.dataset) << ": " << data.graph.vertex_count() << " vertices, "
              << data.graph.edge_count() << " edges";
    if (links.edge_types.size() == 1) {
        std::cerr << ", to predict '" << printable(data.graph.schema().name({links.edge_types[0]}))
                  << "'";
    } else if (!links.edge_types.empty()) {
        std::cerr << ", to predict " << links.edge_types.size() << " types";
    }
    std::cerr << '\n';
}

void describe(const Arguments& arguments, const hgnn::GraphDataset& data) {
    print_notes(arguments, data.notes);
    std::cerr << printable(arguments.dataset) << ": " << data.graphs.size() << " graphs with "
              << data.graphs.vertex_count() << " vertices"
              << printable(count_classes(data.classes.size(), data.class_names)) << '\n';
}

hgnn::LoadOptions load_options(const Arguments& arguments) {
    return {.data_dir = examples::data_folder(arguments.dataset),
            .multi_label = arguments.multi_label,
            .seed = arguments.seed,
            .strict = arguments.strict};
}

hgnn::AnyData<float> load_any(const Arguments& arguments) {
    auto any = [&, options = load_options(arguments)] {
        examples::ProgressDisplay display("loading");
        const hgnn::ScopedPulse pulse([&] {
            display.show_life();
            return true;
        });
        return hgnn::load_any_data(arguments.dataset, options,
                                   {arguments.edge_labels, arguments.directed});
    }();
    hgnn::Dataset<float>* data = one_graph(any);
    hgnn::tools::require(
        !arguments.multi_label || (data != nullptr && data->labels.multi_label()),
        "--multi-label is for movie; no vertex of ", arguments.dataset,
        R"( has several classes. In a manifest, give the labels "delimiter" or "multi_label")");
    if (!arguments.symmetric.empty()) {
        hgnn::tools::require(data != nullptr, "--symmetric does not apply to a TU folder");
        data->graph = hgnn::with_symmetric(data->graph, arguments.symmetric);
    }
    std::visit([&](const auto& own) { describe(arguments, own); }, any);
    return any;
}

hgnn::Dataset<float> load(const Arguments& arguments) {
    hgnn::tools::require(!hgnn::names_graphs(arguments.dataset), arguments.dataset,
                         " is a TU folder of many graphs, and this command takes one graph");
    auto any = load_any(arguments);
    return std::move(*one_graph(any));
}

std::filesystem::path embedding_cache(const Arguments& arguments) {
    return arguments.no_cache ? "" : examples::cache_folder() / "embeddings";
}

void require_writable(const std::filesystem::path& file) {
    for (const char* extension : {".csv", ".tsv", ".json", ".dat"}) {
        hgnn::tools::require<hgnn::FileError>(
            file.extension() != extension, "will not write vectors to ", file.string(),
            ", which is named like a table; use .npy, or .txt for word2vec text");
    }
    hgnn::tools::require_writable(file);
}

}  // namespace cli
