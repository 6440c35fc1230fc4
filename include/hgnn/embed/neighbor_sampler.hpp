// Draws neighbours for random walks.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "hgnn/core/random.hpp"
#include "hgnn/graph/hetero_graph.hpp"

namespace hgnn::detail {

/// Draws a column of a row with probability in proportion to its entry. Entries of zero or less
/// are never drawn.
class NeighborSampler {
public:
    /// `first_column` is added to the columns, to give global numbers.
    NeighborSampler(const Relation<Weighted<double>>& relation, Vertex first_column) {
        for (Index row = 0; row < relation.rows(); ++row) {
            double sum = 0;
            relation.for_each_in_row(row, [&](Index column, double weight) {
                if (weight > 0) {
                    columns_.push_back(first_column + static_cast<Vertex>(column));
                    running_sums_.push_back(sum += weight);
                    uniform_ = uniform_ && weight == 1;
                }
            });
            offsets_.push_back(std::ssize(columns_));
        }
        if (uniform_) {
            running_sums_ = std::vector<double>();
        }
    }

    [[nodiscard]] bool has_neighbor(Index row) const { return offsets_[row + 1] > offsets_[row]; }

    [[nodiscard]] Vertex draw(Index row, Random& random) const {
        const Index first = offsets_[row];
        const Index last = offsets_[row + 1] - 1;
        if (uniform_) {
            return columns_[first + random.below(last + 1 - first)];
        }
        const auto sums = running_sums_.begin();
        return columns_[std::upper_bound(sums + first, sums + last, random.uniform() * sums[last]) -
                        sums];
    }

private:
    std::vector<Index> offsets_{0};
    std::vector<Vertex> columns_;
    std::vector<double> running_sums_;
    bool uniform_ = true;
};

}  // namespace hgnn::detail
