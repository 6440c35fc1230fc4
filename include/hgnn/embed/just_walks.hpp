// The "jump and stay" walks of Hussein, Yang and Cudre-Mauroux, "Are meta-paths necessary?",
// CIKM 2018.
//
// The graph is walked undirected. After l vertices of one type in a row, the walk stays in the type
// with probability alpha^l and otherwise jumps; where only one of the two is possible, it does
// that. A jump picks evenly among the adjacent types that are not among the last m visited, or
// among all adjacent types if that leaves none, and then a neighbour of that type.
#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "hgnn/embed/neighbor_sampler.hpp"
#include "hgnn/embed/walk_starts.hpp"

namespace hgnn {

struct JustWalkOptions {
    Index walks = 10;    ///< from each vertex
    Index length = 100;  ///< in vertices
    double alpha = 0.5;
    Index memory = 1;  ///< m; the current type is one of them
    std::uint64_t seed = 0;
};

/// A corpus for skip_gram. A walk is a function of the seed and its number, so none is stored.
/// Neighbours are drawn in proportion to the edges' weights. Refers to the graph.
class JustWalks {
public:
    explicit JustWalks(const HeteroGraph& graph, const JustWalkOptions& options = {})
        : graph_(&graph),
          options_(options),
          starts_(graph.vertex_count()),
          exits_(graph.schema().vertex_type_count()) {
        detail::require_walk_size(options.walks, options.length);
        detail::require(options.alpha >= 0 && options.alpha <= 1, "alpha must be from 0 to 1, got ",
                        options.alpha);
        detail::require(options.memory >= 1, "the memory m must be at least 1, got ",
                        options.memory);
        std::iota(starts_.begin(), starts_.end(), 0);
        detail::shuffle_starts(starts_, options.seed);
        for (Index from = 0; from < std::ssize(exits_); ++from) {
            for (Index to = 0; to < std::ssize(exits_); ++to) {
                if (const auto edges = undirected_edges(from, to)) {
                    exits_[from].push_back({to, {*edges, graph.first_global(to)}});
                }
            }
        }
    }
    explicit JustWalks(const HeteroGraph&&, const JustWalkOptions& = {}) = delete;

    [[nodiscard]] Index vocabulary() const { return graph_->vertex_count(); }
    [[nodiscard]] Index size() const { return options_.walks * vocabulary(); }

    /// Walk number n, in global vertex numbers. That of a vertex without edges is just the vertex.
    void walk(Index n, std::vector<Vertex>& out) const {
        detail::require_in_range(n, size(), "walk");
        Random random(derive_seed(options_.seed, n));
        out.assign(1, starts_[n % vocabulary()]);
        TypedVertex here = graph_->locate(out[0]);
        std::vector<Index> visited{here.type};  // a type is listed again each time it is entered
        double stay_probability = options_.alpha;
        while (std::ssize(out) < options_.length) {
            const Exit* exit = choose_exit(here, visited, stay_probability, random);
            if (exit == nullptr) {
                return;
            }
            if (exit->type == here.type) {
                stay_probability *= options_.alpha;
            } else {
                stay_probability = options_.alpha;
                if (std::ssize(visited) == options_.memory) {
                    visited.erase(visited.begin());
                }
                visited.push_back(exit->type);
            }
            out.push_back(exit->neighbors.draw(here.vertex, random));
            here = {exit->type, out.back() - graph_->first_global(exit->type)};
        }
    }

private:
    struct Exit {
        Index type;
        detail::NeighborSampler neighbors;
    };

    /// A pair that is joined in several ways is one neighbour, with the largest of the weights.
    [[nodiscard]] std::optional<Relation<Weighted<double>>> undirected_edges(Index from,
                                                                             Index to) const {
        std::optional<Relation<Weighted<double>>> all;
        for (const Step step : graph_->schema().steps()) {
            if (graph_->schema().from(step) == from && graph_->schema().to(step) == to) {
                auto edges = graph_->relation<Weighted<double>>(step);
                all = all ? unite(*all, edges, [](double a, double b) { return std::max(a, b); })
                          : std::move(edges);
            }
        }
        return all;
    }

    const Exit* choose_exit(TypedVertex here, const std::vector<Index>& visited,
                            double stay_probability, Random& random) const {
        // Each candidate replaces the choice with probability 1 / (candidates so far).
        const Exit* stay = nullptr;
        const Exit* jump = nullptr;
        bool jump_is_fresh = false;
        Index candidates = 0;
        for (const Exit& exit : exits_[here.type]) {
            if (!exit.neighbors.has_neighbor(here.vertex)) {
                continue;
            }
            if (exit.type == here.type) {
                stay = &exit;
                continue;
            }
            const bool fresh = std::ranges::find(visited, exit.type) == visited.end();
            if (fresh && !jump_is_fresh) {
                jump_is_fresh = true;
                candidates = 0;
            }
            if (fresh == jump_is_fresh && random.below(++candidates) == 0) {
                jump = &exit;
            }
        }
        return stay != nullptr && (jump == nullptr || random.uniform() < stay_probability) ? stay
                                                                                           : jump;
    }

    const HeteroGraph* graph_;
    JustWalkOptions options_;
    std::vector<Vertex> starts_;
    std::vector<std::vector<Exit>> exits_;  // per vertex type
};

}  // namespace hgnn
