// Changes to a graph, held beside it. Making or copying them costs as much as they are large, where
// changing the graph's compressed rows would cost as much as the graph.
#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "hgnn/graph/graph_builder.hpp"
#include "hgnn/graph/id_spelling.hpp"

namespace hgnn::detail {

/// For each vertex type, some of its vertices, ascending.
using VerticesByType = std::vector<std::vector<Vertex>>;

/// The position of a vertex in an ascending list that has it.
inline Vertex place_among(const std::vector<Vertex>& vertices, Vertex vertex) {
    const bool whole_so_far = vertex < std::ssize(vertices) && vertices[vertex] == vertex;
    return whole_so_far
               ? vertex
               : static_cast<Vertex>(std::ranges::lower_bound(vertices, vertex) - vertices.begin());
}

/// Here a vertex keeps its number for good: the graph's come first, and then the added ones. It
/// refers to the graph.
class GraphEdits {
public:
    struct EdgeEdit {
        bool hides_old = false;  ///< the graph's own edge was removed
        Index added = 0;         ///< how often it was added since, in either direction if symmetric
        double weight = 0;       ///< the sum of those
    };
    using EdgeKey = std::tuple<Step, Vertex, Vertex>;

    explicit GraphEdits(const HeteroGraph& graph)
        : graph_(&graph),
          added_(schema().vertex_type_count()),
          absent_(added_.size()),
          cleared_(added_.size()) {}

    [[nodiscard]] const Schema& schema() const { return graph_->schema(); }
    [[nodiscard]] const std::map<EdgeKey, EdgeEdit>& edges() const { return edges_; }

    /// What a copy costs.
    [[nodiscard]] Index size() const {
        Index count = std::ssize(edges_);
        for (std::size_t type = 0; type < added_.size(); ++type) {
            count += added_[type].size() + std::ssize(cleared_[type]);
        }
        return count;
    }

    /// Whether the graph has the vertex, and it was never removed.
    [[nodiscard]] bool is_old(TypedVertex one) const {
        return one.vertex < graph_->vertex_count(one.type) &&
               !cleared_[one.type].contains(one.vertex);
    }
    [[nodiscard]] std::string_view id(TypedVertex one) const {
        const Index old = graph_->vertex_count(one.type);
        return one.vertex < old ? graph_->ids(one.type)[one.vertex]
                                : added_[one.type][one.vertex - old];
    }

    /// Throws if there is no such vertex, or it was removed.
    [[nodiscard]] Vertex vertex(Index type, std::string_view id) const {
        const auto found = find(type, id);
        if (!found || std::ranges::binary_search(absent_[type], *found)) {
            fail("the graph has no ", schema().vertex_types()[type], " with the id '", id, "'");
        }
        return *found;
    }

    /// The vertices that there are now, and their numbers in whole().
    [[nodiscard]] Index vertex_count(Index type) const {
        return graph_->vertex_count(type) + added_[type].size() - std::ssize(absent_[type]);
    }
    [[nodiscard]] Vertex present_number(TypedVertex one) const {
        const std::vector<Vertex>& absent = absent_[one.type];
        return one.vertex -
               static_cast<Vertex>(std::ranges::lower_bound(absent, one.vertex) - absent.begin());
    }
    [[nodiscard]] Vertex lasting_number(Index type, Vertex present) const {
        require_in_range(present, vertex_count(type), "vertex");
        for (const Vertex absent : absent_[type]) {
            present += absent <= present ? 1 : 0;
        }
        return present;
    }

    /// Returns its number. One that was removed comes back without its edges.
    Vertex add_vertex(Index type, std::string_view id) {
        require(!id.empty(), "a vertex id must not be empty");
        if (const auto found = find(type, id)) {
            std::erase(absent_[type], *found);
            return *found;
        }
        return static_cast<Vertex>(graph_->vertex_count(type)) + added_[type].add(id);
    }

    void remove_vertex(TypedVertex one) {
        std::vector<Vertex>& absent = absent_[one.type];
        if (!std::ranges::binary_search(absent, one.vertex)) {
            absent.insert(std::ranges::lower_bound(absent, one.vertex), one.vertex);
        }
        cleared_[one.type].insert(one.vertex);
        std::vector<EdgeKey> touching;
        for (Step step; step.edge_type < schema().edge_type_count(); ++step.edge_type) {
            for (const bool reversed : {false, true}) {
                step.reversed = reversed;
                for (auto edit = edges_.lower_bound({step, one.vertex, 0});
                     schema().from(step) == one.type && is_in_row(edit, step, one.vertex); ++edit) {
                    touching.push_back(edit->first);
                }
            }
        }
        for (const auto& [step, from, to] : touching) {
            edges_.erase({step, from, to});
            edges_.erase({{step.edge_type, !step.reversed}, to, from});
        }
    }

    void add_edge(Index type, Vertex from, Vertex to, std::optional<double> weight) {
        for (const EdgeKey& key : keys_of(type, from, to)) {
            ++edges_[key].added;
            edges_[key].weight += weight.value_or(1);
        }
        if (weight) {
            weighted_.insert(type);
        }
    }

