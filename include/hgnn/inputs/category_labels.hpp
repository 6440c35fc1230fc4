// What the known labels say about each category of a column that has too many for a feature each.
#pragma once

#include <span>
#include <vector>

#include "hgnn/inputs/channel_labels.hpp"

namespace hgnn::detail {

/// For a vertex whose categories have n known members with the label vectors y_1 ... y_n, the row
///
///     (y_1 + ... + y_n, n) / (n + 1)
///
/// is their mean, shrunk towards zero where they are few. A vertex of a fold counts only the
/// members outside it, and so never its own label.
///
/// `known` has the categories of the known vertices, and `members` those of the graph's. This sets
/// the rows `places` of `out`, which are for those of `vertices`, all in one fold.
template <Real Scalar>
void mean_labels_by_category(const LabelVectors<Scalar>& labels, const Relation<>& known,
                             const Relation<>& members, LabelFolds& folds,
                             std::span<const Vertex> vertices, std::span<const Vertex> places,
                             MatrixRef<Scalar> out) {
    const Index fold = folds.fold_of(vertices[places[0]]);
    std::vector<Vertex> slots(known.cols(), -1);
    Vertex wanted = 0;
    for (const Vertex place : places) {
        for (const Vertex category : members.row(vertices[place])) {
            slots[category] = slots[category] < 0 ? wanted++ : slots[category];
        }
    }
    Matrix<Scalar> sums = Matrix<Scalar>::Zero(wanted, labels.width() + 1);
    for (Vertex row = 0; row < known.rows(); ++row) {
        for (const Vertex category : known.row(row)) {
            if (slots[category] >= 0 && folds.fold_of_row(row) != fold) {
                labels.add(row, 0, labels.width(), row_data(sums, slots[category]));
            }
        }
    }
    for (const Vertex place : places) {
        auto mean = out.row(place);
        mean.setZero();
        for (const Vertex category : members.row(vertices[place])) {
            mean += sums.row(slots[category]);
        }
        mean /= mean[mean.size() - 1] + 1;
    }
}

}  // namespace hgnn::detail
