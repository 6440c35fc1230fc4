// One member's share of a graph without times. The data set that stands for the whole has the
// labelled type's ids and labels, and no features or edges to speak of.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/graph/dataset.hpp"
#include "hgnn/graph/halo.hpp"

namespace hgnn::detail {

/// As a team, it gives each labelled vertex to the member that has it.
class GraphShare final : public Elsewhere, public Team {
public:
    GraphShare(HeteroGraph own, Features<float> own_features)
        : graph(std::move(own)), features(std::move(own_features)) {}

    [[nodiscard]] int rank() const override { return team().rank(); }
    [[nodiscard]] int size() const override { return team().size(); }
    void sum(std::span<float> values) const override { team().sum(values); }
    void sum(std::span<double> values) const override { team().sum(values); }
    [[nodiscard]] std::vector<std::string> exchange(
        std::vector<std::string> messages) const override {
        return team().exchange(std::move(messages));
    }
    [[nodiscard]] int member_for(Vertex example) const override { return members[example]; }

    /// The numbers in `graph` of those of some labelled vertices that this member has.
    [[nodiscard]] std::vector<Vertex> own(std::span<const Vertex> vertices) const {
        std::vector<Vertex> found;
        for (const Vertex vertex : vertices) {
            found.insert(found.end(), numbers[vertex] >= 0 ? 1 : 0, numbers[vertex]);
        }
        return found;
    }

    HeteroGraph graph;  ///< with a halo
    Features<float> features;
    std::vector<int> members;              ///< by vertex of the labelled type
    std::vector<Vertex> numbers;           ///< the same, or -1
    std::vector<Vertex> without_evidence;  ///< of all members
    std::uint64_t digest = 0;              ///< of the whole graph and its features

private:
    [[nodiscard]] const Team& team() const { return *graph.halo->team; }
};

inline const GraphShare* graph_share(const Dataset<float>& data) {
    return dynamic_cast<const GraphShare*>(data.elsewhere.get());
}

}  // namespace hgnn::detail
