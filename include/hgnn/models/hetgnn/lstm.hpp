// An LSTM (Hochreiter and Schmidhuber, 1997) that gives the mean of its states over each of many
// short sequences. With the gates in torch's order:
//
//     [i, f, g, o] = x W + h U + b,   c = sigmoid(f) c + sigmoid(i) tanh(g),   h = sigmoid(o)
//     tanh(c)
#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <string>
#include <vector>

#include "hgnn/nn/linear.hpp"

namespace hgnn::detail {

/// Sequences of rows of a matrix, the longest first. They are stored by step, so that a step is one
/// product: the t-th items of all that have one lie together, from starts[t] on.
struct Sequences {
    /// `lists` must not grow in length, and none may be empty.
    Sequences(const std::vector<std::vector<Vertex>>& lists, bool backwards) {
        for (std::size_t t = 0; !lists.empty() && t < lists[0].size(); ++t) {
            for (auto list = lists.begin(); list != lists.end() && t < list->size(); ++list) {
                items.push_back((*list)[backwards ? list->size() - 1 - t : t]);
            }
            starts.push_back(std::ssize(items));
        }
        for (const auto& list : lists) {
            lengths.push_back(std::ssize(list));
        }
    }

    [[nodiscard]] Index steps() const { return std::ssize(starts) - 1; }
    [[nodiscard]] Index count(Index step) const { return starts[step + 1] - starts[step]; }

    std::vector<Vertex> items;
    std::vector<Index> starts{0};
    std::vector<Index> lengths;
};

template <Real Number>
class Lstm {
public:
    using Scalar = Number;

    /// Each has a row for each item.
    struct State {
        Buffer<Scalar> gates;  // after their activations
        Buffer<Scalar> cells;
        Buffer<Scalar> states;
    };

    Lstm(const std::string& name, Index in, Index width, Random& random)
        : width_(width),
          input_(glorot<Scalar>(name + ".input", in, 4 * width, random)),
          recurrent_(glorot<Scalar>(name + ".recurrent", width, 4 * width, random)),
          bias_(name + ".bias", 1, 4 * width) {}

    /// `means` is sequences x width.
    void forward(const Sequences& sequences, const ConstMatrixRef<Scalar>& input, State& state,
                 MatrixRef<Scalar> means) const {
        const Index items = std::ssize(sequences.items);
        auto gates = state.gates.resize(items, 4 * width_);
        auto cells = state.cells.resize(items, width_);
        auto states = state.states.resize(items, width_);
        multiply<Scalar>(gates, input, input_.value, {.left_rows = sequences.items});
        add_to_each_row<Scalar>(gates, bias_.value.data());
        means.setZero();
        const std::vector<Scalar> empty(width_);
        for (Index t = 0; t < sequences.steps(); ++t) {
            const Index first = sequences.starts[t];
            const Index before = t > 0 ? sequences.starts[t - 1] : 0;
            if (t > 0) {
                multiply<Scalar>(gates.middleRows(first, sequences.count(t)),
                                 states.middleRows(before, sequences.count(t)), recurrent_.value,
                                 {.accumulate = true});
            }
            parallel_rows(sequences.count(t), 8 * width_, [&](Index n) {
                const auto [i, f, g, o] = split(row_data(gates, first + n));
                run_kernel(Mapping<Scalar>{Formula::sigmoid, 2 * width_, i, i});  // and f
                run_kernel(Mapping<Scalar>{Formula::tanh, width_, g, g});
                run_kernel(Mapping<Scalar>{Formula::sigmoid, width_, o, o});
                Scalar* c = row_data(cells, first + n);
                Scalar* h = row_data(states, first + n);
                map_packs(
                    width_, c,
                    [](P a, P b, P keep, P old) { return multiply_add(keep, old, a * b); }, i, g, f,
                    t > 0 ? row_data(cells, before + n) : empty.data());
                run_kernel(Mapping<Scalar>{Formula::tanh, width_, c, h});
                map_packs(width_, h, std::multiplies(), o, h);
                add_scaled(width_, row_data(means, n), share(sequences, n), h);
            });
        }
    }

