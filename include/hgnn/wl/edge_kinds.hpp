// Refinement tells edges apart by their relation and their value. This numbers those pairs.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "hgnn/graph/graph_set.hpp"

namespace hgnn::detail {

/// Kinds ascend with the relation. Values are compared exactly.
class EdgeKinds {
public:
    explicit EdgeKinds(const GraphSet& graphs) {
        for (const GraphSet::Edges& edges : graphs.relations()) {
            for (Index at = 0; at < edges.entries(); ++at) {
                if (at == 0 || edges.value(at) != values_.back()) {
                    values_.push_back(edges.value(at));
                }
            }
            std::sort(values_.begin() + first_.back(), values_.end());
            values_.erase(std::unique(values_.begin() + first_.back(), values_.end()),
                          values_.end());
            first_.push_back(std::ssize(values_));
        }
        require_index_fit<Vertex>(first_.back(), "distinct edge values");
    }

    [[nodiscard]] std::uint64_t of(Index relation, double value) const {
        // Leaving out the last value makes the usual case, of one value, free.
        return std::lower_bound(values_.begin() + first_[relation],
                                values_.begin() + first_[relation + 1] - 1, value) -
               values_.begin();
    }

private:
    std::vector<double> values_;
    std::vector<Index> first_{0};
};

}  // namespace hgnn::detail
