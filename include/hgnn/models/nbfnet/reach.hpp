// The part of a graph that one query reaches in a few steps, which is all that NBFNet computes.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "hgnn/models/nbfnet/surroundings.hpp"

namespace hgnn::detail {

/// What the edges of a vertex say about it as the answer to a query: log(1 + its degree); log(1 +
/// the edges that the query's step has into it), and whether it has any; and the same out of it.
inline constexpr Index degree_traits = 5;

/// Vertices are numbered in the order in which they are reached, so each layer has the first few.
template <Real Scalar>
struct Reach {
    /// After the degree traits: a constant, whether it is the source, and its distance from that.
    static constexpr Index trait_count = degree_traits + 3;

    std::vector<Vertex> vertices{};  ///< their global numbers; the source is first
    std::vector<Index> sizes{1};     ///< how many are reached within 0, 1, ... steps
    TypedRelation edges{};           ///< a row for each that is reached before the last step
    Matrix<Scalar> traits{};         ///< vertices x trait_count
    TypedRelation kinds{};           ///< for each, an entry of each type of edge that it has
    /// The other end of the hidden edges, if there are any, and its degree traits without them.
    Vertex hidden = -1;
    std::array<Scalar, degree_traits> hidden_traits{};
    std::vector<typename Surroundings<Scalar>::Change> changed_surroundings{};
};

/// What every Reach of one graph looks up.
template <Real Scalar>
struct DegreeTables {
    explicit DegreeTables(const LinkGraph<Scalar>& graph) : surroundings(graph) {
        std::vector<typename Relation<Weighted<Scalar>>::Entry> entries;
        for (Vertex vertex = 0; vertex < graph.edges().rows(); ++vertex) {
            log_degrees.push_back(std::log1p(static_cast<Scalar>(graph.degree(vertex))));
            for_each_run(graph.edges().row(vertex), [&](std::int32_t type, auto run) {
                kinds.entries.push_back({static_cast<Vertex>(run.size()), type});
                entries.push_back({type, vertex, std::log1p(static_cast<Scalar>(run.size()))});
            });
            kinds.end_row();
        }
        log_counts = {2 * graph.schema().edge_type_count(), graph.edges().rows(), entries};
    }

    Surroundings<Scalar> surroundings;
    std::vector<Scalar> log_degrees;
    TypedRelation kinds;  ///< by vertex; an entry's column is its number of edges of that type
    Relation<Weighted<Scalar>> log_counts;  ///< steps x vertices: log(1 + that number)
};

/// A breadth-first search that takes at most `keep` new vertices in a step. It ranks them by the
/// chance that a walk arrives there, which picks first a type of edge and then an edge of that
/// type, so that the one parent of a vertex is not lost among its thousand children. Vertices that
/// answer other queries of this step count for more.
///
/// The edges between the source and the query's answer, if it has one, are treated as absent: those
/// of its step, or with `hide_pair` all. So training on an edge cannot read it off the graph.
template <Real Scalar>
class ReachFinder {
public:
    ReachFinder(const LinkGraph<Scalar>& graph, const DegreeTables<Scalar>& tables,
                const LinkQuery& query, bool hide_pair)
        : graph_(graph),
          tables_(tables),
          along_(step_number(query.step)),
          back_(step_number(opposite(graph.schema(), query.step))),
          source_(graph.source(query)),
          places_(graph.edges().rows(), -1),
          chances_(graph.edges().rows()),
          arriving_(graph.edges().rows()),
          leaving_(graph.edges().rows()) {
        for (const auto& [type, counts] :
             {std::pair(back_, &arriving_), std::pair(along_, &leaving_)}) {
            tables.log_counts.for_each_in_row(
                type, [own = counts](Index vertex, Scalar count) { (*own)[vertex] = count; });
        }
        require(query.answers.size() <= 1, "a query can hide only one answer");
        if (!query.answers.empty()) {
            hide(graph.vertices(graph.schema().to(query.step)).first + query.answers[0], hide_pair);
        }
    }

