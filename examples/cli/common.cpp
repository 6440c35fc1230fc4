#include "cli/common.hpp"

#include "support/download.hpp"
#include "support/instances.hpp"

namespace cli {

hgnn::Dataset<float> load(const Arguments& arguments,
                          const std::optional<hgnn::FeatureEncoding>& encoding) {
    auto data = hgnn::load_dataset<float>(arguments.dataset,
                                          {.data_dir = examples::data_folder(arguments.dataset),
                                           .multi_label = arguments.multi_label,
                                           .encoding = encoding,
                                           .seed = arguments.seed});
    if (!arguments.symmetric.empty()) {
        data.graph = hgnn::with_symmetric(data.graph, arguments.symmetric);
    }
    for (const std::string& note : data.notes) {
        std::cerr << "note: " << note << '\n';
    }
    std::cerr << arguments.dataset << ": " << data.graph.vertex_count() << " vertices, "
              << data.graph.edge_count() << " edges, " << data.labels.labelled().size()
              << " labelled in " << data.labels.classes() << " classes\n";
    return data;
}

std::filesystem::path embedding_cache(const Arguments& arguments) {
    return arguments.no_cache ? "" : examples::cache_folder() / "embeddings";
}

void require_writable(const std::filesystem::path& file) {
    const auto place = std::filesystem::is_other(file)
                           ? file
                           : std::filesystem::absolute(file).parent_path() / ".";
    if (std::filesystem::is_directory(file) || access(place.c_str(), W_OK) != 0) {
        throw hgnn::FileError("cannot write " + file.string() +
                              ": it must be a file in a folder that exists and is writable");
    }
}

}  // namespace cli
