// The operations that work element by element.
#pragma once

#include <concepts>

#include "hgnn/nn/activation.hpp"
#include "hgnn/nn/dropout.hpp"
#include "hgnn/nn/tape/tape.hpp"

namespace hgnn::detail::operations {

template <Real Scalar, std::same_as<Scalar>... In>
void map_all(Index size, Scalar* out, const auto& function, const In*... in) {
    parallel_blocks(size, elements_per_task, [&](Index first, Index count) {
        map_packs(count, out + first, function, (in + first)...);
    });
}

/// Adds term(packs of `in`) to the gradient of the n-th input.
template <Real Scalar, std::same_as<Scalar>... In>
void add_terms(nn::Call<Scalar>& call, int n, const auto& term, const In*... in) {
    if (!call.learns(n)) {
        return;
    }
    auto [to, fresh] = call.raw_gradient(n);
    if (fresh) {
        map_all(to.size(), to.data(), term, in...);
    } else {
        map_all(
            to.size(), to.data(), [&](Pack<Scalar> old, auto... x) { return old + term(x...); },
            to.data(), in...);
    }
}

template <Real Scalar>
Pack<Scalar> filled(Pack<Scalar> /*like*/, double value) {
    return Pack<Scalar>::all(static_cast<Scalar>(value));
}

/// y = Function::value(x), whose derivative is Function::slope(y).
template <class Function>
struct Pointwise {
    static constexpr const char* name = Function::name;
    Function function;

    template <Real Scalar>
    void forward(nn::Call<Scalar>& call) const {
        map_all(
            call.input(0).size(), call.output().data(),
            [own = function](Pack<Scalar> x) { return own.value(x); }, call.input(0).data());
    }
    template <Real Scalar>
    void backward(nn::Call<Scalar>& call) const {
        add_terms(
            call, 0, [own = function](Pack<Scalar> g, Pack<Scalar> y) { return g * own.slope(y); },
            call.gradient().data(), call.output().data());
    }
};

struct LeakyRelu {
    static constexpr const char* name = "relu";
    double below;
    [[nodiscard]] auto value(auto x) const { return if_positive(x, x, x * filled(x, below)); }
    [[nodiscard]] auto slope(auto y) const {
        return if_positive(y, filled(y, 1), filled(y, below));
    }
};

struct Elu {
    static constexpr const char* name = "elu";
    static auto value(auto x) { return if_positive(x, x, exp_up_to_zero(x) - filled(x, 1)); }
    static auto slope(auto y) { return min(y + filled(y, 1), filled(y, 1)); }
};

struct Sigmoid {
    static constexpr const char* name = "sigmoid";
    static auto value(auto x) {
        const auto small = exp_up_to_zero(min(x, filled(x, 0) - x));
        return if_positive(x, filled(x, 1), small) / (filled(x, 1) + small);
    }
    static auto slope(auto y) { return y * (filled(y, 1) - y); }
};

struct Tanh {
    static constexpr const char* name = "tanh";
    static auto value(auto x) { return tanh(x); }
    static auto slope(auto y) { return filled(y, 1) - y * y; }
};

struct Exp {
    static constexpr const char* name = "exp";
    static auto value(auto x) { return exp(x); }
    static auto slope(auto y) { return y; }
};

struct Affine {
    static constexpr const char* name = "affine";
    double factor;
    double shift;
    [[nodiscard]] auto value(auto x) const {
        return multiply_add(x, filled(x, factor), filled(x, shift));
    }
    [[nodiscard]] auto slope(auto y) const { return filled(y, factor); }
};

template <Real Scalar>
void add_product(nn::Call<Scalar>& call, int n, const Scalar* factor) {
    add_terms(
        call, n, [](Pack<Scalar> g, Pack<Scalar> other) { return g * other; },
        call.gradient().data(), factor);
}

struct Gelu {
    static constexpr const char* name = "gelu";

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

struct Add {
    static constexpr const char* name = "+";

    template <Real Scalar>
    static void forward(nn::Call<Scalar>& call) {
        map_all(
            call.input(0).size(), call.output().data(),
            [](Pack<Scalar> a, Pack<Scalar> b) { return a + b; }, call.input(0).data(),
            call.input(1).data());
    }
    template <Real Scalar>
    static void backward(nn::Call<Scalar>& call) {
        for (const int n : {0, 1}) {
            add_terms(call, n, [](Pack<Scalar> g) { return g; }, call.gradient().data());
        }
    }
};

struct Multiply {
    static constexpr const char* name = "*";

    template <Real Scalar>
    static void forward(nn::Call<Scalar>& call) {
        map_all(
            call.input(0).size(), call.output().data(),
            [](Pack<Scalar> a, Pack<Scalar> b) { return a * b; }, call.input(0).data(),
            call.input(1).data());
    }
    template <Real Scalar>
    static void backward(nn::Call<Scalar>& call) {
        for (const int n : {0, 1}) {
            add_product(call, n, call.input(1 - n).data());
        }
    }
};

struct Dropout {
    static constexpr const char* name = "dropout";
    double rate;
    Index mask;

    template <Real Scalar>
    void forward(nn::Call<Scalar>& call) const {
        drop(call, call.input(0), call.output());
    }
    template <Real Scalar>
    void backward(nn::Call<Scalar>& call) const {
        call.add_gradient(0, [&](auto to) { drop(call, call.gradient(), to); });
    }

    template <Real Scalar>
    void drop(nn::Call<Scalar>& call, typename nn::Call<Scalar>::Values from,
              typename nn::Call<Scalar>::Writable to) const {
        map_all(from.size(), to.data(), [](Pack<Scalar> x) { return x; }, from.data());
        dropout<Scalar>(to, rate, call.tape.pass.part(mask));
    }
};

}  // namespace hgnn::detail::operations
