// How much the far end of a path says about the labels at its start, without training anything.
//
// For a labelled vertex i, let y_i be its centred label and x_i the mean of a short description of
// the vertices that the path leads to. For each pair (a, b) of their columns,
//
//     t_ab = (sum_i y_ia x_ib)^2 / sum_i (y_ia x_ib)^2
//
// is about 1 if the two are unrelated, however few vertices have the path and whatever their scales
// are. The evidence is by how many deviations the sum of the t_ab passes their number.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include "hgnn/graph/features.hpp"
#include "hgnn/inputs/channel_labels.hpp"
#include "hgnn/ops/dense.hpp"

namespace hgnn::detail {

/// Where a path leads from each start: pairs of the start's place in a list, ascending, and an end.
using PathEnds = std::vector<std::pair<Vertex, Vertex>>;

class PathEvidence {
public:
    /// Reads the labels in `known`, which are of vertices of `type`, and no others.
    template <Real Scalar>
    PathEvidence(const HeteroGraph& graph, const Features<Scalar>& features, Index type,
                 const KnownLabels& known, std::uint64_t seed)
        : type_(type) {
        describe_labels(graph.ids(type), known, seed);
        for (Index own = 0; own < features.types(); ++own) {
            const Matrix<Scalar>& given = features[own];
            Matrix<Scalar> narrow = given.cols() <= most_features ? given : Matrix<Scalar>();
            if (given.cols() > most_features) {
                narrow.resize(given.rows(), most_features);
                multiply<Scalar>(narrow, given,
                                 random_projection<Scalar>(given.cols(), most_features, seed));
            }
            features_.push_back(centred(narrow.template cast<float>()));
        }
    }

    /// The labelled vertices whose paths are looked at.
    [[nodiscard]] const std::vector<Vertex>& starts() const { return starts_; }

    /// A path's way back to its own start counts for nothing.
    [[nodiscard]] double of(const PathEnds& ends, Index end_type) const {
        const Matrix<float>& features = features_[end_type];
        const Index classes = labels_.cols();
        // The columns of x: features, labels, that there is an end, and how many.
        const Index width = features.cols() + classes + 2;
        Eigen::RowVectorXf x(width);
        Matrix<float> sums = Matrix<float>::Zero(classes, width);
        Matrix<float> squares = sums;
        for (auto entry = ends.begin(); entry != ends.end();) {
            const Vertex place = entry->first;
            float count = 0;
            x.setZero();
            for (; entry != ends.end() && entry->first == place; ++entry) {
                if (end_type != type_ || entry->second != starts_[place]) {
                    add_scaled(features.cols(), x.data(), 1.0F, row_data(features, entry->second));
                    if (end_type == type_) {
                        x.segment(features.cols(), classes) += labels_.row(entry->second);
                    }
                    ++count;
                }
            }
            if (count == 0) {
                continue;
            }
            x /= count;
            x.tail(2) << 1, count - 1;
            for (Index a = 0; a < classes; ++a) {
                const float y = labels_(starts_[place], a);
                sums.row(a) += y * x;
                squares.row(a).array() += (y * x.array()).square();
            }
        }
        const auto cells = static_cast<double>((squares.array() > 0).count());
        const double total =
            (squares.array() > 0).select(sums.array().square() / squares.array(), 0).sum();
        return cells > 0 ? (total - cells) / std::sqrt(2 * cells) : 0;
    }

private:
    static constexpr Index most_features = 32;
    static constexpr Index most_classes = 8;
    static constexpr std::size_t most_starts = 16384;

    /// And scaled as a whole, so that no square overflows.
    static Matrix<float> centred(Matrix<float> rows) {
        if (rows.size() > 0) {
            rows /= std::max(rows.cwiseAbs().maxCoeff(), 1e-30F);
            const Eigen::RowVectorXf mean = rows.cast<double>().colwise().mean().cast<float>();
            rows.rowwise() -= mean;
        }
        return rows;
    }

    void describe_labels(const IdTable& ids, const KnownLabels& known, std::uint64_t seed) {
        const LabelVectors<float> vectors(known, std::min(known.outputs(), most_classes), seed);
        Matrix<float> rows = Matrix<float>::Zero(known.ids().size(), vectors.width() + 1);
        for (Index row = 0; row < rows.rows(); ++row) {
            vectors.add(row, 0, vectors.width(), row_data(rows, row));
        }
        // Of two classes that exclude each other, the second says nothing more.
        const bool opposite = vectors.width() == 2 && known.classes().entries() == rows.rows();
        rows = centred(rows.leftCols(opposite ? 1 : vectors.width()));
        labels_.setZero(ids.size(), rows.cols());
        for (Index row = 0; row < rows.rows(); ++row) {
            starts_.push_back(ids.find(known.ids()[row]).value());
            labels_.row(starts_.back()) = rows.row(row);
        }
        Random(seed).shuffle(starts_);
        starts_.resize(std::min(starts_.size(), most_starts));
        std::ranges::sort(starts_);
    }

    Index type_;
    std::vector<Vertex> starts_;
    Matrix<float> labels_;                 // by vertex of the type; zero where it is not known
    std::vector<Matrix<float>> features_;  // by type
};

}  // namespace hgnn::detail
