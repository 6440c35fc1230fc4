// Folklore k-WL, which is as strong as oblivious (k+1)-WL. A tuple v starts with its isomorphism
// type. Its new colour stands for its old one and the multiset, over all vertices w, of
//
//     (colour of v with w in position 1, ..., colour of v with w in position k)
//
// For the tuples that differ only in their last vertex, that is one pass over the complete
// relation.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "hgnn/core/aggregate.hpp"
#include "hgnn/wl/coloring.hpp"
#include "hgnn/wl/edge_kinds.hpp"
#include "hgnn/wl/tuples.hpp"

namespace hgnn::detail {

inline Coloring isomorphism_types(const Tuples& tuples) {
    const EdgeKinds kinds(tuples.graphs());
    SignatureTable table;
    Coloring types;
    types.colors.reserve(tuples.size());
    std::vector<std::uint64_t> signature;
    for (Index tuple = 0; tuple < tuples.size(); ++tuple) {
        const Tuples::Tuple members = tuples[tuple];
        signature.clear();
        for (int position = 0; position < tuples.k(); ++position) {
            signature.push_back(tuples.graphs().labels()[members[position]]);
        }
        tuples.describe(
            members, [&](bool same) { signature.push_back(same ? 1 : 0); },
            [&](Index r, std::optional<double> value) {
                signature.push_back(value ? 1 + kinds.of(r, *value) : 0);
            });
        types.colors.push_back(table.number_of(signature));
    }
    types.count = table.size();
    return types;
}

template <int K>
    requires(K == 2 || K == 3)
class FolkloreRefinement {
public:
    explicit FolkloreRefinement(const Tuples& tuples)
        : tuples_(tuples), coloring_(isomorphism_types(tuples)), next_(tuples.size()) {
        table_.reserve(tuples.size() + static_cast<Index>(Tuples::count(tuples.graphs(), K + 1)));
    }

    [[nodiscard]] const Coloring& coloring() const { return coloring_; }

    /// Runs one round. False if it split no class.
    bool refine() {
        require<LimitError>(coloring_.count <= Index{1} << color_bits, K, "-FWL has reached ",
                            coloring_.count, " colours; the limit is 2^", color_bits);
        table_.clear();
        for (Index graph = 0; graph < tuples_.graphs().size(); ++graph) {
            refine_graph(graph);
        }
        coloring_.colors.swap(next_);
        return std::exchange(coloring_.count, table_.size()) < table_.size();
    }

private:
    static constexpr unsigned color_bits = 63 / K;  // a message is one word

    /// Threads write the signatures of a block of tuples, which are then numbered in order.
    void refine_graph(Index graph) {
        constexpr Index words_per_block = Index{1} << 17U;
        const Index n = tuples_.graphs().vertex_count(graph);
        if (complete_.rows() != n) {
            complete_ = build_rows<Pattern, Vertex>(n, n, [&](Index /*row*/, auto emit) {
                for (Index column = 0; column < n; ++column) {
                    emit(column, true);
                }
            });
        }
        const Index block = n * std::max<Index>(words_per_block / (n * n + 1), thread_count());
        const Index end = tuples_.offsets()[graph + 1];
        for (Index first = tuples_.offsets()[graph]; first < end; first += block) {
            const Index count = std::min(block, end - first);
            words_.resize(count * (n + 1));
            hashes_.resize(count);
            parallel_tasks(count / n, [&](Index line, int /*worker*/) {
                write_signatures(graph, first + line * n, line * n);
            });
            for (Index at = 0; at < count; ++at) {
                next_[first + at] = table_.number_of(signature(at), hashes_[at]);
            }
        }
    }

    [[nodiscard]] std::span<std::uint64_t> signature(Index at) {
        return std::span(words_).subspan(at * (complete_.rows() + 1), complete_.rows() + 1);
    }

    /// For the n tuples from `first` on, into the block from `at` on.
    void write_signatures(Index graph, Index first, Index at) {
        const Vertex* line = &coloring_.colors[first];
        const Tuples::Tuple members = tuples_[first];
        std::array<Index, K - 1> strides{};
        std::array<const Vertex*, K - 1> with_vertex_0{};
        for (int position = 0; position < K - 1; ++position) {
            strides[position] = tuples_.stride(graph, position);
            with_vertex_0[position] =
                line - (members[position] - tuples_.graphs().offsets()[graph]) * strides[position];
        }
        const auto message = [&](Index last, Index w, bool /*entry*/) {
            auto word = static_cast<std::uint64_t>(line[w]);
            for (int position = 0; position < K - 1; ++position) {
                word =
                    word << color_bits | static_cast<std::uint64_t>(
                                             with_vertex_0[position][w * strides[position] + last]);
            }
            return word;
        };
        aggregate(complete_, message, multiset<std::uint64_t>([&](Index last, Signature messages) {
                      *std::ranges::copy(messages, signature(at + last).begin()).out = line[last];
                      hashes_[at + last] = hash_of(signature(at + last));
                  }));
    }

    const Tuples& tuples_;
    Coloring coloring_;
    std::vector<Vertex> next_;
    Relation<> complete_;
    RawVector<std::uint64_t> words_;
    RawVector<std::uint64_t> hashes_;
    SignatureTable table_;
};

}  // namespace hgnn::detail
