// JUST embeddings, kept on disk between runs.
#pragma once

#include <filesystem>

#include "hgnn/core/digest.hpp"
#include "hgnn/embed/just.hpp"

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

}  // namespace detail

/// just_embedding, read from `folder` if it was computed before for this graph and these options.
/// A file that is damaged is replaced. If none can be written, the embedding is still returned
/// and the progress callback is told why. An empty `folder` turns the cache off.
Features<float> cached_just_embedding(const HeteroGraph& graph, const JustOptions& options,
                                      const std::filesystem::path& folder);

}  // namespace hgnn

#ifndef HGNN_COMPILED
#include "hgnn/data/embedding_cache-inl.hpp"
#endif
