// The operations that have parameters.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "hgnn/nn/batch_norm.hpp"
#include "hgnn/nn/feature_input.hpp"
#include "hgnn/nn/tape/tape.hpp"

namespace hgnn::detail {

template <Real Scalar>
struct TapeParts {
    std::optional<FeatureInput<Scalar>> input{};
    std::vector<BatchNorm<Scalar>> norms{};
};

namespace operations {

struct Input {
    static constexpr const char* name = "input";
    static constexpr bool learns = true;

    template <Real Scalar>
    static void forward(nn::Call<Scalar>& call) {
        auto& state = call.template kept<typename FeatureInput<Scalar>::State>();
        call.tape.parts->input.value().forward(*call.tape.input, call.tape.pass.part(-1), state);
        call.refer_to(state.output.view().data());
    }
    template <Real Scalar>
    static void backward(nn::Call<Scalar>& call) {
        call.tape.learning_parts->input.value().backward(
            call.template kept<typename FeatureInput<Scalar>::State>(), call.gradient());
    }
};

/// x W, plus a third input in each row if there is one.
struct Product {
    static constexpr const char* name = "linear";

    template <Real Scalar>
    static void forward(nn::Call<Scalar>& call) {
        multiply<Scalar>(call.output(), call.input(0), call.input(1));
        if (call.inputs() > 2) {
            add_to_each_row<Scalar>(call.output(), call.input(2).data());
        }
    }
    template <Real Scalar>
    static void backward(nn::Call<Scalar>& call) {
        if (call.learns(0)) {
            auto [to, fresh] = call.raw_gradient(0);
            multiply<Scalar>(to, call.gradient(), call.input(1),
                             {.transpose_right = true, .accumulate = !fresh});
        }
        multiply<Scalar>(call.input_gradient(1), call.input(0), call.gradient(),
                         {.transpose_left = true, .accumulate = true});
        if (call.inputs() > 2) {
            add_column_sums<Scalar>(call.input_gradient(2).data(), call.gradient());
        }
    }
};

/// Ba, Kiros and Hinton, 2016: y = a n + b, with n = (x - mean) / deviation over a row. With
/// g = a dL/dy, dL/dx = (g - mean(g) - n mean(g n)) / deviation.
struct LayerNorm {
    static constexpr const char* name = "layer_norm";

    template <Real Scalar>
    struct Kept {
        Buffer<Scalar> normalized;
        Buffer<Scalar> inverse_deviations;
        Buffer<Scalar> ones;
        Buffer<Scalar> sums;  // of dL/da, for each block of rows
    };

    template <Real Scalar>
    static void forward(nn::Call<Scalar>& call) {
        using P = Pack<Scalar>;
        auto& kept = call.template kept<Kept<Scalar>>();
        const auto x = call.input(0);
        const Index width = x.cols();
        const Scalar share = 1 / static_cast<Scalar>(width);
        const Scalar* ones = kept.ones.resize(1, width).setOnes().data();
        Scalar* inverse = kept.inverse_deviations.resize(x.rows(), 1).data();
        auto normalized = kept.normalized.resize(x.rows(), width);
        auto out = call.output();
        parallel_rows(
            x.rows(), width,
            [&, scale = call.input(1).data(), shift = call.input(2).data()](Index i) {
                Scalar* n = row_data(normalized, i);
                const P mean = P::all(share * dot(width, row_data(x, i), ones));
                map_packs(width, n, [&](P own) { return own - mean; }, row_data(x, i));
                inverse[i] = 1 / std::sqrt(share * dot(width, n, n) + static_cast<Scalar>(1e-5));
                map_packs(
                    width, n, [factor = P::all(inverse[i])](P own) { return own * factor; }, n);
                map_packs(
                    width, row_data(out, i),
                    [](P own, P a, P b) { return multiply_add(own, a, b); }, n, scale, shift);
            });
    }

    template <Real Scalar>
    static void backward(nn::Call<Scalar>& call) {
        using P = Pack<Scalar>;
        constexpr Index height = 256;
        auto& kept = call.template kept<Kept<Scalar>>();
        const auto gradient = call.gradient();
        const Index width = gradient.cols();
        const Scalar share = 1 / static_cast<Scalar>(width);
        auto sums = kept.sums.resize(divide_up(gradient.rows(), height), width);
        sums.setZero();
        parallel_blocks(gradient.rows(), height, [&](Index first, Index count) {
            Scalar* sum = row_data(sums, first / height);
            for (Index i = first; i < first + count; ++i) {
                map_packs(
                    width, sum, [](P old, P g, P n) { return multiply_add(g, n, old); }, sum,
                    row_data(gradient, i), row_data(kept.normalized.view(), i));
            }
        });
        add_column_sums<Scalar>(call.input_gradient(1).data(), sums);
        add_column_sums<Scalar>(call.input_gradient(2).data(), gradient);
        call.add_gradient(0, [&, scale = call.input(1).data()](auto to) {
            parallel_rows(to.rows(), width, [&](Index i) {
                const Scalar* n = row_data(kept.normalized.view(), i);
                Scalar* g = row_data(to, i);
                map_packs(
                    width, g, [](P own, P a) { return own * a; }, row_data(gradient, i), scale);
                const P mean = P::all(share * dot(width, g, kept.ones.view().data()));
                const P along = P::all(share * dot(width, g, n));
                const P factor = P::all(kept.inverse_deviations.view()(i, 0));
                map_packs(
                    width, g, [&](P own, P unit) { return factor * (own - mean - along * unit); },
                    g, n);
            });
        });
    }
};

struct NormalizeBatch {
    static constexpr const char* name = "batch_norm";
    static constexpr bool learns = true;
    Index number;

    template <Real Scalar>
    void forward(nn::Call<Scalar>& call) const {
        call.output() = call.input(0);
        call.tape.parts->norms[number].forward(
            call.output(), call.tape.pass, call.template kept<typename BatchNorm<Scalar>::State>());
    }
    template <Real Scalar>
    void backward(nn::Call<Scalar>& call) const {
        const auto write = [&](auto to) {
            to = call.gradient();
            call.tape.learning_parts->norms[number].backward(
                call.template kept<typename BatchNorm<Scalar>::State>(), to);
        };
        // Its own parameters learn even where its input does not.
        call.learns(0) ? call.add_gradient(0, write) : write(call.raw_gradient(0).first);
    }
};

}  // namespace operations
}  // namespace hgnn::detail