    /// Adds to `of_input`. The gates give way to their gradient.
    void backward(const Sequences& sequences, const ConstMatrixRef<Scalar>& input, State& state,
                  const ConstMatrixRef<Scalar>& of_means, MatrixRef<Scalar> of_input) {
        auto gates = state.gates.view();
        const auto cells = state.cells.view();
        Matrix<Scalar> of_states = Matrix<Scalar>::Zero(of_means.rows(), width_);
        Matrix<Scalar> of_cells = of_states;
        const std::vector<Scalar> empty(width_);
        for (Index t = sequences.steps(); t-- > 0;) {
            const Index first = sequences.starts[t];
            const Index before = t > 0 ? sequences.starts[t - 1] : 0;
            const Index count = sequences.count(t);
            parallel_rows(count, 8 * width_, [&](Index n) {
                Scalar* of_h = row_data(of_states, n);
                add_scaled(width_, of_h, share(sequences, n), row_data(of_means, n));
                step_backward(row_data(gates, first + n), row_data(cells, first + n),
                              t > 0 ? row_data(cells, before + n) : empty.data(), of_h,
                              row_data(of_cells, n));
            });
            if (t > 0) {
                multiply<Scalar>(recurrent_.gradient, state.states.view().middleRows(before, count),
                                 gates.middleRows(first, count),
                                 {.transpose_left = true, .accumulate = true});
                multiply<Scalar>(of_states.topRows(count), gates.middleRows(first, count),
                                 recurrent_.value, {.transpose_right = true});
            }
        }
        multiply<Scalar>(
            input_.gradient, input, gates,
            {.transpose_left = true, .accumulate = true, .left_rows = sequences.items});
        add_column_sums<Scalar>(bias_.gradient.data(), gates);
        auto of_items = state.cells.resize(gates.rows(), input.cols());
        multiply<Scalar>(of_items, gates, input_.value, {.transpose_right = true});
        for (Index n = 0; const Vertex item : sequences.items) {
            add_scaled(input.cols(), row_data(of_input, item), Scalar{1}, row_data(of_items, n++));
        }
    }

    static void visit_parameters(auto& self, const auto& visit) {
        visit(self.input_);
        visit(self.recurrent_);
        visit(self.bias_);
    }

private:
    using P = Pack<Scalar>;

    static Scalar share(const Sequences& sequences, Index n) {
        return 1 / static_cast<Scalar>(sequences.lengths[n]);
    }

    [[nodiscard]] std::array<Scalar*, 4> split(Scalar* gates) const {
        return {gates, gates + width_, gates + 2 * width_, gates + 3 * width_};
    }

    /// Leaves in `of_c` the gradient of the cell before, and uses up `of_h`.
    void step_backward(Scalar* gates, const Scalar* c, const Scalar* c_before, Scalar* of_h,
                       Scalar* of_c) const {
        const auto [i, f, g, o] = split(gates);
        const P one = P::all(1);
        const auto through_sigmoid = [&](P gate, P a, P b) { return gate * (one - gate) * a * b; };
        auto* squashed = thread_room<Scalar>(width_);
        run_kernel(Mapping<Scalar>{Formula::tanh, width_, c, squashed});
        map_packs(
            width_, of_c,
            [&](P old, P dh, P open, P x) { return multiply_add(dh * open, one - x * x, old); },
            of_c, of_h, o, squashed);
        map_packs(width_, o, through_sigmoid, o, of_h, squashed);
        map_packs(width_, of_h, through_sigmoid, i, of_c, g);
        map_packs(width_, g, [&](P x, P dc, P in) { return (one - x * x) * dc * in; }, g, of_c, i);
        std::copy_n(of_h, width_, i);
        map_packs(width_, of_h, through_sigmoid, f, of_c, c_before);
        map_packs(width_, of_c, [](P dc, P keep) { return dc * keep; }, of_c, f);
        std::copy_n(of_h, width_, f);
    }

    Index width_;
    Parameter<Scalar> input_;
    Parameter<Scalar> recurrent_;
    Parameter<Scalar> bias_;
};

}  // namespace hgnn::detail
