// The known labels as the path model averages them: as vectors, and in folds.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string_view>
#include <vector>

#include "hgnn/core/digest.hpp"
#include "hgnn/graph/known_labels.hpp"
#include "hgnn/kernels/run_kernel.hpp"

namespace hgnn::detail {

/// Random signs, width x narrow, which keep inner products on average (Achlioptas, 2003).
template <Real Scalar>
Matrix<Scalar> random_projection(Index width, Index narrow, std::uint64_t seed) {
    Random random(seed);
    const Scalar size = 1 / std::sqrt(static_cast<Scalar>(narrow));
    Matrix<Scalar> signs(width, narrow);
    std::generate_n(signs.data(), signs.size(),
                    [&] { return random.below(2) == 0 ? size : -size; });
    return signs;
}

/// A known vertex's classes in `width` columns, projected if they are more, or its number. No
/// vector is stored, since there may be many classes. It refers to the labels.
template <Real Scalar>
class LabelVectors {
public:
    LabelVectors(const KnownLabels& known, Index width, std::uint64_t seed)
        : known_(known),
          width_(width),
          codes_(random_projection<Scalar>(width < known.outputs() ? known.outputs() : 0, width,
                                           seed)) {}

    [[nodiscard]] Index width() const { return width_; }

    /// Adds `count` of a known row's columns, from `first` on, to `out`, and then a 1, by which a
    /// sum counts its labels.
    void add(Index row, Index first, Index count, Scalar* out) const {
        for (const Vertex label : known_.classes().row(row)) {
            if (codes_.size() > 0) {
                add_scaled(count, out, Scalar{1}, row_data(codes_, label) + first);
            } else if (label >= first && label < first + count) {
                out[label - first] += 1;
            }
        }
        if (!known_.numbers().empty()) {
            out[0] += static_cast<Scalar>(known_.numbers()[row]);
        }
        out[count] += 1;
    }

private:
    const KnownLabels& known_;
    Index width_;
    Matrix<Scalar> codes_;
};

/// Deals the known vertices into folds by their ids. The others are in one more fold, which hides
/// nothing. It remembers what it has looked up, so only one thread may use it.
class LabelFolds {
public:
    LabelFolds(const KnownLabels& known, const IdTable& ids, Index count, std::uint64_t seed,
               bool for_many)
        : known_(known),
          ids_(ids),
          count_(count),
          seed_(seed),
          rows_(for_many ? ids.size() : 0, unasked),
          folds_(for_many ? known.ids().size() : 0, unasked) {}

    /// With the last one.
    [[nodiscard]] Index count() const { return count_ + 1; }

    /// A vertex's row among the known labels, or -1.
    Vertex row_of(Vertex vertex) {
        return remembered(rows_, vertex,
                          [&] { return known_.ids().find(ids_[vertex]).value_or(-1); });
    }

    Index fold_of_row(Vertex row) {
        return row < 0 ? count_
                       : remembered(
                             folds_, row,
                             [&] {
                                 const std::string_view id = known_.ids()[row];
                                 return static_cast<Vertex>(
                                     Random(Digest().add(seed_).add(id).value()).below(count_));
                             });
    }
    Index fold_of(Vertex vertex) { return fold_of_row(row_of(vertex)); }

private:
    static constexpr Vertex unasked = -2;

    static Vertex remembered(std::vector<Vertex>& answers, Vertex n, const auto& find) {
        if (answers.empty()) {
            return find();
        }
        return answers[n] = answers[n] == unasked ? find() : answers[n];
    }

    const KnownLabels& known_;
    const IdTable& ids_;
    Index count_;
    std::uint64_t seed_;
    std::vector<Vertex> rows_;
    std::vector<Vertex> folds_;
};

}  // namespace hgnn::detail
