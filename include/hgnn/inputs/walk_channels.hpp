// Pushes a unit from a query's vertex along relation paths.
// A step from i to j passes on 1 / sqrt(d_i d_j), with the degrees of that step's own relation.
// With weights, an edge counts as its link_strength.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "hgnn/core/algebra.hpp"
#include "hgnn/graph/link_graph.hpp"
#include "hgnn/relations/relation_paths.hpp"

namespace hgnn::detail {

/// The normalised relations of some paths, in both directions.
template <Real Scalar>
class WalkSteps {
public:
    WalkSteps(const HeteroGraph& graph, const RelationPaths& paths, std::span<const Step> asked) {
        const auto add = [&](Step step) {
            for (const bool reversed : {false, true}) {
                if (const Step own{step.edge_type, reversed}; !relations_.contains(own)) {
                    relations_[own] =
                        graph.has_weights(own)
                            ? normalize<Scalar>(strengths(graph, own), Normalization::symmetric)
                            : normalize<Scalar>(graph.edges(own), Normalization::symmetric);
                }
            }
        };
        std::ranges::for_each(asked, add);
        for (Index n = 0; n < paths.size(); ++n) {
            std::ranges::for_each(paths[n], add);
        }
    }

    [[nodiscard]] const Relation<Weighted<Scalar>>& along(Step step) const {
        return relations_.at(step);
    }
    [[nodiscard]] const Relation<Weighted<Scalar>>& against(Step step) const {
        return relations_.at({step.edge_type, !step.reversed});
    }

private:
    static Relation<Weighted<double>> strengths(const HeteroGraph& graph, Step step) {
        return map_values<Weighted<double>>(
            graph.relation<Weighted<double>>(step),
            [](Index /*from*/, Index /*to*/, double weight) { return link_strength(weight); });
    }

    std::map<Step, Relation<Weighted<Scalar>>> relations_;
};

/// What a walk has brought to a vertex.
template <Real Scalar>
struct Arrival {
    Vertex vertex;
    Scalar amount;
};

/// The walks of one query at a time. A step follows at most `reach` edges, so its cost does not
/// grow with the graph. It takes the edges of those vertices where most has arrived. The first two
/// steps get an eighth of that, since the third could not go on from more.
template <Real Scalar>
class Walker {
public:
    using Arrivals = std::vector<Arrival<Scalar>>;
    using Edges = Relation<Weighted<Scalar>>;

    /// With `reach` 0 it follows all edges.
    void walk(const WalkSteps<Scalar>& steps, const RelationPaths& paths, Vertex from,
              Index reach) {
        reach_ = reach > 0 ? reach : std::numeric_limits<Index>::max();
        for (auto& prefix : prefixes_) {
            prefix.second.fresh = prefix.first.empty();
        }
        prefixes_[{}] = {{{from, 1}}, {}, true};
        ends_.clear();
        for (Index n = 0; n < paths.size(); ++n) {
            ends_.push_back(&extend(steps, paths[n]));
        }
    }

    /// At the end of the n-th path.
    [[nodiscard]] const Arrivals& arrived(Index n) const { return ends_[n]->arrived; }

    /// The entries [first, end) of a vertex, along which it has passed on `amount`.
    struct Sender {
        Index first;
        Index end;
        Vertex vertex;
        Scalar amount;
    };

    /// Those of the last step of a path, or of the beginning of one.
    [[nodiscard]] std::span<const Sender> senders(const RelationPath& path) const {
        return prefixes_.at(path).senders;
    }

