// Sums and means along relation paths, without their matrices: A_1 A_2 A_3 X is computed as
// A_1 (A_2 (A_3 X)), so a path costs the edges of its steps however many entries it has.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "hgnn/core/aggregate.hpp"
#include "hgnn/graph/halo.hpp"
#include "hgnn/graph/hetero_graph.hpp"
#include "hgnn/relations/relation_paths.hpp"

namespace hgnn::detail {

enum class EachStep : std::uint8_t { sum, mean };

/// Computes A_1 ... A_k X for the paths of a set, at some of the vertices where they all start. For
/// a few it visits only what those reach, and gives the same bits. It refers to its arguments. If
/// the graph has a halo, all members of its team make the same calls.
class PathSums {
public:
    PathSums(const HeteroGraph& graph, const RelationPaths& paths, std::span<const Vertex> starts)
        : graph_(graph), paths_(paths), starts_(starts) {
        constexpr Index few = 1024;
        if (graph.halo ||
            std::ssize(starts) > std::min(few, graph.vertex_count(paths.from(0)) / 16)) {
            return;
        }
        for (Index n = 0; n < paths.size(); ++n) {
            std::span<const Vertex> rows = starts;
            for (RelationPath prefix; const Step step : paths[n]) {
                prefix.push_back(step);
                if (!near_.contains(prefix)) {
                    near_.emplace(prefix, cut_down(graph.edges(step), rows));
                }
                rows = near_.at(prefix).ends;
            }
        }
    }

    [[nodiscard]] bool visits_all() const { return near_.empty(); }

    /// The row of a result that is for the n-th start.
    [[nodiscard]] Index row_for(Index n) const {
        const Index row = visits_all() ? starts_[n] : n;
        return graph_.halo ? graph_.halo->types[paths_.from(0)].own[row] : row;
    }

    /// How many columns to pull together, which bounds the memory of the steps between. Ghosts make
    /// those nearly as long for a member of a small team as for one process.
    [[nodiscard]] Index at_once() const { return graph_.halo ? 32 : 128; }

    /// Calls take(n, result) for each path n that ends at `type`. fill(vertices, out) gives the
    /// rows of X, which is `width` wide.
    template <Real Scalar, std::invocable<std::span<const Vertex>, MatrixRef<Scalar>> Fill,
              std::invocable<Index, ConstMatrixRef<Scalar>> Take>
    void pull(Index type, Index width, EachStep each, const Fill& fill, const Take& take) const {
        std::map<RelationPath, Index> backwards;  // paths that end alike share that work
        for (Index n = 0; n < paths_.size(); ++n) {
            if (paths_.to(n) == type) {
                backwards.emplace(RelationPath(paths_[n].rbegin(), paths_[n].rend()), n);
            }
        }
        // chain[k] is X after the first k steps of `done`.
        std::vector<Buffer<Scalar>> chain(paths_.order() + 1);
        RelationPath done;
        Index with_ghosts = 0;  // how many of those have their rows
        for (const auto& [steps, n] : backwards) {
            RelationPath prefix = paths_[n];
            if (!visits_all()) {
                const std::vector<Vertex>& ends = near_.at(prefix).ends;
                fill(ends, chain[0].resize(std::ssize(ends), width));
            } else if (done.empty()) {
                fill_all(type, width, fill, chain);
            }
            const Index shared = std::ranges::mismatch(done, steps).in1 - done.begin();
            for (Index k = shared; k < std::ssize(steps); ++k, prefix.pop_back()) {
                if (graph_.halo && k >= with_ghosts) {
                    graph_.halo->complete<Scalar>(paths_.schema().to(steps[k]), chain[k].view());
                }
                with_ghosts = k + 1;
                advance(visits_all() ? edges(steps[k]) : near_.at(prefix).edges, each, chain[k],
                        chain[k + 1]);
            }
            done = visits_all() ? steps : RelationPath();
            take(n, chain[steps.size()].view());
        }
    }

private:
    /// The last step of a prefix, from the vertices that the one before it reaches.
    struct NearStep {
        Relation<> edges;
        std::vector<Vertex> ends;  // by column
    };

    [[nodiscard]] const Relation<>& edges(Step step) const {
        return graph_.halo ? graph_.halo->edges.at(step) : graph_.edges(step);
    }

    /// Sets the first of the chain, but for any ghosts.
    template <Real Scalar>
    void fill_all(Index type, Index width, const auto& fill,
                  std::vector<Buffer<Scalar>>& chain) const {
        const Index count = graph_.vertex_count(type);
        const auto own = chain[graph_.halo ? 1 : 0].resize(count, width);
        fill(first_vertices(count), own);
        if (graph_.halo) {
            const Halo::Type& places = graph_.halo->types[type];
            auto all = chain[0].resize(places.places, width);
            parallel_rows(count, width, [&](Index n) {
                std::copy_n(row_data(own, n), width, row_data(all, places.own[n]));
            });
        }
    }

    static NearStep cut_down(const Relation<>& step, std::span<const Vertex> rows) {
        std::vector<Vertex> ends;
        for (const Vertex row : rows) {
            ends.insert(ends.end(), step.row(row).begin(), step.row(row).end());
        }
        std::ranges::sort(ends);
        ends.erase(std::ranges::unique(ends).begin(), ends.end());
        Relation<> edges = build_rows<Pattern, Vertex>(
            std::ssize(rows), std::ssize(ends), [&](Index i, auto emit) {
                for (const Vertex end : step.row(rows[i])) {
                    emit(std::ranges::lower_bound(ends, end) - ends.begin(), true);
                }
            });
        return {std::move(edges), std::move(ends)};
    }

    template <Real Scalar>
    static void advance(const Relation<>& edges, EachStep each, const Buffer<Scalar>& in,
                        Buffer<Scalar>& result) {
        auto out = result.resize(edges.rows(), in.cols());
        aggregate(edges, ScaledRows<Scalar>{in.view()}, RowSum<Scalar>(out));
        if (each == EachStep::mean) {
            parallel_rows(out.rows(), out.cols(), [&](Index i) {
                if (const Index degree = std::ssize(edges.row(i)); degree > 1) {
                    out.row(i) *= 1 / static_cast<Scalar>(degree);
                }
            });
        }
    }

    const HeteroGraph& graph_;
    const RelationPaths& paths_;
    std::span<const Vertex> starts_;
    std::map<RelationPath, NearStep> near_;  // by prefix
};

/// The weight of each vertex at the end of `path` in the mean that PathSums gives `start`: the
/// probability that a random walk ends there.
inline std::vector<double> walk_probabilities(const HeteroGraph& graph, const RelationPath& path,
                                              Vertex start) {
    std::vector<double> at(graph.edges(path.at(0)).rows());
    at.at(start) = 1;
    for (const Step step : path) {
        const Relation<>& edges = graph.edges(step);
        std::vector<double> next(edges.cols());
        const auto share = [&](Index /*to*/, Index from, bool /*entry*/) {
            return at[from] > 0 ? at[from] / static_cast<double>(edges.row(from).size()) : 0;
        };
        aggregate(graph.edges({step.edge_type, !step.reversed}), share, Sum<double>(next));
        at = std::move(next);
    }
    return at;
}

}  // namespace hgnn::detail
