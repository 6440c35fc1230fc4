#include "cli/common.hpp"

#include "support/download.hpp"

namespace cli {

hgnn::Dataset<float> load(const Arguments& arguments, hgnn::LoadOptions options) {
    options.data_dir = examples::data_folder(arguments.dataset);
    options.multi_label = arguments.multi_label;
    options.seed = arguments.seed;
    auto data = hgnn::load_dataset<float>(arguments.dataset, options);
    hgnn::detail::require(
        !arguments.multi_label || data.labels.multi_label(),
        "--multi-label is for movie; no vertex of ", arguments.dataset,
        R"( has several classes. In a manifest, give the labels "delimiter" or "multi_label")");
    if (!arguments.symmetric.empty()) {
        data.graph = hgnn::with_symmetric(data.graph, arguments.symmetric);
    }
    for (const std::string& note : data.notes) {
        std::cerr << "note: " << note << '\n';
    }
    std::cerr << arguments.dataset << ": " << data.graph.vertex_count() << " vertices, "
              << data.graph.edge_count() << " edges";
    if (const hgnn::Labels& labels = data.labels; labels.classes() > 0) {
        constexpr hgnn::Index most_named = 12;
        std::cerr << ", " << labels.labelled().size() << " labelled in " << labels.classes()
                  << " classes"
                  << (labels.classes() <= most_named
                          ? ": " + hgnn::detail::join(labels.class_names())
                          : "");
    }
    std::cerr << '\n';
    return data;
}

std::filesystem::path embedding_cache(const Arguments& arguments) {
    return arguments.no_cache ? "" : examples::cache_folder() / "embeddings";
}

void require_writable(const std::filesystem::path& file) {
    const auto place = std::filesystem::is_other(file)
                           ? file
                           : std::filesystem::absolute(file).parent_path() / ".";
    for (const char* extension : {".csv", ".tsv", ".json", ".dat"}) {
        hgnn::detail::require<hgnn::FileError>(
            file.extension() != extension, "will not write vectors to ", file.string(),
            ", which is named like a table; use .npy, or .txt for word2vec text");
    }
    if (std::filesystem::is_directory(file) || access(place.c_str(), W_OK) != 0) {
        throw hgnn::FileError("cannot write " + file.string() +
                              ": it must be a file in a folder that exists and is writable");
    }
}

}  // namespace cli
