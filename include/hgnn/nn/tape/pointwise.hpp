// The operations that work element by element.
#pragma once

#include <functional>

#include "hgnn/nn/activation.hpp"
#include "hgnn/nn/tape/reshaping.hpp"

namespace hgnn::detail::operations {

/// A Formula whose output tells its slope.
struct Pointwise {
    static constexpr const char* name = "an activation";
    static constexpr Reads reads = Reads::output;
    Formula function;
    double a = 1;
    double b = 0;

    template <Real Scalar>
    void forward(nn::Call<Scalar>& call) const {
        map_elements<Scalar>(function, call.input(0).size(), call.input(0).data(),
                             call.output().data(), static_cast<Scalar>(a), static_cast<Scalar>(b));
    }
    template <Real Scalar>
    void backward(nn::Call<Scalar>& call) const {
        const bool in_place = call.hand_over(0);
        auto [to, fresh] = call.raw_gradient(0);
        run_slopes<Scalar>({function, to.size(), call.output().data(), call.gradient().data(),
                            to.data(), static_cast<Scalar>(a), !fresh && !in_place});
    }
};

/// Adds the output's gradient, times `factors`, to that of the n-th input. The slope of exp is its
/// output, which gives that product.
template <Real Scalar>
void add_product(nn::Call<Scalar>& call, int n, const Scalar* factors) {
    if (call.learns(n)) {
        auto [to, fresh] = call.raw_gradient(n);
        run_slopes<Scalar>(
            {Formula::exp, to.size(), factors, call.gradient().data(), to.data(), 1, !fresh});
    }
}

struct Gelu {
    static constexpr const char* name = "gelu";
    static constexpr Reads reads = Reads::nothing;

    template <Real Scalar>
    struct Kept {
        Buffer<Scalar> values;
        Buffer<Scalar> slopes;
    };

    template <Real Scalar>
    static void forward(nn::Call<Scalar>& call) {
        auto& kept = call.template kept<Kept<Scalar>>();
        kept.values.resize(call.input(0).rows(), call.input(0).cols()) = call.input(0);
        gelu(kept.values, kept.slopes);
        call.refer_to(kept.values.view().data());
    }
    template <Real Scalar>
    static void backward(nn::Call<Scalar>& call) {
        add_product<Scalar>(call, 0, call.template kept<Kept<Scalar>>().slopes.view().data());
    }
};

/// output = function(its two inputs), pack by pack.
template <Real Scalar>
void combine_inputs(nn::Call<Scalar>& call, const auto& function) {
    Scalar* out = call.output().data();
    parallel_blocks(call.input(0).size(), elements_per_task, [&](Index first, Index count) {
        map_packs(count, out + first, function, call.input(0).data() + first,
                  call.input(1).data() + first);
    });
}

struct Add {
    static constexpr const char* name = "+";
    static constexpr Reads reads = Reads::nothing;

    static void forward(auto& call) { combine_inputs(call, std::plus()); }
    template <Real Scalar>
    static void backward(nn::Call<Scalar>& call) {
        pass_gradient<Scalar>(call, 0, {strided_rows(call.gradient())});
        if (!call.hand_over(1)) {
            pass_gradient<Scalar>(call, 1, {strided_rows(call.gradient())});
        }
    }
};

struct Multiply {
    static constexpr const char* name = "*";
    static constexpr Reads reads = Reads::other_input;

    static void forward(auto& call) { combine_inputs(call, std::multiplies()); }
    static void backward(auto& call) {
        for (const int n : {0, 1}) {
            add_product(call, n, call.input(1 - n).data());
        }
    }
};

struct Dropout {
    static constexpr const char* name = "dropout";
    static constexpr Reads reads = Reads::nothing;
    double rate;
    Index mask;

    template <Real Scalar>
    void forward(nn::Call<Scalar>& call) const {
        drop(call, call.input(0), call.output());
    }
    template <Real Scalar>
    void backward(nn::Call<Scalar>& call) const {
        call.add_gradient(0, [&](const auto& to) { drop(call, call.gradient(), to); });
    }

    template <Real Scalar>
    void drop(nn::Call<Scalar>& call, const typename nn::Call<Scalar>::Values& from,
              typename nn::Call<Scalar>::Writable to) const {
        run_on_rows(DropRows<Scalar>{0,
                                     to.rows(),
                                     to.cols(),
                                     {strided_rows(from)},
                                     strided_rows(to),
                                     nullptr,
                                     dropout_mask(rate, call.tape.pass.part(mask).seed)},
                    to.cols());
    }
};

}  // namespace hgnn::detail::operations
