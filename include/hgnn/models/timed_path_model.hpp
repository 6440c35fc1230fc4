// The path model for examples with times. Each path gives summaries of the past (see
// past_channels.hpp), and a small dense network reads them.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/inputs/past_channels.hpp"
#include "hgnn/inputs/telling_columns.hpp"
#include "hgnn/models/timed_model.hpp"
#include "hgnn/nn/dropout.hpp"
#include "hgnn/nn/fixed_norm.hpp"
#include "hgnn/nn/mlp.hpp"
#include "hgnn/nn/running_mean.hpp"

namespace hgnn {

struct TimedPathOptions {
    Index hidden = 64;
    double dropout = 0.1;    ///< on the summaries, and on the first layer
    std::uint64_t seed = 0;  ///< of the initial weights

    static void visit_fields(auto& self, const auto& visit) {
        visit("hidden", self.hidden);
        visit("dropout", self.dropout);
        visit("seed", self.seed);
    }
};

/// With z an example's summaries, standardised:
///
///     h = ReLU(soft_limit(z) W + b),   output = MLP(h)
///
/// Inference uses a running mean of the weights.
template <Real Number>
class TimedPathModel {
public:
    using Scalar = Number;
    using Options = TimedPathOptions;

    static constexpr std::string_view name = "paths";
    static constexpr UsualTraining usual_training = detail::summary_training;

    /// It refers to the summaries that it was made from.
    struct Batch {
        const Matrix<Scalar>* summaries = nullptr;
        std::vector<Vertex> rows{};
    };

    /// The activations of one pass. Its members are internal.
    struct State {
        Pass pass;
        Buffer<Scalar> input;
        Buffer<Scalar> hidden;
        Buffer<Scalar> gradient;
        typename Mlp<Scalar>::State head;
    };

    TimedPathModel(HistoryShape shape, const Options& options)
        : options_(options),
          shape_(std::move(shape)),
          channels_(shape_),
          norm_("summaries", channels_.width()),
          learning_(make_network("", true)),
          averaged_(make_network("averaged.", false)) {
        detail::require_dropout_rate(options.dropout);
        detail::require(channels_.width() > 0,
                        "an example sees nothing: its vertex has no feature and no earlier edge");
        steps_.learned = false;
    }

    [[nodiscard]] const Options& options() const { return options_; }
    [[nodiscard]] const HistoryShape& shape() const { return shape_; }

    [[nodiscard]] Matrix<Scalar> summarise(const History<Scalar>& history,
                                           std::span<const Example> examples) const {
        return channels_.compute(history, examples);
    }

    /// The summaries' means over the training examples: 1 x their number.
    [[nodiscard]] const Matrix<Scalar>& usual_summaries() const { return norm_.shift.value; }

    [[nodiscard]] Batch batch(const TimedInputs<Scalar>& inputs, std::span<const Vertex> chosen,
                              Purpose /*purpose*/) const {
        detail::require(
            inputs.summaries != nullptr && inputs.summaries->cols() >= channels_.width(),
            "shape mismatch: the path model reads what its summarise() returns");
        for (const Vertex example : chosen) {
            detail::require_in_range(example, inputs.summaries->rows(), "example");
        }
        return {inputs.summaries, {chosen.begin(), chosen.end()}};
    }

    /// Standardises each summary by the training examples, and silences those that are constant or
    /// repeat an earlier one. `fit` calls it.
    void calibrate(const Batch& batch) {
        // The features have a variance of 1, so one far below that is a rare category, which must
        // not be blown up.
        constexpr double least_variance = 0.1;
        const Index width = channels_.width();
        detail::Moments moments(width);
        for (const Vertex row : batch.rows) {
            moments.add<Scalar>(batch.summaries->block(row, 0, 1, width));
        }
        norm_.shift.value = moments.mean().template cast<Scalar>();
        const detail::Moments::Row variance =
            (moments.mean_square() - moments.mean().square()).max(0);
        const auto telling =
            detail::telling_columns<Scalar>(batch.summaries->leftCols(width), batch.rows);
        for (Index path = -1; const detail::PastChannel& channel : channels_.all()) {
            // Long paths are many, and say less: each further step halves their weight.
            const double weight =
                std::pow(0.5, path < 0 ? 0 : std::max(shape_.order(shape_.paths[path]) - 1, 0));
            for (Index column = channel.first(); column < channel.first() + channel.width();
                 ++column) {
                norm_.scale.value(0, column) = static_cast<Scalar>(
                    telling[column] ? weight / std::sqrt(variance[column] + least_variance) : 0);
            }
            ++path;
        }
    }

