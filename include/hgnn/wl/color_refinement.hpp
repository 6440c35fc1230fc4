// 1-WL, round by round. A vertex's new colour stands for its old one together with, for each
// relation, the multiset of (edge value, neighbour's colour). Round 0 colours by label.
#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include "hgnn/core/aggregate.hpp"
#include "hgnn/wl/coloring.hpp"
#include "hgnn/wl/edge_kinds.hpp"

namespace hgnn {

/// Refers to its graphs, which must outlive it.
///
///     ColorRefinement refinement(graphs);
///     while (refinement.refine()) { use(refinement.coloring()); }
class ColorRefinement {
public:
    explicit ColorRefinement(const GraphSet& graphs)
        : graphs_(&graphs),
          kinds_(graphs),
          coloring_(coloring_of(graphs.labels())),
          starts_(graphs.vertex_count() + 1),
          hashes_(graphs.vertex_count()) {
        std::iota(starts_.begin(), starts_.end(), 0);
        for (const GraphSet::Edges& edges : graphs.relations()) {
            std::ranges::transform(starts_, edges.offsets(), starts_.begin(), std::plus());
        }
        words_.resize(starts_.back());
        table_.reserve(starts_.back());
    }
    explicit ColorRefinement(const GraphSet&&) = delete;

    [[nodiscard]] const Coloring& coloring() const { return coloring_; }

    /// Runs one round. False if it split no class: the partition is then stable.
    bool refine() {
        const Index vertices = graphs_->vertex_count();
        if (coloring_.count == vertices) {
            return false;
        }
        write_signatures();
        table_.clear();
        for (Index vertex = 0; vertex < vertices; ++vertex) {
            table_.expect(hashes_[std::min(vertex + 8, vertices - 1)]);
            coloring_.colors[vertex] = table_.number_of(signature(vertex), hashes_[vertex]);
        }
        return std::exchange(coloring_.count, table_.size()) < table_.size();
    }

private:
    [[nodiscard]] detail::Signature signature(Index vertex) const {
        return {words_.data() + starts_[vertex], words_.data() + starts_[vertex + 1]};
    }

    /// Each relation's sorted messages, and last the vertex's own colour.
    void write_signatures() {
        const Vertex* colors = coloring_.colors.data();
        next_ = starts_;
        for (Index r = 0; r < std::ssize(graphs_->relations()); ++r) {
            aggregate(
                graphs_->relations()[r],
                [&](Index /*vertex*/, Index neighbor, double value) {
                    return kinds_.of(r, value) << 32U |
                           static_cast<std::uint64_t>(colors[neighbor]);
                },
                multiset<std::uint64_t>([&](Index vertex, detail::Signature messages) {
                    std::ranges::copy(messages, words_.begin() + next_[vertex]);
                    next_[vertex] += std::ssize(messages);
                }));
        }
        detail::for_each_row(starts_, [&](Index vertex, int /*worker*/) {
            words_[next_[vertex]] = colors[vertex];
            hashes_[vertex] = detail::hash_of(signature(vertex));
        });
    }

    const GraphSet* graphs_;
    detail::EdgeKinds kinds_;
    Coloring coloring_;
    std::vector<Index> starts_;  // of each vertex's signature in words_
    std::vector<Index> next_;
    detail::RawVector<std::uint64_t> words_;
    detail::RawVector<std::uint64_t> hashes_;
    detail::SignatureTable table_;
};

namespace detail {

inline void require_rounds(Index rounds) {
    require_between(rounds, 0, 1000, "the number of rounds");
}

}  // namespace detail

/// The colourings after 0, 1, ..., `rounds` rounds, for at most 1,000 rounds.
inline std::vector<Coloring> color_rounds(const GraphSet& graphs, Index rounds) {
    detail::require_rounds(rounds);
    ColorRefinement refinement(graphs);
    std::vector<Coloring> colorings{refinement.coloring()};
    for (bool splitting = true; std::ssize(colorings) <= rounds;) {
        splitting = splitting && refinement.refine();
        colorings.push_back(refinement.coloring());
    }
    return colorings;
}

}  // namespace hgnn
