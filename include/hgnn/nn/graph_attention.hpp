// A graph attention layer (Velickovic et al., ICLR 2018). Per head, with its own W, a1 and a2:
//
//     u = h W,  s = u . a1,  t = u . a2,  z_i = activation(sum_j alpha_ij u_j + b)
//
// where alpha is the softmax over j of LeakyReLU(s_i + t_j). The heads lie side by side.
#pragma once

#include <optional>
#include <string>

#include "hgnn/kernels/attention.hpp"
#include "hgnn/kernels/dense.hpp"
#include "hgnn/nn/activation.hpp"
#include "hgnn/nn/gather.hpp"
#include "hgnn/nn/parameter.hpp"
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
        auto values = state.values.resize(sources, width());
        if (options_.project) {
            multiply<Scalar>(values, input, weight_.value, {.left_rows = block.sources});
        } else {
            detail::require_shape(input, input.rows(), width(), "the layer's input");
            detail::gather_rows<Scalar>(input, block.sources, state.values);
        }

        const auto score = [&](Index source, const Parameter<Scalar>& attention, Scalar* scores) {
            for (Index head = 0; head < heads(); ++head) {
                scores[head] = detail::dot(options_.head_width, head_of(values, source, head),
                                           detail::row_data(attention.value, head));
            }
        };
        auto column_scores = state.column_scores.resize(sources, heads());
        detail::parallel_rows(sources, width(), [&](Index j) {
            score(j, column_attention_, detail::row_data(column_scores, j));
        });
        auto row_scores = state.row_scores.resize(rows, heads());
        detail::parallel_rows(rows, width(), [&](Index i) {
            detail::require_in_range(block.self[i], sources, "a row's own column");
            score(block.self[i], row_attention_, detail::row_data(row_scores, i));
        });

        auto output = state.output.resize(rows, width());
        attend(block.relation, attention_input(state),
               {.negative_slope = options_.negative_slope,
                .dropout = pass.training ? options_.attention_dropout : 0,
                .seed = pass.seed},
               output, state.attention, {&block.shared, &block.relation});
        detail::parallel_rows(rows, width(), [&](Index i) {
            if (options_.bias) {
                detail::add_scaled(width(), detail::row_data(output, i), Scalar{1},
                                   bias_.value.data());
            }
            detail::activate(options_.activation, width(), detail::row_data(output, i));
        });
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

        auto sum = scratch.sum.resize(rows, width());
        auto sum_gradient = scratch.sum_gradient.resize(rows, width());
        detail::parallel_rows(rows, width(), [&](Index i) {
            detail::activate_backward(
                options_.activation, width(), row_data(state.output.view(), i),
                row_data(output_gradient, i), row_data(sum, i), row_data(sum_gradient, i));
            if (options_.bias) {
                detail::add_scaled(width(), row_data(sum, i), Scalar{-1}, bias_.value.data());
            }
        });
        if (options_.bias) {
            detail::add_column_sums<Scalar>(bias_.gradient.data(), sum_gradient);
        }

        auto value_gradient = scratch.value_gradient.resize(sources, width());
        attend_backward(block.transposed, attention_input(state), sum, sum_gradient,
                        state.attention,
                        {value_gradient, scratch.row_score_gradient.resize(rows, heads()),
                         scratch.column_score_gradient.resize(sources, heads())},
                        {&block.shared, &block.relation, &scratch.shared});
        score_backward(
            scratch.row_score_gradient, [&](Index i) { return Index{block.self[i]}; },
            row_attention_, state, scratch);
        score_backward(
            scratch.column_score_gradient, [](Index j) { return j; }, column_attention_, state,
            scratch);

        if (options_.project) {
            multiply<Scalar>(
                weight_.gradient, input, value_gradient,
                {.transpose_left = true, .accumulate = true, .left_rows = block.sources});
        }
        if (input_gradient) {
            detail::require_shape(*input_gradient, input.rows(), input.cols(),
                                  "the input's gradient");
            if (options_.project) {
                multiply<Scalar>(scratch.source_gradient.resize(sources, input.cols()),
                                 value_gradient, weight_.value, {.transpose_right = true});
            }
            const auto by_source =
                options_.project ? scratch.source_gradient.view() : value_gradient;
            detail::add_to_rows<Scalar>(*input_gradient, block.sources, by_source);
        }
    }

    /// alpha for one row of the last forward pass: its entries x heads.
    [[nodiscard]] static Matrix<Scalar> coefficients(const Block& block, const State& state,
                                                     Index row) {
        detail::require(block.shared.groups() == 0,
                        "the coefficients need a batch that is not `compact`");
        return attention_coefficients(block.relation, attention_input(state), state.attention, row);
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

    static AttentionInput<Scalar> attention_input(const State& state) {
        return {state.values.view(), state.row_scores.view(), state.column_scores.view()};
    }

    auto* head_of(auto&& matrix, Index row, Index head) const {
        return detail::row_data(matrix, row) + head * options_.head_width;
    }

    /// Backward of score_n = u[source_of(n)] . a, where no two n have the same source.
    template <std::invocable<Index> SourceOf>
    void score_backward(const Buffer<Scalar>& score_gradient, const SourceOf& source_of,
                        Parameter<Scalar>& attention, const State& state, Scratch& scratch) const {
        constexpr Index block_rows = 256;
        const Index count = score_gradient.rows();
        auto partial = scratch.partial_sums.resize(detail::divide_up(count, block_rows), width());
        detail::parallel_blocks(count, block_rows, [&](Index first, Index size) {
            partial.row(first / block_rows).setZero();
            for (Index n = first; n < first + size; ++n) {
                for (Index head = 0; head < heads(); ++head) {
                    const Scalar g = score_gradient.view()(n, head);
                    detail::add_scaled(options_.head_width,
                                       head_of(partial, first / block_rows, head), g,
                                       head_of(state.values.view(), source_of(n), head));
                    detail::add_scaled(options_.head_width,
                                       head_of(scratch.value_gradient.view(), source_of(n), head),
                                       g, detail::row_data(std::as_const(attention.value), head));
                }
            }
        });
        detail::add_column_sums<Scalar>(attention.gradient.data(), partial);
    }

    GraphAttentionOptions options_;
    Parameter<Scalar> weight_;            // W: in x width
    Parameter<Scalar> row_attention_;     // a1: heads x head_width
    Parameter<Scalar> column_attention_;  // a2: heads x head_width
    Parameter<Scalar> bias_;
};

}  // namespace hgnn