    /// Sums, by vertex, what produce(add) gives to add(vertex, amount). There are at most `most`
    /// such calls, for vertices below `vertices`.
    void collect(Index vertices, Index most, Arrivals& out, const auto& produce) {
        sums_.resize(std::max(vertices, std::ssize(sums_)));
        Scalar* sums = sums_.data();
        out.resize(std::min(most, vertices) + 1);
        Arrival<Scalar>* end = out.data();
        if (2 * most > vertices) {
            produce([sums](Vertex vertex, Scalar amount) { sums[vertex] += amount; });
            for (Vertex vertex = 0; vertex < vertices; ++vertex) {
                *end = {vertex, std::exchange(sums[vertex], 0)};
                end += end->amount > 0 ? 1 : 0;
            }
        } else {
            produce([sums, &end](Vertex vertex, Scalar amount) {
                end->vertex = vertex;
                end += sums[vertex] == 0 && amount > 0 ? 1 : 0;
                sums[vertex] += amount;
            });
            std::for_each(out.data(), end, [sums](Arrival<Scalar>& one) {
                one.amount = std::exchange(sums[one.vertex], 0);
            });
        }
        out.resize(end - out.data());
    }

private:
    struct Prefix {
        Arrivals arrived{};
        std::vector<Sender> senders{};
        bool fresh = false;
    };

    static void follow(const Edges& edges, std::span<const Sender> senders, const auto& visit) {
        constexpr std::size_t ahead = 4;
        const Vertex* columns = edges.columns().data();
        for (std::size_t n = 0; n < senders.size(); ++n) {
            if (n + ahead < senders.size()) {
                prefetch(columns + senders[n + ahead].first);
                prefetch(edges.values().data() + senders[n + ahead].first);
            }
            const Sender sender = senders[n];
            for (Index at = sender.first; at < sender.end; ++at) {
                visit(columns[at], sender.amount * edges.value(at));
            }
        }
    }

    /// Returns the number of their edges. The grade is the exponent of the amount with three more
    /// bits, so a count by grade finds the best without a sort.
    static Index choose_senders(const Edges& edges, const Arrivals& from, Index most,
                                std::vector<Sender>& senders) {
        constexpr int grades = 1 << 11U;
        senders.resize(from.size());
        Index all = 0;
        for (std::size_t n = 0; n < from.size(); ++n) {
            const Index* offsets = &edges.offsets()[from[n].vertex];
            senders[n] = {offsets[0], offsets[1], from[n].vertex, from[n].amount};
            all += offsets[1] - offsets[0];
        }
        if (all <= most) {
            return all;
        }
        std::array<Index, grades> counts{};
        const auto grade = [](const Sender& sender) {
            return std::bit_cast<std::int32_t>(static_cast<float>(sender.amount)) >> 20;
        };
        for (const Sender& sender : senders) {
            counts[grade(sender)] += sender.end - sender.first;
        }
        Index left = most;
        int least = grades - 1;
        for (; counts[least] <= left; --least) {
            left -= counts[least];
        }
        std::size_t kept = 0;
        for (Sender sender : senders) {
            if (grade(sender) == least) {
                sender.end = std::min(sender.end, sender.first + left);
                left -= sender.end - sender.first;
            }
            senders[kept] = sender;
            kept += grade(sender) >= least && sender.end > sender.first ? 1 : 0;
        }
        senders.resize(kept);
        return most;
    }

    const Prefix& extend(const WalkSteps<Scalar>& steps, const RelationPath& path) {
        Prefix& prefix = prefixes_[path];
        if (!std::exchange(prefix.fresh, true)) {
            const Edges& last = steps.along(path.back());
            const Arrivals& before = extend(steps, {path.begin(), path.end() - 1}).arrived;
            const Index most = path.size() > 2 ? reach_ : reach_ / 8 + 1;
            collect(last.cols(), choose_senders(last, before, most, prefix.senders), prefix.arrived,
                    [&](const auto& add) { follow(last, prefix.senders, add); });
        }
        return prefix;
    }

    Index reach_ = 0;
    std::vector<Scalar> sums_;  // zeros, but within collect
    std::map<RelationPath, Prefix> prefixes_;
    std::vector<const Prefix*> ends_;
};

}  // namespace hgnn::detail
