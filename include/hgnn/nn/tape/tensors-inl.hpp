// The definitions of net.hpp's operations on tensors.
#pragma once

#include <array>
#include <span>
#include <string_view>

#include "hgnn/nn/tape/learning.hpp"
#include "hgnn/nn/tape/pointwise.hpp"
#include "hgnn/nn/tape/reshaping.hpp"

namespace hgnn::detail {

inline nn::Tensor record_pointwise(nn::Tensor x, Formula function, double a = 1, double b = 0) {
    return record(operations::Pointwise{function, a, b}, {x}, x.cols());
}

/// Repeats the one column of `x`, and the one row of a parameter, where `like` has more.
inline nn::Tensor repeated_like(nn::Tensor x, nn::Tensor like) {
    if (x.cols() == 1 && like.cols() != 1) {
        x = record(operations::Repeat{false}, {x}, like.cols());
    }
    const RowSpace one_row{RowSpace::Of::parameter, nullptr, 1};
    if (const RowSpace wanted = node_of(like).rows;
        node_of(x).rows == one_row && wanted != one_row) {
        x = x.tape->add(operations::Repeat{true}, {&x, 1}, wanted, x.cols());
    }
    return x;
}

template <class Operation>
nn::Tensor record_pair(nn::Tensor a, nn::Tensor b) {
    a = repeated_like(a, b);
    b = repeated_like(b, a);
    require_rows(b, node_of(a).rows, Operation::name);
    require(a.cols() == b.cols(), "shape mismatch: `", Operation::name, "` got widths of ",
            a.cols(), " and ", b.cols());
    return record(Operation(), {a, b}, a.cols());
}

}  // namespace hgnn::detail

namespace hgnn::nn {

HGNN_INLINE Index Tensor::rows() const { return detail::node_of(*this).rows.count; }
HGNN_INLINE Index Tensor::cols() const { return detail::node_of(*this).cols; }

HGNN_INLINE Tensor linear(std::string_view name, Tensor x, Index width, bool bias) {
    const Index in = x.cols();
    const Tensor weights = x.tape->add_parameter(
        name, ".weight", in, detail::require_width(width, "a layer's width"), Start::glorot);
    if (!bias) {
        return matmul(x, weights);
    }
    return detail::record(
        detail::operations::Product(),
        {x, weights, x.tape->add_parameter(name, ".bias", 1, width, Start::zeros)}, width);
}

HGNN_INLINE Tensor matmul(Tensor x, Tensor weights) {
    detail::require_rows(weights, {detail::RowSpace::Of::parameter, nullptr, weights.rows()},
                         "matmul");
    detail::require(x.cols() == weights.rows(), "shape mismatch: `matmul` got ", x.cols(),
                    " columns and ", weights.rows(), " rows");
    return detail::record(detail::operations::Product(), {x, weights}, weights.cols());
}

HGNN_INLINE Tensor gather(Tensor table, Tensor numbers) {
    detail::require_rows(table, {detail::RowSpace::Of::parameter, nullptr, table.rows()}, "gather");
    detail::require(numbers.cols() == 1, "`gather` needs one column of numbers, got ",
                    numbers.cols());
    const std::array inputs = {table, numbers};
    return table.tape->add(detail::operations::LookUp(), inputs, detail::node_of(numbers).rows,
                           table.cols());
}

HGNN_INLINE Tensor embedding(std::string_view name, Tensor numbers, Index count, Index width) {
    static_cast<void>(detail::node_of(numbers));
    return gather(numbers.tape->add_parameter(name, ".weight", count, width, Start::glorot),
                  numbers);
}

HGNN_INLINE Tensor relu(Tensor x) { return detail::record_pointwise(x, detail::Formula::relu); }
HGNN_INLINE Tensor leaky_relu(Tensor x, double slope) {
    detail::require(slope >= 0, "the slope of `leaky_relu` must not be negative, got ", slope);
    return detail::record_pointwise(x, detail::Formula::leaky_relu, slope);
}
HGNN_INLINE Tensor elu(Tensor x) { return detail::record_pointwise(x, detail::Formula::elu); }
HGNN_INLINE Tensor gelu(Tensor x) {
    return detail::record(detail::operations::Gelu(), {x}, x.cols());
}
HGNN_INLINE Tensor sigmoid(Tensor x) {
    return detail::record_pointwise(x, detail::Formula::sigmoid);
}
HGNN_INLINE Tensor tanh(Tensor x) { return detail::record_pointwise(x, detail::Formula::tanh); }
HGNN_INLINE Tensor exp(Tensor x) { return detail::record_pointwise(x, detail::Formula::exp); }
HGNN_INLINE Tensor affine(Tensor x, double factor, double shift) {
    return detail::record_pointwise(x, detail::Formula::affine, factor, shift);
}

HGNN_INLINE Tensor layer_norm(std::string_view name, Tensor x) {
    const Index width = detail::require_width(x.cols(), "the width of `layer_norm`");
    return detail::record(detail::operations::LayerNorm(),
                          {x, x.tape->add_parameter(name, ".scale", 1, width, Start::ones),
                           x.tape->add_parameter(name, ".shift", 1, width, Start::zeros)},
                          width);
}

HGNN_INLINE Tensor batch_norm(std::string_view name, Tensor x) {
    const Index width = x.cols();
    return detail::record(detail::operations::NormalizeBatch{x.tape->take(
                              {detail::Declaration::What::batch_norm, 1, width}, name)},
                          {x}, width);
}

HGNN_INLINE Tensor dropout(Tensor x, double rate) {
    const Index width = x.cols();
    detail::require_dropout_rate(rate);
    return rate > 0 && x.tape->training()
               ? detail::record(detail::operations::Dropout{rate, x.tape->next_mask()}, {x}, width)
               : x;
}

HGNN_INLINE Tensor operator+(Tensor a, Tensor b) {
    return detail::record_pair<detail::operations::Add>(a, b);
}
HGNN_INLINE Tensor operator*(Tensor a, Tensor b) {
    return detail::record_pair<detail::operations::Multiply>(a, b);
}

HGNN_INLINE Tensor concatenate(std::span<const Tensor> parts) {
    detail::require(!parts.empty(), "`concatenate` needs a tensor");
    const detail::RowSpace rows = detail::node_of(parts[0]).rows;
    Index width = 0;
    for (const Tensor part : parts) {
        detail::require_rows(part, rows, "concatenate");
        width += part.cols();
    }
    return parts[0].tape->add(detail::operations::Concatenate(), parts, rows, width);
}

HGNN_INLINE Tensor columns(Tensor x, Index first, Index count) {
    detail::require(first >= 0 && count >= 0 && count <= x.cols() - first, "`columns` asks for ",
                    count, " from ", first, " on, and there are ", x.cols());
    return detail::record(detail::operations::Columns{first}, {x}, count);
}

}  // namespace hgnn::nn
