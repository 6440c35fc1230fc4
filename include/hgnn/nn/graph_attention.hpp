// A graph attention layer (Velickovic et al., ICLR 2018). Per head, with its own W, a1 and a2:
//
//     u = h W,  s = u . a1,  t = u . a2,  z_i = activation(sum_j alpha_ij u_j + b)
//
// where alpha is the softmax over j of LeakyReLU(s_i + t_j). The heads lie side by side.
//
// A mini-batch reads many more vertices than it has rows. Training one head then sums the inputs,
// and projects just the sums: z_i = activation((sum_j alpha_ij h_j) W + b), with s = h . (W a1).
#pragma once

#include <array>
#include <optional>
#include <string>

#include "hgnn/nn/activation.hpp"
#include "hgnn/nn/gather.hpp"
#include "hgnn/nn/parameter.hpp"
#include "hgnn/ops/attention.hpp"
#include "hgnn/ops/dense.hpp"
#include "hgnn/relations/block.hpp"

namespace hgnn {

struct GraphAttentionOptions {
    Index heads = 1;
    Index head_width = 64;
    Activation activation = Activation::elu;
    bool bias = false;
    bool project = true;  ///< if not, there is no W, and the input must have the layer's width
    double attention_dropout = 0;
    double negative_slope = 0.2;
};

template <Real Number>
class GraphAttention {
public:
    using Scalar = Number;

    /// What forward saves for backward.
    struct State {
        Buffer<Scalar> output;         // z: rows x width
        Buffer<Scalar> values;         // u: sources x width
        Buffer<Scalar> row_scores;     // s: rows x heads
        Buffer<Scalar> column_scores;  // t: sources x heads
        AttentionState<Scalar> attention;
        Buffer<Scalar> folded;  // W a1 and W a2 if it summed first, and `values` then has the sums
    };

    /// Space for backward, which all the layers of a model can share.
    struct Scratch {
        Buffer<Scalar> sum;  // y, before the bias and the activation
        Buffer<Scalar> sum_gradient;
        Buffer<Scalar> value_gradient;
        Buffer<Scalar> row_score_gradient;
        Buffer<Scalar> column_score_gradient;
        Buffer<Scalar> partial_sums;
        Buffer<Scalar> source_gradient;
        Buffer<Scalar> folded_gradient;
        detail::SharedTables<Scalar> shared;
    };

    GraphAttention(const std::string& name, Index in, const GraphAttentionOptions& options,
                   Random& random)
        : options_(checked(options)),
          weight_(glorot<Scalar>(name + ".weight", options.project ? in : 0, width(), random)),
          row_attention_(
              glorot<Scalar>(name + ".row_attention", heads(), options.head_width, random)),
          column_attention_(
              glorot<Scalar>(name + ".column_attention", heads(), options.head_width, random)),
          bias_(name + ".bias", 1, width()) {}

    [[nodiscard]] Index heads() const { return options_.heads; }
    [[nodiscard]] Index width() const { return options_.heads * options_.head_width; }

    /// Fills state.output. `input` has the rows that block.sources names.
    void forward(const Block& block, const ConstMatrixRef<Scalar>& input, const Pass& pass,
                 State& state) const {
        const Index rows = block.relation.rows();
        const Index sources = std::ssize(block.sources);
        detail::require(std::ssize(block.self) == rows, "shape mismatch: a block has ", rows,
                        " rows and names the own vertex of ", block.self.size());
        detail::require_rows_in_range(block.self, sources, "a row's own column");
        detail::require_shape(input, input.rows(),
                              options_.project ? weight_.value.rows() : width(),
                              "the layer's input");
        auto output = state.output.resize(rows, width());
        state.folded.resize(pass.training && sums_first(block) ? 2 : 0, input.cols());
        if (state.folded.rows() > 0) {
            for (const Index n : {0, 1}) {
                const Parameter<Scalar>& attention = n == 0 ? row_attention_ : column_attention_;
                multiply<Scalar>(state.folded.view().middleRows(n, 1), attention.value,
                                 weight_.value, {.transpose_right = true});
            }
            auto sums = state.values.resize(rows, input.cols());
            attend_to(block, gathered(block, input), state.folded.view().data(),
                      detail::row_data(state.folded.view(), 1), pass, state, sums);
            multiply<Scalar>(output, sums, weight_.value);
        } else {
            if (options_.project) {
                multiply<Scalar>(state.values.resize(sources, width()), input, weight_.value,
                                 {.left_rows = block.sources});
            } else {
                detail::gather_rows<Scalar>(input, block.sources, state.values);
            }
            attend_to(block, state.values.view(), row_attention_.value.data(),
                      column_attention_.value.data(), pass, state, output);
        }
        if (options_.bias) {
            detail::add_to_each_row<Scalar>(output, bias_.value.data());
        }
        detail::activate(options_.activation, state.output);
    }

