// Ridge regression on sparse inputs, by conjugate gradients on its dual. With X the centred inputs,
//
//     (X X^T + penalty I) A = Y,    W = X^T A
#pragma once

#include <utility>

#include "hgnn/core/aggregate.hpp"
#include "hgnn/core/algebra.hpp"

namespace hgnn::detail {

class Ridge {
public:
    /// `targets` are examples x outputs, and each column has the mean 0.
    Ridge(Relation<Weighted<float>> inputs, Matrix<float> targets)
        : inputs_(std::move(inputs)),
          transposed_(transpose(inputs_)),
          targets_(std::move(targets)),
          dual_(Matrix<float>::Zero(targets_.rows(), targets_.cols())) {}

    /// W. The penalty counts in mean squared lengths of a row. It starts from the last solution, so
    /// let the penalties fall.
    Matrix<float> weights(double relative_penalty) {
        constexpr int most_steps = 30;
        constexpr double tolerance = 0.03;
        double squares = 0;
        for (const float value : inputs_.values()) {
            squares += value * value;
        }
        const auto penalty =
            static_cast<float>(relative_penalty * squares / static_cast<double>(inputs_.rows()));
        const auto apply = [&](const Matrix<float>& dual) -> Matrix<float> {
            const Matrix<float> outputs = times(inputs_, times(transposed_, dual));
            return (outputs.rowwise() - outputs.colwise().mean()) + penalty * dual;
        };
        const auto inner = [](const Matrix<float>& a, const Matrix<float>& b) {
            return a.cast<double>().cwiseProduct(b.cast<double>()).sum();
        };
        Matrix<float> residual = targets_ - apply(dual_);
        Matrix<float> direction = residual;
        double left = inner(residual, residual);
        for (int step = 0;
             step < most_steps && left > tolerance * tolerance * inner(targets_, targets_);
             ++step) {
            const Matrix<float> image = apply(direction);
            const auto length = static_cast<float>(left / inner(direction, image));
            dual_ += length * direction;
            residual -= length * image;
            const double before = std::exchange(left, inner(residual, residual));
            direction = residual + static_cast<float>(left / before) * direction;
        }
        return times(transposed_, dual_);
    }

    /// The output for no input.
    [[nodiscard]] Matrix<float> intercept(const Matrix<float>& weights) const {
        return -times(inputs_, weights).colwise().mean();
    }

private:
    static Matrix<float> times(const Relation<Weighted<float>>& left, const Matrix<float>& right) {
        Matrix<float> out(left.rows(), right.cols());
        aggregate(left, ScaledRows<float>{right}, RowSum<float>(out));
        return out;
    }

    Relation<Weighted<float>> inputs_;
    Relation<Weighted<float>> transposed_;
    Matrix<float> targets_;
    Matrix<float> dual_;
};

}  // namespace hgnn::detail
