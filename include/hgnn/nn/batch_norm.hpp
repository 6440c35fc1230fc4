// Batch normalisation (Ioffe and Szegedy, ICML 2015): y = scale (x - mean) / deviation + shift, by
// column. A training pass takes the mean and deviation of its rows. Inference uses running averages
// of those, so that a row's result does not depend on the others.
#pragma once

#include <algorithm>
#include <cmath>
#include <string>

#include "hgnn/nn/parameter.hpp"
#include "hgnn/ops/dense.hpp"

namespace hgnn {

template <Real Number>
class BatchNorm {
public:
    using Scalar = Number;

    struct State {
        Buffer<Scalar> normalized;  // (x - mean) / deviation
        Buffer<Scalar> statistics;  // a row for each Statistic
    };

    BatchNorm(const std::string& name, Index width)
        : scale_(name + ".scale", 1, width),
          shift_(name + ".shift", 1, width),
          mean_(name + ".mean", 1, width),
          variance_(name + ".variance", 1, width) {
        scale_.value.setOnes();
        variance_.value.setOnes();
        mean_.learned = variance_.learned = false;
    }

    /// In place.
    void forward(MatrixRef<Scalar> values, const Pass& pass, State& state) const {
        detail::require_shape(values, values.rows(), width(), "the input of a batch normalisation");
        state.statistics.resize(statistic_count, width()).setZero();
        Scalar* means = row(state, mean);
        Scalar* variances = row(state, variance);
        if (pass.training && values.rows() > 0) {
            const P share = P::all(1 / static_cast<Scalar>(values.rows()));
            for (Index i = 0; i < values.rows(); ++i) {
                detail::map_packs(
                    width(), means, [&](P sum, P x) { return sum + share * x; }, means,
                    detail::row_data(values, i));
            }
            const auto add_square = [&](P sum, P x, P m) {
                return sum + share * (x - m) * (x - m);
            };
            for (Index i = 0; i < values.rows(); ++i) {
                detail::map_packs(width(), variances, add_square, variances,
                                  detail::row_data(values, i), means);
            }
        } else {
            std::copy_n(mean_.value.data(), width(), means);
            std::copy_n(variance_.value.data(), width(), variances);
        }
        Scalar* factors = row(state, inverse_deviation);
        std::transform(variances, variances + width(), factors, [](Scalar square) {
            return 1 / std::sqrt(square + static_cast<Scalar>(1e-5));
        });
        auto normalized = state.normalized.resize(values.rows(), width());
        detail::parallel_rows(values.rows(), width(), [&](Index i) {
            Scalar* x = detail::row_data(values, i);
            Scalar* n = detail::row_data(normalized, i);
            detail::map_packs(
                width(), n, [](P raw, P m, P f) { return (raw - m) * f; }, x, means, factors);
            detail::map_packs(
                width(), x, [](P unit, P a, P b) { return unit * a + b; }, n, scale_.value.data(),
                shift_.value.data());
        });
    }

    /// After a training pass, in place. With g = dL/dy and n the normalised input,
    /// dL/dx = (g - mean(g) - n mean(g n)) scale / deviation.
    void backward(State& state, MatrixRef<Scalar> gradient) {
        const auto normalized = state.normalized.view();
        detail::require_shape(gradient, normalized.rows(), width(), "the output's gradient");
        Scalar* sums = row(state, gradient_sum);
        Scalar* products = row(state, product_sum);
        state.statistics.view().bottomRows(2).setZero();
        detail::add_column_sums<Scalar>(sums, gradient);
        for (Index i = 0; i < gradient.rows(); ++i) {
            detail::map_packs(
                width(), products, [](P sum, P g, P n) { return sum + g * n; }, products,
                detail::row_data(gradient, i), detail::row_data(normalized, i));
        }
        detail::add_scaled(width(), shift_.gradient.data(), Scalar{1}, sums);
        detail::add_scaled(width(), scale_.gradient.data(), Scalar{1}, products);
        const P share = P::all(1 / static_cast<Scalar>(std::max<Index>(gradient.rows(), 1)));
        detail::parallel_rows(gradient.rows(), width(), [&](Index i) {
            detail::map_packs(
                width(), detail::row_data(gradient, i),
                [&](P g, P n, P sum, P product, P a, P f) {
                    return (g - share * (sum + n * product)) * a * f;
                },
                detail::row_data(gradient, i), detail::row_data(normalized, i), sums, products,
                scale_.value.data(), row(state, inverse_deviation));
        });
    }

    /// Moves the running averages a tenth of the way to those of a training pass.
    void after_step(const State& state) {
        const auto statistics = state.statistics.view();
        detail::require_shape(statistics, statistic_count, width(), "the saved statistics");
        constexpr auto momentum = static_cast<Scalar>(0.1);
        mean_.value += momentum * (statistics.row(Index{mean}) - mean_.value);
        variance_.value += momentum * (statistics.row(Index{variance}) - variance_.value);
    }

    static void visit_parameters(auto& self, const auto& visit) {
        visit(self.scale_);
        visit(self.shift_);
        visit(self.mean_);
        visit(self.variance_);
    }

private:
    using P = detail::Pack<Scalar>;
    enum Statistic : std::uint8_t { mean, variance, inverse_deviation, gradient_sum, product_sum };
    static constexpr Index statistic_count = 5;

    static Scalar* row(State& state, Statistic which) {
        return detail::row_data(state.statistics.view(), which);
    }
    [[nodiscard]] Index width() const { return scale_.value.cols(); }

    Parameter<Scalar> scale_;
    Parameter<Scalar> shift_;
    Parameter<Scalar> mean_;
    Parameter<Scalar> variance_;
};

}  // namespace hgnn