    /// Adds to `input_gradient`, where it is given, since several layers may read one input.
    void backward(const Block& block, const ConstMatrixRef<Scalar>& input, State& state,
                  const ConstMatrixRef<Scalar>& output_gradient, Scratch& scratch,
                  std::optional<MatrixRef<Scalar>> input_gradient = {}) {
        using detail::row_data;
        const Index rows = block.relation.rows();
        const Index sources = std::ssize(block.sources);
        detail::require(block.transposed.rows() == sources && block.transposed.cols() == rows,
                        "backward needs a batch that was made for training");
        detail::require_shape(state.output, rows, width(), "the saved output");
        detail::require_shape(output_gradient, rows, width(), "the output's gradient");

        if (input_gradient) {
            detail::require_shape(*input_gradient, input.rows(), input.cols(),
                                  "the input's gradient");
        }

        auto sum = scratch.sum.resize(rows, width());
        auto sum_gradient = scratch.sum_gradient.resize(rows, width());
        const bool packed = output_gradient.outerStride() == width();
        detail::parallel_blocks(
            rows, packed ? detail::divide_up(2048, width()) : 1, [&](Index i, Index count) {
                detail::activate_backward(
                    options_.activation, count * width(), row_data(state.output.view(), i),
                    row_data(output_gradient, i), row_data(sum, i), row_data(sum_gradient, i));
            });
        if (options_.bias) {
            detail::add_to_each_row<Scalar>(sum, bias_.value.data(), -1);
            detail::add_column_sums<Scalar>(bias_.gradient.data(), sum_gradient);
        }
        if (state.folded.rows() > 0) {
            backward_of_sums(block, input, state, scratch, input_gradient.has_value());
        } else {
            attend_back(block, state.values.view(), sum, sum_gradient, state, scratch,
                        {row_attention_.value.data(), column_attention_.value.data()},
                        {row_attention_.gradient.data(), column_attention_.gradient.data()}, true);
        }
        const bool projected = options_.project && state.folded.rows() == 0;
        const auto value_gradient = scratch.value_gradient.view();
        if (projected) {
            multiply<Scalar>(
                weight_.gradient, input, value_gradient,
                {.transpose_left = true, .accumulate = true, .left_rows = block.sources});
        }
        if (input_gradient) {
            if (projected) {
                multiply<Scalar>(scratch.source_gradient.resize(sources, input.cols()),
                                 value_gradient, weight_.value, {.transpose_right = true});
            }
            detail::add_to_rows<Scalar>(
                *input_gradient, block.sources,
                projected ? scratch.source_gradient.view() : value_gradient);
        }
    }

    /// alpha for one row of the last forward pass: its entries x heads.
    [[nodiscard]] static Matrix<Scalar> coefficients(const Block& block, const State& state,
                                                     Index row) {
        detail::require(block.shared.groups() == 0,
                        "the coefficients need a batch that is not `compact`");
        return attention_coefficients<Scalar>(
            block.relation,
            {Eigen::Map<const Matrix<Scalar>>(nullptr, block.relation.cols(), 0),
             state.row_scores.view(), state.column_scores.view()},
            state.attention, row);
    }

    static void visit_parameters(auto& self, const auto& visit) {
        if (self.options_.project) {
            visit(self.weight_);
        }
        visit(self.row_attention_);
        visit(self.column_attention_);
        if (self.options_.bias) {
            visit(self.bias_);
        }
    }

private:
    static GraphAttentionOptions checked(const GraphAttentionOptions& options) {
        detail::require_width(options.heads, "the number of heads");
        detail::require_width(options.head_width, "the hidden width");
        detail::require_dropout_rate(options.attention_dropout);
        return options;
    }

    /// Compares the two orders by their multiply-adds, of which those of a sparse pass cost more.
    [[nodiscard]] bool sums_first(const Block& block) const {
        const Index in = weight_.value.rows();
        const Index rows = block.relation.rows();
        const Index sources = std::ssize(block.sources);
        const Index sparse = 8 * block.relation.entries() + 64 * sources;
        return heads() == 1 && options_.project && sources >= 4 * rows &&
               3 * rows * in * width() + sparse * in <
                   2 * sources * in * width() + sparse * width();
    }

    /// The input's rows that the block reads. They last until this thread's next call.
    static ConstMatrixRef<Scalar> gathered(const Block& block,
                                           const ConstMatrixRef<Scalar>& input) {
        thread_local Buffer<Scalar> rows;
        detail::gather_rows<Scalar>(input, block.sources, rows);
        return rows.view();
    }

