// Standardises input features by moments that are measured once, before training.
#pragma once

#include <algorithm>
#include <string>

#include "hgnn/nn/parameter.hpp"

namespace hgnn::detail {

/// Of each column, over all the rows that were added.
class Moments {
public:
    explicit Moments(Index width) : sums_(Row::Zero(width)), squares_(sums_) {}

    template <Real Scalar>
    void add(const ConstMatrixRef<Scalar>& rows) {
        require_shape(rows, rows.rows(), sums_.size(), "the matrix of features");
        sums_ += rows.template cast<double>().colwise().sum().array();
        squares_ += rows.template cast<double>().array().square().colwise().sum();
        count_ += static_cast<double>(rows.rows());
    }

    using Row = Eigen::Array<double, 1, Eigen::Dynamic>;
    [[nodiscard]] Row mean() const { return sums_ / std::max(count_, 1.0); }
    [[nodiscard]] Row mean_square() const { return squares_ / std::max(count_, 1.0); }

private:
    Row sums_;
    Row squares_;
    double count_ = 0;
};

template <Real Scalar>
struct FixedNorm {
    FixedNorm(const std::string& name, Index width)
        : shift(name + ".shift", 1, width), scale(name + ".scale", 1, width) {
        scale.value.setOnes();
        shift.learned = scale.learned = false;
    }

    /// A feature that never varied keeps its scale.
    void fit(const Moments& moments) {
        const Moments::Row variance = moments.mean_square() - moments.mean().square();
        shift.value = moments.mean().template cast<Scalar>();
        scale.value = (variance > 1e-9 * moments.mean_square() + 1e-16)
                          .select(variance.rsqrt(), 1)
                          .template cast<Scalar>();
    }

    void apply(const ConstMatrixRef<float>& input, Buffer<Scalar>& out) const {
        out.resize(input.rows(), input.cols()) =
            (input.cast<Scalar>().rowwise() - shift.value.row(0)).array().rowwise() *
            scale.value.row(0).array();
    }

    Parameter<Scalar> shift;
    Parameter<Scalar> scale;
};

}  // namespace hgnn::detail
