// What the known labels say about each category of a column that has too many for a feature each.
#pragma once

#include <span>
#include <vector>

#include "hgnn/core/matrix.hpp"
#include "hgnn/core/relation.hpp"

namespace hgnn::detail {

/// For a vertex whose categories have n known members with the label vectors y_1 ... y_n, the row
///
///     (y_1 + ... + y_n, n) / (n + 1)
///
/// is their mean, shrunk towards zero where they are few. A vertex of a fold counts only the
/// members outside it, and so never its own label.
///
/// `labels` has a row (y, 1) for each known vertex, `known` its categories, and `known_folds` its
/// fold. `folds` lists the vertices of each fold, and `members` has their categories.
template <Real Scalar>
void mean_labels_by_category(const Matrix<Scalar>& labels, const Relation<>& known,
                             std::span<const Index> known_folds, const Relation<>& members,
                             const std::vector<std::vector<Vertex>>& folds, MatrixRef<Scalar> out) {
    Matrix<Scalar> sums(known.cols(), labels.cols());
    for (Index fold = 0; fold < std::ssize(folds); ++fold) {
        if (folds[fold].empty()) {
            continue;
        }
        sums.setZero();
        for (Index row = 0; row < known.rows(); ++row) {
            if (known_folds[row] != fold) {
                for (const Vertex category : known.row(row)) {
                    sums.row(category) += labels.row(row);
                }
            }
        }
        for (const Vertex vertex : folds[fold]) {
            auto mean = out.row(vertex);
            mean.setZero();
            for (const Vertex category : members.row(vertex)) {
                mean += sums.row(category);
            }
            mean /= mean[mean.size() - 1] + 1;
        }
    }
}

}  // namespace hgnn::detail
