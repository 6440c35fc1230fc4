#include "cli/common.hpp"

#include "hgnn/run/checkpoint.hpp"
#include "support/download.hpp"
#include "support/progress_display.hpp"

namespace cli {

void print_notes(const Arguments& arguments, const std::vector<std::string>& notes) {
    for (const std::string& note : notes) {
        std::cerr << "note: " << printable(arguments.with_flags(note)) << '\n';
    }
}

void describe(const Arguments& arguments, const hgnn::DataSummary& data) {
    print_notes(arguments, data.notes);
    std::cerr << printable(arguments.dataset + ": " + data.text) << '\n';
}

hgnn::LoadOptions load_options(const Arguments& arguments) {
    return {.data_dir = examples::data_folder(arguments.dataset),
            .multi_label = arguments.multi_label,
            .seed = arguments.seed,
            .strict = arguments.strict,
            .earlier_rules = hgnn::Checkpoint::needs_earlier_rules(arguments.out),
            .ask = arguments.ask};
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
    hgnn::Dataset<float>* data =
        hgnn::names_graphs(arguments.dataset) ? nullptr : &hgnn::one_graph(any);
    hgnn::tools::require(
        !arguments.multi_label || (data != nullptr && data->labels.multi_label()),
        "--multi-label is for movie; no vertex of ", arguments.dataset,
        R"( has several classes. In a manifest, give the labels "delimiter" or "multi_label")");
    if (!arguments.symmetric.empty()) {
        hgnn::tools::require(data != nullptr, "--symmetric does not apply to a TU folder");
        data->graph = hgnn::with_symmetric(data->graph, arguments.symmetric);
    }
    describe(arguments, {hgnn::describe(any), hgnn::notes_of(any)});
    return any;
}

bool is_first(const Arguments& arguments) {
    return arguments.team == nullptr || arguments.team->rank() == 0;
}

bool in_shares(const Arguments& arguments, const std::function<void()>& work) {
    if (arguments.team == nullptr &&
        !hgnn::needs_blocks(arguments.dataset, arguments.memory_budget())) {
        return false;
    }
    try {
        hgnn::tools::require<hgnn::NotShared>(
            !hgnn::names_dataset(arguments.dataset) || arguments.dataset.ends_with(".json"),
            "it is no manifest");
        work();
        return true;
    } catch (const hgnn::NotShared& reason) {
        print_notes(arguments, {std::string("the data is loaded whole, since ") + reason.what()});
        return false;
    }
}

hgnn::Dataset<float> load(const Arguments& arguments) {
    hgnn::tools::require(!hgnn::names_graphs(arguments.dataset), arguments.dataset,
                         " is a TU folder of many graphs, and this command takes one graph");
    auto any = load_any(arguments);
    return std::move(hgnn::one_graph(any));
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
