// Elementwise non-linearities. Backward needs only the output, so they run in place.
#pragma once

#include <cstdint>

#include "hgnn/ops/rows.hpp"

namespace hgnn {

enum class Activation : std::uint8_t { identity, relu, elu };

namespace detail {

inline Formula function_of(Activation activation) {
    if (activation == Activation::identity) {
        return Formula::affine;
    }
    return activation == Activation::relu ? Formula::relu : Formula::elu;
}

template <Real Scalar>
void activate(Activation activation, Index size, Scalar* values) {
    if (activation != Activation::identity) {
        run_kernel(Mapping<Scalar>{function_of(activation), size, values, values});
    }
}

/// The same for a whole matrix.
template <Real Scalar>
void activate(Activation activation, Buffer<Scalar>& values) {
    map_elements<Scalar>(function_of(activation),
                         activation == Activation::identity ? 0 : values.view().size(),
                         values.view().data(), values.view().data());
}

/// GELU in place: x times the chance that a standard normal variable is below x. Its slope is
/// saved.
template <Real Scalar>
void gelu(Buffer<Scalar>& values, Buffer<Scalar>& slopes) {
    slopes.resize(values.rows(), values.cols());
    parallel_blocks(values.view().size(), 4096, [&](Index first, Index count) {
        run_kernel(
            GeluMapping<Scalar>{count, values.view().data() + first, slopes.view().data() + first});
    });
}

/// z / sqrt(1 + (z / 3)^2), in place. It leaves usual standardised values as they are, and lets
/// none weigh more than three deviations.
template <Real Scalar>
void soft_limit(Index size, Scalar* values) {
    run_kernel(Mapping<Scalar>{Formula::soft_limit, size, values, values});
}

/// y_gradient = z_gradient times the slope at the output z. The two may be one array.
template <Real Scalar>
void scale_by_slope(Activation activation, Index size, const Scalar* z, const Scalar* z_gradient,
                    Scalar* y_gradient) {
    run_kernel(Slopes<Scalar>{function_of(activation), size, z, z_gradient, y_gradient});
}

/// The same for whole matrices, in place.
template <Real Scalar>
void scale_by_slope(Activation activation, const Buffer<Scalar>& z, Buffer<Scalar>& gradient) {
    require_shape(z, gradient.rows(), gradient.cols(), "the saved output");
    run_slopes<Scalar>({function_of(activation), z.view().size(), z.view().data(),
                        gradient.view().data(), gradient.view().data()});
}

/// From the output z and its gradient, gives the input y and its gradient. y is exact wherever
/// that gradient is not zero, which is all that attention's backward asks of it; recovering y
/// saves storing it for every relation.
template <Real Scalar>
void activate_backward(Activation activation, Index size, const Scalar* z, const Scalar* z_gradient,
                       Scalar* y, Scalar* y_gradient) {
    scale_by_slope(activation, size, z, z_gradient, y_gradient);
    run_kernel(Mapping<Scalar>{
        activation == Activation::elu ? Formula::inverse_elu : Formula::affine, size, z, y});
}

}  // namespace detail
}  // namespace hgnn
