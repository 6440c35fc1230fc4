// A numbering of one graph's vertices that is the same for all its isomorphic copies, by
// individualisation and refinement (McKay and Piperno, 2014).
//
// A node of the search tree is a stable partition. Each child gives one vertex of one cell a colour
// of its own, and refines again. At a leaf every vertex is alone, which numbers them. The canonical
// leaf has the greatest traces on its way, and then the greatest renumbered graph. Two leaves with
// the same renumbered graph give an automorphism, and children that one maps to each other have
// equal subtrees, of which one is enough.
#pragma once

#include <algorithm>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include "hgnn/wl/stable_partition.hpp"

namespace hgnn::detail {

/// Union-find. A set's least member stands for it.
class Orbits {
public:
    explicit Orbits(Index size = 0) : parents_(first_vertices(size)) {}

    Vertex find(Vertex vertex) {
        while (parents_[vertex] != vertex) {
            vertex = parents_[vertex] = parents_[parents_[vertex]];
        }
        return vertex;
    }
    void join(Vertex a, Vertex b) {
        a = find(a);
        b = find(b);
        parents_[std::max(a, b)] = std::min(a, b);
    }

private:
    std::vector<Vertex> parents_;
};

/// It refers to a set of one graph.
class CanonicalSearch {
public:
    struct Leaf {
        std::vector<Vertex> path{};  ///< the vertices that were individualised
        std::vector<std::uint64_t> traces{};
        std::vector<Vertex> order{};        ///< the vertices, by their new numbers
        std::vector<std::uint64_t> form{};  ///< the renumbered graph
    };

    /// It goes down to the first leaf.
    explicit CanonicalSearch(const GraphSet& graph)
        : graph_(&graph), partition_(graph), on_path_(graph.vertex_count()) {
        partition_.run();
        for (push_node(true, std::strong_ordering::equal); !at_leaf();) {
            visit(partition_.members(nodes_.back().cell)[0]);
        }
        first_ = best_ = leaf();
    }
    explicit CanonicalSearch(const GraphSet&&) = delete;

    /// Searches the rest of the tree. False if work() passes `most_work` first.
    bool finish(Index most_work) {
        for (back_to(std::ssize(nodes_) - 2); !nodes_.empty();) {
            if (work() > most_work) {
                return false;
            }
            ScopedPulse::beat();
            const Vertex child = at_leaf() ? -1 : next_child();
            if (child >= 0) {
                visit(child);
            } else {
                back_to(at_leaf() ? judge_leaf() : std::ssize(nodes_) - 2);
            }
        }
        return true;
    }

    /// The canonical leaf once it has finished, and until then the first.
    [[nodiscard]] const Leaf& best() const { return best_; }
    [[nodiscard]] Index refinements() const { return refinements_; }
    [[nodiscard]] Index work() const { return work_ + partition_.work(); }

    /// Under all the automorphisms, once it has finished.
    [[nodiscard]] Orbits orbits() const {
        Orbits all(graph_->vertex_count());
        for (const Automorphism& moves : automorphisms_) {
            for (const auto& [from, to] : moves) {
                all.join(from, to);
            }
        }
        return all;
    }

private:
    using Automorphism = std::vector<std::pair<Vertex, Vertex>>;  // the vertices that it moves

    struct Node {
        Index cells;
        Index first_open;  // all cells before it have one vertex
        Index cell;        // whose vertices are the children
        bool like_first;   // the traces so far are the first leaf's
        std::strong_ordering to_best;
        std::vector<Vertex> tried{};
        std::vector<Vertex> children{};  // ascending; listed once a second one is needed
        Orbits orbits{};                 // of their places
        std::size_t next = 0;
        std::size_t automorphisms_seen = 0;
    };

    [[nodiscard]] bool at_leaf() const { return partition_.cell_count() == graph_->vertex_count(); }

    /// A large cell splits the most. It looks at a few only, since a path can be very long.
    void push_node(bool like_first, std::strong_ordering to_best) {
        constexpr Index looked_at = 256;
        const Index count = partition_.cell_count();
        Index open = nodes_.empty() ? 0 : nodes_.back().first_open;
        while (open < count && partition_.members(open).size() == 1) {
            ++open;
        }
        Index largest = open;
        for (Index cell = open; cell < std::min(count, open + looked_at); ++cell) {
            largest = partition_.members(cell).size() > partition_.members(largest).size()
                          ? cell
                          : largest;
        }
        nodes_.push_back({count, open, largest, like_first, to_best});
    }

