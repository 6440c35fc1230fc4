// JUST embeddings, kept on disk between runs.
#pragma once

#include <filesystem>
#include <string>
#include <utility>

#include "hgnn/core/digest.hpp"
#include "hgnn/embed/just.hpp"
#include "hgnn/formats/detail/safetensors.hpp"

namespace hgnn {
namespace detail {

/// Covers the graph's structure and weights, but no id: numbering aside, ids change no result.
inline void add_structure(Digest& digest, const HeteroGraph& graph) {
    for (Index type = 0; type < graph.schema().vertex_type_count(); ++type) {
        digest.add(graph.vertex_count(type));
    }
    for (Step step; step.edge_type < graph.schema().edge_type_count(); ++step.edge_type) {
        const Relation<>& edges = graph.edges(step);
        digest.add(graph.schema().from(step)).add(graph.schema().to(step));
        digest.add(edges.offsets()).add(edges.columns());
        for (Index at = 0; graph.has_weights(step) && at < edges.entries(); ++at) {
            digest.add(graph.weight(step, at));
        }
    }
}

template <Real Scalar>
std::string embedding_file_name(const HeteroGraph& graph, const JustOptions& options) {
    constexpr int algorithm_version = 2;  // raise it when a change alters the vectors
    Digest digest;
    digest.add(algorithm_version).add(sizeof(Scalar)).add(options.dimension).add(options.walks);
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
    return "just-" + digest.hex() + ".safetensors";
}

}  // namespace detail

/// just_embedding, read from `folder` if it was computed before for this graph and these options.
/// A file that is damaged is replaced. If none can be written, the embedding is still returned
/// and the progress callback is told why. An empty `folder` turns the cache off.
template <Real Scalar = float>
Features<Scalar> cached_just_embedding(const HeteroGraph& graph, const JustOptions& options,
                                       const std::filesystem::path& folder) {
    if (folder.empty()) {
        return just_embedding<Scalar>(graph, options);
    }
    const auto file = folder / detail::embedding_file_name<Scalar>(graph, options);
    try {
        if (std::string bytes = detail::read_file(file); detail::is_sealed(bytes)) {
            return features_by_type(
                graph,
                detail::TensorFile(std::move(bytes), file.string()).matrix<Scalar>("vectors"));
        }
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): it is absent, so compute it.
    }
    const auto vectors = detail::just_vectors<Scalar>(graph, options);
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

#ifdef HGNN_COMPILED
extern template Features<float> cached_just_embedding(const HeteroGraph&, const JustOptions&,
                                                      const std::filesystem::path&);
#endif

}  // namespace hgnn