    /// out = the sums of `values`, whose scores come from two vectors of their width.
    void attend_to(const Block& block, const ConstMatrixRef<Scalar>& values, const Scalar* of_rows,
                   const Scalar* of_columns, const Pass& pass, State& state,
                   const MatrixRef<Scalar>& out) const {
        const auto score = [&](Buffer<Scalar>& scores, Index count, const Vertex* chosen,
                               const Scalar* vector) {
            detail::run_on_rows(
                detail::RowDots<Scalar>{0,
                                        count,
                                        heads(),
                                        values.cols() / heads(),
                                        {detail::strided_rows(values), chosen},
                                        {{vector}},
                                        detail::strided_rows(scores.resize(count, heads()))},
                values.cols());
        };
        score(state.column_scores, values.rows(), nullptr, of_columns);
        score(state.row_scores, out.rows(), block.self.data(), of_rows);
        attend<Scalar>(block.relation,
                       {values, state.row_scores.view(), state.column_scores.view()},
                       {.negative_slope = options_.negative_slope,
                        .dropout = pass.training ? options_.attention_dropout : 0,
                        .seed = pass.seed},
                       out, state.attention, {&block.shared, &block.relation});
    }

    /// Its backward. It adds to the gradients of the two vectors, and if `of_values` sets
    /// Scratch::value_gradient.
    void attend_back(const Block& block, const ConstMatrixRef<Scalar>& values,
                     const ConstMatrixRef<Scalar>& out, const ConstMatrixRef<Scalar>& of_out,
                     State& state, Scratch& scratch, std::array<const Scalar*, 2> vectors,
                     std::array<Scalar*, 2> of_vectors, bool of_values) const {
        constexpr Index block_rows = 256;
        auto value_gradient =
            scratch.value_gradient.resize(of_values ? values.rows() : 0, values.cols());
        attend_backward<Scalar>(
            block.transposed, {values, state.row_scores.view(), state.column_scores.view()}, out,
            of_out, state.attention,
            {value_gradient, scratch.row_score_gradient.resize(out.rows(), heads()),
             scratch.column_score_gradient.resize(values.rows(), heads())},
            {&block.shared, &block.relation, &scratch.shared, !of_values});
        for (const int side : {0, 1}) {
            const auto of_scores =
                (side == 0 ? scratch.row_score_gradient : scratch.column_score_gradient).view();
            const Vertex* chosen = side == 0 ? block.self.data() : nullptr;  // no two are the same
            auto partial = scratch.partial_sums.resize(
                detail::divide_up(of_scores.rows(), block_rows), values.cols());
            partial.setZero();
            detail::parallel_blocks(of_scores.rows(), block_rows, [&](Index first, Index count) {
                detail::run_kernel(
                    detail::ScoresBackward<Scalar>{first,
                                                   first + count,
                                                   heads(),
                                                   values.cols() / heads(),
                                                   {detail::strided_rows(values), chosen},
                                                   vectors[side],
                                                   detail::strided_rows(of_scores),
                                                   {detail::rows_if_any(value_gradient, 0), chosen},
                                                   detail::row_data(partial, first / block_rows)});
            });
            detail::add_column_sums<Scalar>(of_vectors[side], partial);
        }
    }

    /// After a forward pass that summed first.
    void backward_of_sums(const Block& block, const ConstMatrixRef<Scalar>& input, State& state,
                          Scratch& scratch, bool of_input) {
        const auto sums = state.values.view();
        const auto folded = state.folded.view();
        auto of_sums = scratch.source_gradient.resize(sums.rows(), sums.cols());
        auto of_folded = scratch.folded_gradient.resize(2, sums.cols());
        of_folded.setZero();
        multiply<Scalar>(weight_.gradient, sums, scratch.sum_gradient.view(),
                         {.transpose_left = true, .accumulate = true});
        multiply<Scalar>(of_sums, scratch.sum_gradient.view(), weight_.value,
                         {.transpose_right = true});
        attend_back(block, gathered(block, input), sums, of_sums, state, scratch,
                    {folded.data(), detail::row_data(folded, 1)},
                    {of_folded.data(), detail::row_data(of_folded, 1)}, of_input);
        for (const Index n : {0, 1}) {
            Parameter<Scalar>& attention = n == 0 ? row_attention_ : column_attention_;
            multiply<Scalar>(attention.gradient, of_folded.middleRows(n, 1), weight_.value,
                             {.accumulate = true});
            multiply<Scalar>(weight_.gradient, of_folded.middleRows(n, 1), attention.value,
                             {.transpose_left = true, .accumulate = true});
        }
    }

    GraphAttentionOptions options_;
    Parameter<Scalar> weight_;            // W: in x width
    Parameter<Scalar> row_attention_;     // a1: heads x head_width
    Parameter<Scalar> column_attention_;  // a2: heads x head_width
    Parameter<Scalar> bias_;
};

}  // namespace hgnn