    /// Goes down to a child, unless it can be neither the canonical leaf's nor like the first's.
    void visit(Vertex child) {
        Node& node = nodes_.back();
        node.tried.push_back(child);
        const std::uint64_t trace = partition_.individualise(child);
        ++refinements_;
        const std::size_t depth = path_.size();
        const bool descending = first_.order.empty();
        const bool like_first = descending || (node.like_first && depth < first_.traces.size() &&
                                               trace == first_.traces[depth]);
        std::strong_ordering to_best = node.to_best;
        if (!descending && std::is_eq(to_best)) {
            to_best = depth < best_.traces.size() ? trace <=> best_.traces[depth]
                                                  : std::strong_ordering::greater;
        }
        if (!like_first && std::is_lt(to_best)) {
            partition_.undo(node.cells);
            return;
        }
        path_.push_back(child);
        traces_.push_back(trace);
        on_path_[child] = true;
        push_node(like_first, to_best);
    }

    /// Leaves the node at this depth as the last. At -1 there is none.
    void back_to(Index depth) {
        nodes_.erase(nodes_.begin() + depth + 1, nodes_.end());
        for (; std::ssize(path_) > std::max<Index>(depth, 0); path_.pop_back()) {
            on_path_[path_.back()] = false;
        }
        traces_.resize(path_.size());
        if (depth >= 0) {
            partition_.undo(nodes_.back().cells);
        }
    }

    /// One that no automorphism that fixes the path maps to an earlier one, or -1.
    Vertex next_child() {
        Node& node = nodes_.back();
        const auto cell = partition_.members(node.cell);
        if (node.tried.empty()) {
            return cell[0];
        }
        if (node.children.empty()) {
            node.children.assign(cell.begin(), cell.end());
            std::ranges::sort(node.children);
            node.orbits = Orbits(std::ssize(cell));
            work_ += std::ssize(cell);
        }
        const auto place = [&](Vertex vertex) {
            return static_cast<Vertex>(std::ranges::lower_bound(node.children, vertex) -
                                       node.children.begin());
        };
        for (; node.automorphisms_seen < automorphisms_.size(); ++node.automorphisms_seen) {
            const Automorphism& moves = automorphisms_[node.automorphisms_seen];
            work_ += std::ssize(moves);
            if (std::ranges::none_of(moves,
                                     [&](auto move) -> bool { return on_path_[move.first]; })) {
                for (const auto& [from, to] : moves) {
                    if (partition_.cell_of(from) == node.cell) {
                        node.orbits.join(place(from), place(to));
                    }
                }
            }
        }
        // They go by ascending place, so one whose orbit has a lesser member has been seen to.
        for (; node.next < node.children.size(); ++node.next) {
            const Vertex orbit = node.orbits.find(static_cast<Vertex>(node.next));
            if (std::cmp_equal(orbit, node.next) &&
                orbit != node.orbits.find(place(node.tried[0]))) {
                return node.children[node.next++];
            }
        }
        return -1;
    }

    Leaf leaf() {
        Leaf made{path_, traces_, std::vector<Vertex>(graph_->vertex_count())};
        for (Index cell = 0; cell < std::ssize(made.order); ++cell) {
            const Vertex vertex = made.order[cell] = partition_.members(cell)[0];
            const std::size_t start = made.form.size();
            made.form.insert(made.form.end(),
                             {static_cast<std::uint64_t>(graph_->labels()[vertex]), 0});
            for (Index r = 0; r < std::ssize(graph_->relations()); ++r) {
                graph_->relations()[r].for_each_in_row(vertex, [&](Index other, double value) {
                    made.form.push_back(
                        partition_.kinds().of(r, value) << 32U |
                        static_cast<std::uint64_t>(partition_.cell_of(static_cast<Vertex>(other))));
                });
            }
            made.form[start + 1] = made.form.size() - start;
            std::ranges::sort(std::span(made.form).subspan(start + 2));
        }
        work_ += std::ssize(made.form);
        return made;
    }

    /// Returns the depth to go on from. After an automorphism, the rest of the branch in which the
    /// two leaves part is the image of one that is done.
    Index judge_leaf() {
        Leaf own = leaf();
        for (const Leaf* known : {&first_, &best_}) {
            if (own.traces == known->traces && own.form == known->form) {
                Automorphism& moves = automorphisms_.emplace_back();
                for (std::size_t n = 0; n < own.order.size(); ++n) {
                    moves.insert(moves.end(), own.order[n] != known->order[n] ? 1 : 0,
                                 {known->order[n], own.order[n]});
                }
                return std::ranges::mismatch(path_, known->path).in1 - path_.begin();
            }
        }
        if (std::tie(own.traces, own.form) > std::tie(best_.traces, best_.form)) {
            best_ = std::move(own);
            std::ranges::for_each(nodes_,
                                  [](Node& node) { node.to_best = std::strong_ordering::equal; });
        }
        return std::ssize(nodes_) - 2;
    }

    const GraphSet* graph_;
    PartitionRefinement partition_;
    std::vector<Node> nodes_;  // from the root down
    std::vector<Vertex> path_;
    std::vector<std::uint64_t> traces_;
    std::vector<bool> on_path_;
    Leaf first_;
    Leaf best_;
    std::vector<Automorphism> automorphisms_;
    Index refinements_ = 0;
    Index work_ = 0;
};

}  // namespace hgnn::detail
