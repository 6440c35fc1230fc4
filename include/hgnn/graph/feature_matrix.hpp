// The features of one vertex type. Words make a matrix that is wide and nearly all zero, and a
// model that projects it first needs only its entries, so the full matrix waits until it is read.
#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <utility>

#include "hgnn/core/traversal.hpp"

namespace hgnn::detail {

/// Immutable as seen from outside, so any number of threads may read it.
template <Real Scalar>
class FeatureMatrix {
public:
    using Nonzeros = Relation<Weighted<Scalar>>;

    explicit FeatureMatrix(Matrix<Scalar> values)
        : rows_(values.rows()), cols_(values.cols()), full_(std::move(values)) {
        Index left = most_nonzeros();
        for (Index row = 0; row < rows_ && left >= 0; ++row) {
            left -= (full_.row(row).array() != 0).count();
        }
        if (left >= 0) {
            nonzeros_ = build_rows<Weighted<Scalar>, Vertex>(rows_, cols_, [&](Index i, auto emit) {
                const Scalar* row = row_data(full_, i);
                for (Index j = 0; j < cols_; ++j) {
                    if (row[j] != 0) {
                        emit(j, row[j]);
                    }
                }
            });
        }
    }

    explicit FeatureMatrix(Nonzeros entries)
        : rows_(entries.rows()),
          cols_(entries.cols()),
          nonzeros_(std::move(entries)),
          spreading_(std::make_unique<std::once_flag>()) {
        if (nonzeros_->entries() > most_nonzeros()) {
            static_cast<void>(full());
            nonzeros_.reset();
        }
    }

    [[nodiscard]] Index rows() const { return rows_; }
    [[nodiscard]] Index cols() const { return cols_; }

    /// Null unless the matrix is wide and nearly all zero.
    [[nodiscard]] const Nonzeros* nonzeros() const { return nonzeros_ ? &*nonzeros_ : nullptr; }

    [[nodiscard]] const Matrix<Scalar>& full() const {
        if (spreading_ && nonzeros_) {
            std::call_once(*spreading_, [&] {
                full_.setZero(rows_, cols_);
                for (Index i = 0; i < rows_; ++i) {
                    nonzeros_->for_each_in_row(i, [&](Index j, Scalar x) { full_(i, j) = x; });
                }
            });
        }
        return full_;
    }

private:
    [[nodiscard]] Index most_nonzeros() const {
        constexpr Index narrowest = 256;
        constexpr Index sparsity = 16;
        return cols_ >= narrowest ? rows_ * cols_ / sparsity : -1;
    }

    Index rows_;
    Index cols_;
    mutable Matrix<Scalar> full_;
    std::optional<Nonzeros> nonzeros_;
    std::unique_ptr<std::once_flag> spreading_;  // only if it came as entries
};

}  // namespace hgnn::detail
