// Features for vertices that have none, from the vertices around them.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "hgnn/core/aggregate.hpp"
#include "hgnn/core/algebra.hpp"
#include "hgnn/graph/features.hpp"

namespace hgnn::detail {

inline constexpr int most_feature_rings = 6;

/// Vectors of one kind for some vertices of a graph, by global number.
template <Real Scalar>
class PartialFeatures {
public:
    PartialFeatures(const HeteroGraph& graph, Index width)
        : graph_(graph),
          values_(Matrix<Scalar>::Zero(graph.vertex_count(), width)),
          known_(graph.vertex_count()) {}

    void set(TypedVertex where, const ConstMatrixRef<Scalar>& row) {
        values_.row(graph_.first_global(where.type) + where.vertex) = row;
        known_[graph_.first_global(where.type) + where.vertex] = true;
    }

    /// The vertices of a type that have no vector yet.
    [[nodiscard]] std::vector<Vertex> lacking(Index type) const {
        std::vector<Vertex> vertices;
        for (Vertex vertex = 0; vertex < graph_.vertex_count(type); ++vertex) {
            if (!known_[graph_.first_global(type) + vertex]) {
                vertices.push_back(vertex);
            }
        }
        return vertices;
    }

    /// Completes the vectors of a type as its features, and records which were derived.
    void store(Index type, Features<Scalar>& features) {
        std::vector<Vertex> derived = lacking(type);
        features.set(type, complete(type), std::move(derived));
    }

    /// The vectors of one type. They spread outwards a ring at a time: a vertex without one takes
    /// the mean of its neighbours that have one, over edges of any type and direction. A vertex
    /// that none reaches within `most_feature_rings` takes the mean of its type.
    Matrix<Scalar> complete(Index type) {
        const Vertex first = graph_.first_global(type);
        const Index count = graph_.vertex_count(type);
        const auto known = [&] {
            return std::count(known_.begin() + first, known_.begin() + first + count, true);
        };
        while (known() < count && rings_ < most_feature_rings) {
            spread();
        }
        Matrix<Scalar> result = values_.middleRows(first, count);
        const Matrix<Scalar> mean =
            result.colwise().sum() / static_cast<Scalar>(std::max<Index>(known(), 1));
        for (Index vertex = 0; vertex < count; ++vertex) {
            if (!known_[first + vertex]) {
                result.row(vertex) = mean;
            }
        }
        return result;
    }

private:
    void spread() {
        std::vector<Relation<>::Entry> offers;
        for (const Step step : graph_.schema().steps()) {
            const Vertex first_row = graph_.first_global(graph_.schema().from(step));
            const Vertex first_column = graph_.first_global(graph_.schema().to(step));
            for (Vertex row = 0; row < graph_.edges(step).rows(); ++row) {
                for (const Vertex column : graph_.edges(step).row(row)) {
                    if (!known_[first_row + row] && known_[first_column + column]) {
                        offers.push_back({first_row + row, first_column + column});
                    }
                }
            }
        }
        rings_ = offers.empty() ? most_feature_rings : rings_ + 1;
        Matrix<Scalar> means(values_.rows(), values_.cols());
        aggregate(normalize<Scalar>(Relation<>(values_.rows(), values_.rows(), offers)),
                  ScaledRows<Scalar>{values_}, RowSum<Scalar>(means));
        values_ += means;
        for (const auto& offer : offers) {
            known_[offer.row] = true;
        }
    }

    const HeteroGraph& graph_;
    Matrix<Scalar> values_;  // zero where not known
    std::vector<bool> known_;
    int rings_ = 0;
};

/// `given` holds the features of the first vertices of a type. The others get theirs from the
/// nearest of those.
template <Real Scalar>
void extend_features(const HeteroGraph& graph, Index type, Matrix<Scalar> given,
                     Features<Scalar>& features) {
    if (given.rows() == graph.vertex_count(type)) {
        features.set(type, std::move(given));
        return;
    }
    PartialFeatures<Scalar> partial(graph, given.cols());
    for (Vertex vertex = 0; vertex < given.rows(); ++vertex) {
        partial.set({type, vertex}, given.row(vertex));
    }
    partial.store(type, features);
}

}  // namespace hgnn::detail