    [[nodiscard]] bool has_edge(Index type, Vertex from, Vertex to) const {
        const auto edit = edges_.find({{type, false}, from, to});
        return (edit != edges_.end() && edit->second.added > 0) ||
               (keeps_old_edge({type, false}, from, to) &&
                graph_->edges({type, false}).at(from, to));
    }

    void remove_edge(Index type, Vertex from, Vertex to) {
        for (const EdgeKey& key : keys_of(type, from, to)) {
            edges_[key] = {.hides_old = true};
        }
    }

    /// Whether an edge of the graph between these two would still be there.
    [[nodiscard]] bool keeps_old_edge(Step step, Vertex from, Vertex to) const {
        const auto edit = edges_.find({step, from, to});
        return is_old({schema().from(step), from}) && is_old({schema().to(step), to}) &&
               (edit == edges_.end() || !edit->second.hides_old);
    }

    /// Calls visit(neighbour, weight). An edge that was added again comes twice.
    void for_each_neighbor(Step step, Vertex from, const auto& visit) const {
        const auto edits = edges_.lower_bound({step, from, 0});
        if (is_old({schema().from(step), from})) {
            const bool intact =
                !is_in_row(edits, step, from) && cleared_[schema().to(step)].empty();
            for (Index at = graph_->edges(step).offsets()[from];
                 const Vertex to : graph_->edges(step).row(from)) {
                const double weight = graph_->weight(step, at++);
                if (intact || keeps_old_edge(step, from, to)) {
                    visit(to, weight);
                }
            }
        }
        for (auto edit = edits; is_in_row(edit, step, from); ++edit) {
            if (edit->second.added > 0) {
                visit(std::get<2>(edit->first), edit->second.weight);
            }
        }
    }

    [[nodiscard]] VerticesByType present() const {
        VerticesByType all(added_.size());
        for (Index type = 0; type < std::ssize(all); ++type) {
            all[type] = first_vertices(graph_->vertex_count(type) + added_[type].size());
            std::erase_if(all[type], [&](Vertex vertex) {
                return std::ranges::binary_search(absent_[type], vertex);
            });
        }
        return all;
    }

    /// The graph on the vertices `kept`, in their order, with the edges that start at those of
    /// `inner`. All the neighbours of those must be kept. With the same object for both, which then
    /// must be present(), it is the whole graph. Its edges have the weights that they have there.
    [[nodiscard]] HeteroGraph graph_of(const VerticesByType& kept,
                                       const VerticesByType& inner) const {
        const bool whole = &kept == &inner;
        GraphBuilder builder(schema());
        for (Index type = 0; type < std::ssize(kept); ++type) {
            for (const Vertex vertex : kept[type]) {
                builder.add_vertex(type, id({type, vertex}));
            }
        }
        for (const Step step : schema().steps()) {
            if (whole && step.reversed) {
                continue;
            }
            const bool weighted = graph_->has_weights(step) || weighted_.contains(step.edge_type);
            const std::vector<Vertex>& also_inner = inner[schema().to(step)];
            for (const Vertex from : inner[schema().from(step)]) {
                const Vertex own = place_among(kept[schema().from(step)], from);
                for_each_neighbor(step, from, [&](Vertex to, double weight) {
                    const Vertex other = place_among(kept[schema().to(step)], to);
                    const auto add = [&](bool reversed) {
                        builder.add_edge(step.edge_type, reversed ? other : own,
                                         reversed ? own : other,
                                         weighted ? std::optional(weight) : std::nullopt);
                    };
                    // An edge between two inner vertices is met from both, and weights add up.
                    const bool met_again = whole || std::ranges::binary_search(also_inner, to);
                    if (!step.reversed || !met_again) {
                        add(step.reversed);
                    }
                    if (schema().type_of(step).symmetric && !met_again) {
                        add(true);
                    }
                });
            }
        }
        return std::move(builder).build();
    }

private:
    [[nodiscard]] std::optional<Vertex> find(Index type, std::string_view id) const {
        const IdTable& old = graph_->ids(type);
        if (const auto found = added_[type].find(id); found || !old.find(id)) {
            const auto added = found ? found : added_[type].find(known_spelling(added_[type], id));
            if (added && (found || !has_fractions(old))) {
                return static_cast<Vertex>(old.size()) + *added;
            }
        }
        return old.find(known_spelling(old, id));
    }

    [[nodiscard]] bool is_in_row(std::map<EdgeKey, EdgeEdit>::const_iterator edit, Step step,
                                 Vertex from) const {
        return edit != edges_.end() && std::get<0>(edit->first) == step &&
               std::get<1>(edit->first) == from;
    }

    /// An edge is listed from both its ends.
    [[nodiscard]] std::set<EdgeKey> keys_of(Index type, Vertex from, Vertex to) const {
        std::set<EdgeKey> keys{{{type, false}, from, to}, {{type, true}, to, from}};
        if (schema().edge_types()[type].symmetric) {
            keys.insert({{{type, false}, to, from}, {{type, true}, from, to}});
        }
        return keys;
    }

    const HeteroGraph* graph_;
    std::vector<IdTable> added_;
    VerticesByType absent_;                  // removed, and not added again
    std::vector<std::set<Vertex>> cleared_;  // ever removed
    std::map<EdgeKey, EdgeEdit> edges_;
    std::set<Index> weighted_;  // the types for which a weight was given
};

}  // namespace hgnn::detail
