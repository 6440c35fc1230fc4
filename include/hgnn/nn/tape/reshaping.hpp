// The operations that only move numbers.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <vector>

#include "hgnn/nn/gather.hpp"
#include "hgnn/nn/tape/edge_block.hpp"
#include "hgnn/nn/tape/tape.hpp"
#include "hgnn/ops/dense.hpp"

namespace hgnn::detail::operations {

/// Adds these rows to the gradient of the n-th input.
template <Real Scalar>
void pass_gradient(nn::Call<Scalar>& call, int n, ChosenRows<const Scalar> from) {
    if (call.learns(n)) {
        auto [to, fresh] = call.raw_gradient(n);
        run_on_rows(RowTransfer<Scalar>{0, to.rows(), to.cols(), from, {strided_rows(to)}, !fresh},
                    to.cols());
    }
}

struct Constant {
    static constexpr const char* name = "constant";
    const Matrix<float>* values;

    static void backward(auto& /*call*/) {}
    void forward(nn::Call<double>& call) const { call.output() = values->cast<double>(); }
    void forward(nn::Call<float>& call) const {
        values->size() > 0 ? call.refer_to(values->data()) : static_cast<void>(call.output());
    }
};

struct PickRows {
    static constexpr const char* name = "gather";
    static constexpr Reads reads = Reads::nothing;
    const Vertex* rows;
    bool distinct;

    template <Real Scalar>
    void forward(nn::Call<Scalar>& call) const {
        copy_rows<Scalar>(call.input(0), call.output(), rows);
    }
    template <Real Scalar>
    void backward(nn::Call<Scalar>& call) const {
        const auto from = call.gradient();
        auto to = call.input_gradient(0);
        if (distinct) {
            add_to_rows<Scalar>(to, std::span(rows, from.rows()), from);
        } else {
            run_kernel(RowTransfer<Scalar>{
                0, from.rows(), from.cols(), {strided_rows(from)}, {strided_rows(to), rows}, true});
        }
    }
};

/// Its second input names the rows.
struct LookUp {
    static constexpr const char* name = "gather";
    static constexpr Reads reads = Reads::nothing;

    template <Real Scalar>
    static void forward(nn::Call<Scalar>& call) {
        auto& rows = call.template kept<std::vector<Vertex>>();
        rows.resize(call.input(1).rows());
        for (std::size_t n = 0; n < rows.size(); ++n) {
            const double number = call.input(1).data()[n];
            require(number >= 0 && number < static_cast<double>(call.input(0).rows()) &&
                        number == std::floor(number),
                    "`gather` needs whole numbers from 0 to ", call.input(0).rows() - 1, ", got ",
                    number);
            rows[n] = static_cast<Vertex>(number);
        }
        PickRows{rows.data(), false}.forward(call);
    }
    template <Real Scalar>
    static void backward(nn::Call<Scalar>& call) {
        PickRows{call.template kept<std::vector<Vertex>>().data(), false}.backward(call);
    }
};

/// The n-th input has the rows of the layer's n-th kind of edges.
struct SumOverKinds {
    static constexpr const char* name = "sum_over_edge_types";
    static constexpr Reads reads = Reads::nothing;
    const LayerBlock* layer;

    template <Real Scalar>
    void forward(nn::Call<Scalar>& call) const {
        auto out = call.output();
        // A block of rows stays in the cache while all kinds are added to it.
        parallel_blocks(out.rows(), divide_up(elements_per_task, out.cols() + 1),
                        [&](Index first, Index count) {
                            out.middleRows(first, count).setZero();
                            for (int n = 0; n < call.inputs(); ++n) {
                                const std::vector<Vertex>& rows = layer->kinds[n].rows;
                                const auto place = [&](Index row) {
                                    return std::ranges::lower_bound(rows, row) - rows.begin();
                                };
                                run_kernel(RowTransfer<Scalar>{place(first),
                                                               place(first + count),
                                                               out.cols(),
                                                               {strided_rows(call.input(n))},
                                                               {strided_rows(out), rows.data()},
                                                               true});
                            }
                        });
    }
    template <Real Scalar>
    void backward(nn::Call<Scalar>& call) const {
        for (int n = 0; n < call.inputs(); ++n) {
            pass_gradient<Scalar>(call, n,
                                  {strided_rows(call.gradient()), layer->kinds[n].rows.data()});
        }
    }
};

struct Concatenate {
    static constexpr const char* name = "concatenate";
    static constexpr Reads reads = Reads::nothing;

    template <Real Scalar>
    static void forward(nn::Call<Scalar>& call) {
        auto out = call.output();
        Index first = 0;
        for (int n = 0; n < call.inputs(); first += call.input(n++).cols()) {
            copy_rows<Scalar>(call.input(n), out.middleCols(first, call.input(n).cols()));
        }
    }
    template <Real Scalar>
    static void backward(nn::Call<Scalar>& call) {
        Index first = 0;
        for (int n = 0; n < call.inputs(); first += call.input(n++).cols()) {
            pass_gradient<Scalar>(call, n, {rows_from(call.gradient(), first)});
        }
    }
};

struct Columns {
    static constexpr const char* name = "columns";
    static constexpr Reads reads = Reads::nothing;
    Index first;

    template <Real Scalar>
    void forward(nn::Call<Scalar>& call) const {
        copy_rows<Scalar>(call.input(0).middleCols(first, call.output().cols()), call.output());
    }
    template <Real Scalar>
    void backward(nn::Call<Scalar>& call) const {
        call.input_gradient(0).middleCols(first, call.gradient().cols()) += call.gradient();
    }
};

/// Repeats one row, or else one column.
struct Repeat {
    static constexpr const char* name = "repeat";
    static constexpr Reads reads = Reads::nothing;
    bool row;

    template <Real Scalar>
    void forward(nn::Call<Scalar>& call) const {
        auto out = call.output();
        const Scalar* given = call.input(0).data();
        parallel_rows(out.rows(), out.cols(), [&](Index i) {
            row ? std::copy_n(given, out.cols(), row_data(out, i))
                : std::fill_n(row_data(out, i), out.cols(), given[i]);
        });
    }
    template <Real Scalar>
    void backward(nn::Call<Scalar>& call) const {
        const auto from = call.gradient();
        Scalar* to = call.input_gradient(0).data();
        if (row) {
            add_column_sums<Scalar>(to, from);
            return;
        }
        parallel_rows(from.rows(), from.cols(), [&](Index i) {
            to[i] = std::accumulate(row_data(from, i), row_data(from, i + 1), to[i]);
        });
    }
};

}  // namespace hgnn::detail::operations
