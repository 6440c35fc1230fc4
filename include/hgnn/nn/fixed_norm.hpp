// Standardises features by moments that are measured once, before training.
#pragma once

#include <algorithm>
#include <span>
#include <string>

#include "hgnn/core/division.hpp"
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

    /// Of all the rows that the members of a team added.
    [[nodiscard]] Moments summed_over(const Division& division) const {
        Moments all = *this;
        std::span count(&all.count_, 1);
        division.sum(all.sums_);
        division.sum(all.squares_);
        division.sum(count);
        return all;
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

    /// Each variance is raised by `floor` times their mean. A feature that never varied otherwise
    /// keeps its scale.
    void fit(const Moments& moments, double floor = 0) {
        Moments::Row variance = moments.mean_square() - moments.mean().square();
        variance += floor * variance.mean();
        shift.value = moments.mean().template cast<Scalar>();
        scale.value = (variance > 1e-9 * moments.mean_square() + 1e-16)
                          .select(variance.rsqrt(), 1)
                          .template cast<Scalar>();
    }

    /// In place.
    void forward(MatrixRef<Scalar> rows) const {
        rows = (rows.rowwise() - shift.value.row(0)).array().rowwise() * scale.value.row(0).array();
    }
    void backward(MatrixRef<Scalar> gradient) const {
        gradient.array().rowwise() *= scale.value.row(0).array();
    }

    static void visit_parameters(auto& self, const auto& visit) {
        visit(self.shift);
        visit(self.scale);
    }

    Parameter<Scalar> shift;
    Parameter<Scalar> scale;
};

}  // namespace hgnn::detail
