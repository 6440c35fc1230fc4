// The walks of metapath2vec (Dong, Chawla and Swami, KDD 2017): each follows one meta-path, over
// and over, to a random neighbour at every step.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "hgnn/embed/neighbor_sampler.hpp"
#include "hgnn/embed/walk_starts.hpp"
#include "hgnn/relations/relation_paths.hpp"

namespace hgnn {

struct MetaPathWalkOptions {
    Index walks = 10;    ///< from each vertex, along each meta-path that starts at its type
    Index length = 100;  ///< in vertices
    std::uint64_t seed = 0;
};

/// A corpus for skip_gram. Neighbours are drawn in proportion to the edges' weights.
class MetaPathWalks {
public:
    /// Each meta-path must end at the type where it starts.
    MetaPathWalks(const HeteroGraph& graph, const RelationPaths& meta_paths,
                  const MetaPathWalkOptions& options = {})
        : options_(options), vocabulary_(graph.vertex_count()) {
        detail::require_walk_size(options.walks, options.length);
        detail::require_schema(graph, meta_paths.schema());
        for (Index path = 0; path < meta_paths.size(); ++path) {
            const Index type = meta_paths.from(path);
            detail::require(meta_paths.to(path) == type, "a walk cannot repeat '",
                            meta_paths.name(path),
                            "': it does not end at the vertex type where it starts");
            auto& hops = hops_.emplace_back();
            for (const Step step : meta_paths[path]) {
                hops.push_back({graph.first_global(graph.schema().from(step)),
                                {graph.relation<Weighted<double>>(step),
                                 graph.first_global(graph.schema().to(step))}});
            }
            for (Vertex vertex = 0; vertex < graph.vertex_count(type); ++vertex) {
                starts_.emplace_back(path, graph.first_global(type) + vertex);
            }
        }
        detail::shuffle_starts(starts_, options.seed);
    }

    [[nodiscard]] Index vocabulary() const { return vocabulary_; }
    [[nodiscard]] Index size() const { return options_.walks * std::ssize(starts_); }

    /// Walk number n, in global vertex numbers. It ends early where the next step has no edge.
    void walk(Index n, std::vector<Vertex>& out) const {
        detail::require_in_range(n, size(), "walk");
        Random random(derive_seed(options_.seed, n));
        const auto [path, start] = starts_[n % std::ssize(starts_)];
        out.assign(1, start);
        while (std::ssize(out) < options_.length) {
            const Hop& hop = hops_[path][(out.size() - 1) % hops_[path].size()];
            if (!hop.neighbors.has_neighbor(out.back() - hop.first_row)) {
                return;
            }
            out.push_back(hop.neighbors.draw(out.back() - hop.first_row, random));
        }
    }

private:
    struct Hop {
        Vertex first_row;  // the global number of the sampler's row 0
        detail::NeighborSampler neighbors;
    };

    MetaPathWalkOptions options_;
    Index vocabulary_;
    std::vector<std::vector<Hop>> hops_;  // per meta-path
    std::vector<std::pair<Index, Vertex>> starts_;
};

}  // namespace hgnn