    /// Examples asked for x outputs. They live in `state`.
    ConstMatrixRef<Scalar> forward(const Batch& batch, const Pass& pass, State& state) const {
        detail::require(batch.summaries != nullptr, "the batch was not made by this model");
        state.pass = pass;
        auto input = state.input.resize(std::ssize(batch.rows), channels_.width());
        detail::parallel_rows(input.rows(), input.cols(), [&](Index row) {
            input.row(row) = batch.summaries->row(batch.rows[row]).head(input.cols());
            norm_.forward(input.middleRows(row, 1));
            detail::soft_limit(input.cols(), detail::row_data(input, row));
        });
        dropout<Scalar>(input, options_.dropout, pass.part(0));
        const Network& network = pass.training ? learning_ : averaged_;
        auto hidden = state.hidden.resize(input.rows(), network.first.out());
        network.first.forward(input, hidden);
        detail::activate(Activation::relu, hidden.size(), hidden.data());
        dropout<Scalar>(hidden, options_.dropout, pass.part(1));
        return network.head.forward(hidden, state.head);
    }

    /// Adds to the parameters' gradients, after a training pass over the same batch.
    void backward(const Batch& /*batch*/, State& state,
                  const ConstMatrixRef<Scalar>& output_gradient) {
        detail::require(state.pass.training, "backward must follow a training pass");
        state.gradient.resize(state.hidden.rows(), state.hidden.cols()) =
            learning_.head.backward(state.hidden.view(), state.head, output_gradient);
        dropout<Scalar>(state.gradient.view(), options_.dropout, state.pass.part(1));
        detail::scale_by_slope(Activation::relu, state.hidden, state.gradient);
        learning_.first.backward(state.input.view(), state.gradient.view());
    }

    void after_step(const State& /*state*/) {
        detail::follow_weights(learning_, averaged_, steps_);
    }

    /// The learned vectors h of the examples asked for, after forward.
    [[nodiscard]] static Eigen::Map<const Matrix<Scalar>> embeddings(const State& state) {
        return state.hidden.view();
    }

    static void visit_parameters(auto& self, const auto& visit) {
        detail::FixedNorm<Scalar>::visit_parameters(self.norm_, visit);
        Network::visit_parameters(self.learning_, visit);
        Network::visit_parameters(self.averaged_, visit);
        visit(self.steps_);
    }

private:
    struct Network {
        using Scalar = Number;

        Linear<Scalar> first;
        Mlp<Scalar> head;

        static void visit_parameters(auto& self, const auto& visit) {
            Linear<Scalar>::visit_parameters(self.first, visit);
            Mlp<Scalar>::visit_parameters(self.head, visit);
        }
    };

    [[nodiscard]] Network make_network(const std::string& prefix, bool learned) const {
        Random random(options_.seed);
        const Index hidden = detail::require_width(options_.hidden, "the hidden width");
        Network network{{prefix + "first", channels_.width(), hidden, random},
                        {prefix + "head",
                         {hidden, hidden, shape_.outputs},
                         Activation::identity,
                         random,
                         Activation::elu}};
        // Random weights on thousands of columns are noise that few examples could never train
        // away.
        for (Parameter<Scalar>* parameter : parameters(network.first)) {
            parameter->value /= 10;
        }
        for (Parameter<Scalar>* parameter : parameters(network)) {
            parameter->learned = learned;
        }
        return network;
    }

    Options options_;
    HistoryShape shape_;
    detail::PastChannels channels_;
    detail::FixedNorm<Scalar> norm_;
    Network learning_;
    Network averaged_;
    Parameter<Scalar> steps_{"averaged.steps", 1, 1};
};

}  // namespace hgnn
