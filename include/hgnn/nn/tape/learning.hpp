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
    static constexpr Reads reads = Reads::nothing;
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
    static constexpr Reads reads = Reads::other_input;

    template <Real Scalar>
    static void forward(nn::Call<Scalar>& call) {
        multiply_with_bias<Scalar>(call.output(), call.input(0), call.input(1),
                                   call.inputs() > 2 ? call.input(2).data() : nullptr);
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

/// Its second and third input are parameters, which always last.
struct LayerNorm {
    static constexpr const char* name = "layer_norm";
    static constexpr Reads reads = Reads::nothing;

    template <Real Scalar>
    struct Kept {
        Buffer<Scalar> normalized;
        Buffer<Scalar> inverse_deviations;
        Buffer<Scalar> sums;  // of the gradients of the scale and the shift, for each block of rows
    };
    static constexpr Index height = 128;

    template <Real Scalar>
    static RowNorm<Scalar> part(const nn::Call<Scalar>& call, Kept<Scalar>& kept, Index first,
                                Index count) {
        return {count,
                kept.normalized.cols(),
                call.input(1).data(),
                call.input(2).data(),
                rows_from(kept.normalized.view(), 0, first),
                kept.inverse_deviations.view().data() + first};
    }

    template <Real Scalar>
    static void forward(nn::Call<Scalar>& call) {
        auto& kept = call.template kept<Kept<Scalar>>();
        auto out = call.output();
        kept.inverse_deviations.resize(out.rows(), 1);
        kept.normalized.resize(out.rows(), out.cols());
        parallel_blocks(out.rows(), height, [&](Index first, Index count) {
            run_kernel(RowNormForward<Scalar>{part(call, kept, first, count),
                                              rows_from(call.input(0), 0, first),
                                              rows_from(out, 0, first)});
        });
    }

    template <Real Scalar>
    static void backward(nn::Call<Scalar>& call) {
        auto& kept = call.template kept<Kept<Scalar>>();
        const Index width = kept.normalized.cols();
        auto sums = kept.sums.resize(divide_up(kept.normalized.rows(), height), 2 * width);
        sums.setZero();
        const auto write = [&](auto to) {
            parallel_blocks(to.rows(), height, [&](Index first, Index count) {
                Scalar* own = row_data(sums, first / height);
                run_kernel(RowNormBackward<Scalar>{part(call, kept, first, count),
                                                   rows_from(call.gradient(), 0, first),
                                                   rows_from(to, 0, first), own, own + width});
            });
        };
        // Its own parameters learn even where its input does not.
        call.learns(0) ? call.add_gradient(0, write) : write(call.raw_gradient(0).first);
        add_column_sums<Scalar>(call.input_gradient(1).data(), sums.leftCols(width));
        add_column_sums<Scalar>(call.input_gradient(2).data(), sums.rightCols(width));
    }
};

struct NormalizeBatch {
    static constexpr const char* name = "batch_norm";
    static constexpr Reads reads = Reads::nothing;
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
