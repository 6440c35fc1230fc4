// Reducers that keep the least or the greatest of a row's messages, for `aggregate`.
#pragma once

#include <cstdint>
#include <utility>

#include "hgnn/core/matrix.hpp"

namespace hgnn {

enum class Extreme : std::uint8_t { minimum, maximum };

/// Reducer: row i of `out` is the extreme, column by column, of row i's messages, which are row
/// vectors. Without any message it is zero.
template <Real Scalar>
class RowExtreme {
public:
    RowExtreme(const MatrixRef<Scalar>& out, Extreme extreme) : out_(out), extreme_(extreme) {}

    void check(Index rows, Index /*cols*/) const {
        detail::require_shape(out_, rows, out_.cols(), "the output");
    }
    void begin(Index row) {
        out_.row(row_ = row).setZero();
        empty_ = true;
    }
    template <class Row>
    void add(const Eigen::MatrixBase<Row>& message) {
        detail::require_shape(message, 1, out_.cols(), "a message");
        auto kept = out_.row(row_);
        if (std::exchange(empty_, false)) {
            kept = message;
        } else if (extreme_ == Extreme::minimum) {
            kept = kept.cwiseMin(message);
        } else {
            kept = kept.cwiseMax(message);
        }
    }
    void end(Index /*row*/) {}

private:
    MatrixRef<Scalar> out_;
    Extreme extreme_;
    Index row_ = 0;
    bool empty_ = true;
};

}  // namespace hgnn
