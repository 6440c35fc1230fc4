// What layers learn, and what a forward pass is told about itself.
#pragma once

#include <cmath>
#include <concepts>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/core/matrix.hpp"
#include "hgnn/core/random.hpp"

namespace hgnn {

/// A backward pass adds to `gradient`; the optimiser's step reads it and sets it to zero.
template <Real Scalar>
struct Parameter {
    Parameter(std::string full_name, Index rows, Index cols) : name(std::move(full_name)) {
        constexpr Index most = Index{1} << 31U;
        detail::require(rows >= 0 && cols >= 0, "parameter '", name, "' cannot be ", rows, " x ",
                        cols);
        detail::require<LimitError>(cols == 0 || rows <= most / cols, "parameter '", name,
                                    "' would be ", rows, " x ", cols, ", more than 2^31 numbers");
        value.setZero(rows, cols);
        gradient.setZero(rows, cols);
    }

    std::string name;  ///< unique within a model; the key in a saved run
    Matrix<Scalar> value;
    Matrix<Scalar> gradient;
    bool learned = true;  ///< false for what is saved with a model but has no gradient
};

/// Uniform in +-sqrt(6 / (rows + cols)) (Glorot and Bengio, 2010).
template <Real Scalar>
Parameter<Scalar> glorot(std::string name, Index rows, Index cols, Random& random) {
    Parameter<Scalar> parameter(std::move(name), rows, cols);
    const double bound = std::sqrt(6 / static_cast<double>(rows + cols));
    for (Index at = 0; at < parameter.value.size(); ++at) {
        parameter.value.data()[at] = static_cast<Scalar>(bound * (2 * random.uniform() - 1));
    }
    return parameter;
}

/// `count` such matrices, one below the other.
template <Real Scalar>
Parameter<Scalar> glorot_stack(std::string name, Index count, Index rows, Index cols,
                               Random& random) {
    Parameter<Scalar> stack(std::move(name), count * rows, cols);
    for (Index n = 0; n < count; ++n) {
        stack.value.middleRows(n * rows, rows) = glorot<Scalar>("", rows, cols, random).value;
    }
    return stack;
}

/// Layers and models list their parameters with a static visit_parameters(self, visit), which
/// serves const and mutable objects alike.
template <class T>
concept HasParameters = requires(T& self, void (*visit)(Parameter<typename T::Scalar>&)) {
    T::visit_parameters(self, visit);
};

template <HasParameters Owner>
std::vector<Parameter<typename Owner::Scalar>*> parameters(Owner& owner) {
    std::vector<Parameter<typename Owner::Scalar>*> all;
    Owner::visit_parameters(owner, [&](auto& parameter) { all.push_back(&parameter); });
    return all;
}

template <HasParameters Owner>
std::vector<const Parameter<typename Owner::Scalar>*> parameters(const Owner& owner) {
    std::vector<const Parameter<typename Owner::Scalar>*> all;
    Owner::visit_parameters(owner, [&](const auto& parameter) { all.push_back(&parameter); });
    return all;
}

/// A training pass applies dropout, with masks fixed by `seed`, and can be followed by backward.
struct Pass {
    bool training = false;
    std::uint64_t seed = 0;

    /// The same pass with independent masks, for the n-th part of a model.
    [[nodiscard]] Pass part(Index n) const { return {training, derive_seed(seed, n)}; }
};

namespace detail {

inline Index require_width(Index width, const char* what) {
    require_between(width, 1, Index{1} << 20U, what);
    return width;
}

}  // namespace detail
}  // namespace hgnn