    /// `keep` 0 takes all.
    Reach<Scalar> find(Index steps, Index keep) && {
        admit(source_);
        chances_[source_] = 1;
        for (Index step = 0; step < steps; ++step) {
            const Index first = reach_.edges.rows();
            const Index end = std::ssize(reach_.vertices);
            admit_best(spread(first, end), keep);
            for (Index place = first; place < end; ++place) {
                add_row(edges_of(reach_.vertices[place]));
            }
            reach_.sizes.push_back(std::ssize(reach_.vertices));
        }
        describe();
        return std::move(reach_);
    }

private:
    /// A vertex at an end of the hidden edges, as it is without them.
    struct Patch {
        Vertex vertex = -1;
        std::vector<TypedEntry> edges{};
        std::vector<TypedEntry> kinds{};
        Index degree = 0;
    };

    void hide(Vertex answer, bool hide_pair) {
        const auto is_hidden = [&](Vertex from, TypedEntry entry) {
            return (from == source_ && entry.column == answer &&
                    (hide_pair || entry.type == along_)) ||
                   (from == answer && entry.column == source_ &&
                    (hide_pair || entry.type == back_));
        };
        for (std::size_t end = 0; const Vertex vertex : {source_, answer}) {
            Patch& patch = patches_[end++];
            const Vertex other = vertex == source_ ? answer : source_;
            patch.vertex = vertex;
            std::ranges::copy_if(graph_.edges().row(vertex), std::back_inserter(patch.edges),
                                 [&](TypedEntry entry) { return !is_hidden(vertex, entry); });
            patch.degree = graph_.degree(vertex) - std::ssize(graph_.edges().row(vertex)) +
                           std::ssize(patch.edges);
            for (const TypedEntry entry : graph_.edges().row(other)) {
                // Such an edge counts in the degree of its far end, which has no entry for it.
                patch.degree -= is_hidden(other, entry) &&
                                graph_.schema().type_of(numbered_step(entry.type)).one_way;
            }
            arriving_[vertex] = leaving_[vertex] = 0;
            for_each_run(patch.edges, [&](std::int32_t type, auto run) {
                patch.kinds.push_back({static_cast<Vertex>(run.size()), type});
                const Scalar count = std::log1p(static_cast<Scalar>(run.size()));
                arriving_[vertex] += type == back_ ? count : 0;
                leaving_[vertex] += type == along_ ? count : 0;
            });
        }
        reach_.hidden = answer;
        write_degree_traits(answer, reach_.hidden_traits.data());
        reach_.changed_surroundings =
            tables_.surroundings.changes({source_, answer},
                                         {graph_.degree(source_) - patches_[0].degree,
                                          graph_.degree(answer) - patches_[1].degree},
                                         patches_[0].edges);
    }

    [[nodiscard]] const Patch* patch_of(Vertex vertex) const {
        const auto found = std::ranges::find(patches_, vertex, &Patch::vertex);
        return found != patches_.end() ? &*found : nullptr;
    }
    [[nodiscard]] std::span<const TypedEntry> edges_of(Vertex vertex) const {
        const Patch* patch = patch_of(vertex);
        return patch != nullptr ? patch->edges : graph_.edges().row(vertex);
    }
    [[nodiscard]] std::span<const TypedEntry> kinds_of(Vertex vertex) const {
        const Patch* patch = patch_of(vertex);
        return patch != nullptr ? patch->kinds : tables_.kinds.row(vertex);
    }

    void admit(Vertex vertex) {
        places_[vertex] = static_cast<Vertex>(reach_.vertices.size());
        reach_.vertices.push_back(vertex);
    }

