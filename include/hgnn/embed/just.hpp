// JUST embeddings: skip-gram on jump-and-stay walks. They need no labels and no features.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "hgnn/embed/just_walks.hpp"
#include "hgnn/embed/meta_path_walks.hpp"
#include "hgnn/embed/skip_gram.hpp"
#include "hgnn/graph/features.hpp"

namespace hgnn {

/// See JustWalkOptions and SkipGramOptions. The walks and window are those of the authors' example.
struct JustOptions {
    Index dimension = 128;
    Index walks = 10;
    Index length = 100;
    Index window = 10;
    double alpha = 0.5;
    Index memory = 1;
    Index negatives = 5;
    Index epochs = 1;
    /// Meta-paths by name. If there are any, metapath2vec's walks along them replace JUST's, and a
    /// vertex that they never reach keeps a small random vector.
    std::vector<std::string> walk_paths{};
    std::uint64_t seed = 0;
    ProgressCallback progress{};
    double learning_rate = SkipGramOptions().learning_rate;
};

/// Cuts a matrix with one row per global vertex number into one matrix per type.
template <Real Scalar>
Features<Scalar> features_by_type(const HeteroGraph& graph, const Matrix<Scalar>& rows) {
    detail::require_shape(rows, graph.vertex_count(), rows.cols(), "the matrix of all vertices");
    Features<Scalar> features(graph);
    for (Index type = 0; type < features.types(); ++type) {
        features.set(type, rows.middleRows(graph.first_global(type), graph.vertex_count(type)));
    }
    return features;
}

namespace detail {

template <Real Scalar>
Matrix<Scalar> just_vectors(const HeteroGraph& graph, const JustOptions& options) {
    const SkipGramOptions training{.dimension = options.dimension,
                                   .window = options.window,
                                   .negatives = options.negatives,
                                   .epochs = options.epochs,
                                   .learning_rate = options.learning_rate,
                                   .seed = options.seed,
                                   .progress = options.progress};
    if (!options.walk_paths.empty()) {
        const MetaPathWalks walks(
            graph, named_paths(graph.schema(), options.walk_paths),
            {.walks = options.walks, .length = options.length, .seed = options.seed});
        return skip_gram<Scalar>(walks, training);
    }
    const JustWalks walks(graph, {.walks = options.walks,
                                  .length = options.length,
                                  .alpha = options.alpha,
                                  .memory = options.memory,
                                  .seed = options.seed});
    return skip_gram<Scalar>(walks, training);
}

}  // namespace detail

/// A vector for every vertex, with the same bits on any number of threads.
template <Real Scalar = float>
Features<Scalar> just_embedding(const HeteroGraph& graph, const JustOptions& options = {}) {
    return features_by_type(graph, detail::just_vectors<Scalar>(graph, options));
}

}  // namespace hgnn
