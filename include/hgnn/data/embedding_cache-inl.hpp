// JUST embeddings, kept on disk between runs.
#pragma once

#include <filesystem>
#include <string>
#include <utility>

#include "hgnn/core/digest.hpp"
#include "hgnn/core/instruction_set.hpp"
#include "hgnn/data/embedding_cache.hpp"
#include "hgnn/embed/just.hpp"
#include "hgnn/formats/detail/safetensors.hpp"

namespace hgnn {
namespace detail {

inline std::string embedding_file_name(const HeteroGraph& graph, const JustOptions& options) {
    constexpr int algorithm_version = 2;  // raise it when a change alters the vectors
    Digest digest;
    digest.add(algorithm_version).add(sizeof(float)).add(options.dimension).add(options.walks);
    digest.add(options.length).add(options.window).add(options.alpha).add(options.memory);
    digest.add(options.negatives).add(options.epochs).add(options.seed);
    if (options.learning_rate != JustOptions().learning_rate) {
        digest.add(options.learning_rate);
    }
    const RelationPaths walked = named_paths(graph.schema(), options.walk_paths);
    for (Index n = 0; n < walked.size(); ++n) {
        digest.add(walked[n].size());
        for (const Step step : walked[n]) {
            digest.add(step.edge_type).add(step.reversed);
        }
    }
    add_structure(digest, graph);
    return "just-" + instruction_set() + '-' + digest.hex() + ".safetensors";
}

}  // namespace detail

HGNN_INLINE Features<float> cached_just_embedding(const HeteroGraph& graph,
                                                  const JustOptions& options,
                                                  const std::filesystem::path& folder) {
    if (folder.empty()) {
        return just_embedding<float>(graph, options);
    }
    const auto file = folder / detail::embedding_file_name(graph, options);
    try {
        if (std::string bytes = detail::read_file(file); detail::is_sealed(bytes)) {
            return features_by_type(
                graph,
                detail::TensorFile(std::move(bytes), file.string()).matrix<float>("vectors"));
        }
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): it is absent, so compute it.
    }
    const auto vectors = detail::just_vectors<float>(graph, options);
    try {
        detail::create_folder(folder);
        detail::TensorWriter writer;
        writer.add("vectors", vectors);
        detail::write_bytes(file, std::move(writer).sealed_bytes());
    } catch (const FileError& error) {
        detail::report(options.progress,
                       {"embedding", 1, 1, detail::concat("not cached: ", error.what())});
    }
    return features_by_type(graph, vectors);
}

}  // namespace hgnn