    /// Takes one step of the walk from the places [first, end), and returns the new vertices that
    /// it finds.
    std::vector<Vertex> spread(Index first, Index end) {
        std::vector<float> sent;
        std::size_t most = 0;
        for (Index place = first; place < end; ++place) {
            sent.push_back(chances_[reach_.vertices[place]]);
            most += edges_of(reach_.vertices[place]).size();
        }
        // A vertex that is reached keeps a chance above zero, so only new ones are listed.
        std::vector<Vertex> found(std::min(most, chances_.size()) + 1);
        std::size_t count = 0;
        for (Index place = first; place < end; ++place) {
            const auto kinds = kinds_of(reach_.vertices[place]);
            const TypedEntry* entry = edges_of(reach_.vertices[place]).data();
            for (const TypedEntry kind : kinds) {
                constexpr float least = 1e-30F;
                const float share =
                    std::max(least, sent[place - first] /
                                        static_cast<float>(std::ssize(kinds) * kind.column));
                for (const TypedEntry* last = entry + kind.column; entry < last; ++entry) {
                    found[count] = entry->column;
                    count += chances_[entry->column] > 0 ? 0 : 1;
                    chances_[entry->column] += share;
                }
            }
        }
        found.resize(count);
        return found;
    }

    void admit_best(std::vector<Vertex> found, Index keep) {
        if (keep > 0 && std::ssize(found) > keep) {
            std::vector<std::pair<float, Vertex>> ranked;
            ranked.reserve(found.size());
            for (const Vertex vertex : found) {
                const auto answers = static_cast<float>(arriving_[vertex]);
                ranked.emplace_back(chances_[vertex] * (1 + 3 * answers * answers), vertex);
            }
            std::vector<std::pair<float, Vertex>> order = ranked;
            std::ranges::nth_element(order, order.begin() + keep, std::greater());
            found.clear();
            for (const auto& one : ranked) {
                if (one > order[keep]) {
                    found.push_back(one.second);
                } else {
                    chances_[one.second] = 0;
                }
            }
        }
        std::ranges::for_each(found, [&](Vertex vertex) { admit(vertex); });
    }

    void add_row(std::span<const TypedEntry> row) {
        auto& entries = reach_.edges.entries;
        std::size_t end = entries.size();
        entries.resize(end + row.size());
        for (const TypedEntry entry : row) {
            entries[end] = {places_[entry.column], entry.type};
            end += places_[entry.column] >= 0 ? 1 : 0;
        }
        entries.resize(end);
        reach_.edges.end_row();
    }

    void write_degree_traits(Vertex vertex, Scalar* out) const {
        const Patch* patch = patch_of(vertex);
        out[0] = patch != nullptr ? std::log1p(static_cast<Scalar>(patch->degree))
                                  : tables_.log_degrees[vertex];
        out[1] = arriving_[vertex];
        out[2] = arriving_[vertex] > 0 ? 1 : 0;
        out[3] = leaving_[vertex];
        out[4] = leaving_[vertex] > 0 ? 1 : 0;
    }

    void describe() {
        reach_.traits.resize(std::ssize(reach_.vertices), Reach<Scalar>::trait_count);
        for (Index place = 0, distance = 0; place < reach_.traits.rows(); ++place) {
            while (place >= reach_.sizes[distance]) {
                ++distance;
            }
            Scalar* out = row_data(reach_.traits, place);
            write_degree_traits(reach_.vertices[place], out);
            out[degree_traits] = 1;
            out[degree_traits + 1] = place == 0 ? 1 : 0;
            out[degree_traits + 2] = static_cast<Scalar>(distance) / 4;
            const auto kinds = kinds_of(reach_.vertices[place]);
            reach_.kinds.entries.insert(reach_.kinds.entries.end(), kinds.begin(), kinds.end());
            reach_.kinds.end_row();
        }
    }

    const LinkGraph<Scalar>& graph_;
    const DegreeTables<Scalar>& tables_;
    std::int32_t along_;
    std::int32_t back_;
    Vertex source_;
    std::vector<Vertex> places_;  // by global number; -1 if it is not reached
    std::vector<float> chances_;
    std::vector<Scalar> arriving_;  // log(1 + the edges of the query's step into it)
    std::vector<Scalar> leaving_;
    std::array<Patch, 2> patches_;
    Reach<Scalar> reach_;
};

}  // namespace hgnn::detail
