// The window model for examples with times. Each path gives counts, sums and means of its rows in
// windows of the past (see window_summaries.hpp), and a small dense network reads them.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/inputs/window_channels.hpp"
#include "hgnn/models/hooks.hpp"
#include "hgnn/models/timed_model.hpp"
#include "hgnn/models/window_options.hpp"
#include "hgnn/nn/activation.hpp"
#include "hgnn/nn/dropout.hpp"
#include "hgnn/nn/fixed_norm.hpp"
#include "hgnn/nn/linear.hpp"
#include "hgnn/nn/ramps.hpp"
#include "hgnn/nn/running_mean.hpp"

namespace hgnn {

/// With z an example's summaries, standardised and soft-limited, and the ramps of a few of them:
///
///     h = ReLU(z W1),   a = ReLU(h W2) W3 + z W4
///
/// For classes, a is the logits. A number has two outputs, for its median and for its mean. Where
/// the answer adds up, the mean is a mix of the target's own past windows p_k, each over its mean
/// in training:
///
///     log mean = log(exp(a_1) + sum_k exp(a_(1+k)) p_k) - log(1 + K)
///
/// So twice the past gives twice the forecast, also far beyond what training saw. Inference uses a
/// running mean of the weights.
template <Real Number>
class WindowModel {
public:
    using Scalar = Number;
    using Options = WindowOptions;
    static constexpr std::string_view name = "windows";
    static constexpr UsualTraining usual_training = detail::window_training;

    /// It refers to the summaries that it was made from.
    struct Batch {
        const Matrix<Scalar>* summaries = nullptr;
        std::vector<Vertex> rows{};
    };

    /// The activations of one pass. Its members are internal.
    struct State {
        Pass pass;
        Buffer<Scalar> input;
        std::array<Buffer<Scalar>, 2> hidden;
        Buffer<Scalar> direct;
        Buffer<Scalar> mixed;  // a, and then for a mean the shares of its terms
        Buffer<Scalar> output;
        std::array<Buffer<Scalar>, 3> gradients;
    };

    WindowModel(HistoryShape shape, const Options& options)
        : options_(options),
          shape_(with_mean(std::move(shape))),
          channels_(shape_, options.summaries),
          pasts_(find_pasts()),
          norm_("summaries", channels_.width()),
          ramps_("ramps", std::ssize(options.ramped), ramp_steps),
          usual_pasts_("usual_pasts", 1, std::ssize(pasts_)),
          learning_(make_network("", true)),
          averaged_(make_network("averaged.", false)) {
        detail::require_dropout_rate(options.dropout);
        for (const Index summary : options.ramped) {
            detail::require_in_range(summary, channels_.width(), "ramped summary");
        }
        usual_pasts_.value.setOnes();
        steps_.learned = usual_pasts_.learned = false;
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
            inputs.summaries != nullptr && inputs.summaries->cols() == channels_.width(),
            "shape mismatch: the window model reads what its summarise() returns");
        for (const Vertex example : chosen) {
            detail::require_in_range(example, inputs.summaries->rows(), "example");
        }
        return {inputs.summaries, {chosen.begin(), chosen.end()}};
    }

    /// Standardises each summary by the training examples. `fit` calls it.
    void calibrate(const Batch& batch) {
        constexpr double least_variance = 0.05;  // so that a rare category is not blown up
        detail::Moments moments(channels_.width());
        std::vector<double> sums(pasts_.size(), 1e-6);
        for (const Vertex row : batch.rows) {
            moments.add<Scalar>(batch.summaries->middleRows(row, 1));
            for (std::size_t k = 0; k < pasts_.size(); ++k) {
                sums[k] += past(batch, row, k);
            }
        }
        const std::size_t sample = std::min<std::size_t>(batch.rows.size(), 8192);
        for (Index k = 0; k < std::ssize(options_.ramped) && sample > 0; ++k) {
            std::vector<Scalar> values(sample);
            for (std::size_t n = 0; n < sample; ++n) {
                values[n] = (*batch.summaries)(batch.rows[n * batch.rows.size() / sample],
                                               options_.ramped[k]);
            }
            ramps_.fit(k, std::move(values));
        }
        norm_.shift.value = moments.mean().template cast<Scalar>();
        norm_.scale.value =
            ((moments.mean_square() - moments.mean().square()).max(0) + least_variance)
                .rsqrt()
                .template cast<Scalar>();
        for (Index k = 0; k < std::ssize(pasts_); ++k) {
            usual_pasts_.value(0, k) =
                static_cast<Scalar>(sums[k] / static_cast<double>(batch.rows.size()));
        }
    }

    /// Examples asked for x outputs. They live in `state`.
    ConstMatrixRef<Scalar> forward(const Batch& batch, const Pass& pass, State& state) const {
        detail::require(batch.summaries != nullptr, "the batch was not made by this model");
        state.pass = pass;
        const Index rows = std::ssize(batch.rows);
        const Index width = channels_.width();
        auto input = state.input.resize(rows, width + ramps_.width());
        detail::parallel_rows(rows, input.cols(), [&](Index row) {
            Scalar* own = detail::row_data(input, row);
            std::copy_n(detail::row_data(*batch.summaries, batch.rows[row]), width, own);
            for (Index k = 0; k < std::ssize(options_.ramped); ++k) {
                ramps_.encode(k, own[options_.ramped[k]], own + width + k * ramps_.steps());
            }
            norm_.forward(input.block(row, 0, 1, width));
            detail::soft_limit(width, own);
        });
        dropout<Scalar>(input, options_.dropout, pass.part(0));
        const Network& network = pass.training ? learning_ : averaged_;
        for (const Index n : {0, 1}) {
            auto hidden = state.hidden[n].resize(rows, network.layers[n].out());
            network.layers[n].forward(n == 0 ? input : state.hidden[0].view(), hidden);
            detail::activate(Activation::relu, hidden.size(), hidden.data());
            dropout<Scalar>(hidden, options_.dropout, pass.part(1 + n));
        }
        auto mixed = state.mixed.resize(rows, network.layers[2].out());
        network.layers[2].forward(state.hidden[1].view(), mixed);
        network.layers[3].forward(input, state.direct.resize(rows, mixed.cols()));
        mixed += state.direct.view();
        auto output = state.output.resize(rows, shape_.outputs);
        output = mixed.leftCols(shape_.outputs);
        for (Index row = 0; row < rows && !pasts_.empty(); ++row) {
            output(row, 1) = mix(batch, batch.rows[row], detail::row_data(mixed, row) + 1);
        }
        return state.output.view();
    }

    /// Adds to the parameters' gradients, after a training pass over the same batch.
    void backward(const Batch& /*batch*/, State& state,
                  const ConstMatrixRef<Scalar>& output_gradient) {
        detail::require(state.pass.training, "backward must follow a training pass");
        auto of_mixed = state.gradients[2].resize(state.mixed.rows(), state.mixed.cols());
        of_mixed.leftCols(shape_.outputs) = output_gradient;
        for (Index row = 0; row < of_mixed.rows() && !pasts_.empty(); ++row) {
            of_mixed.row(row).tail(of_mixed.cols() - 1) =
                output_gradient(row, 1) * state.mixed.view().row(row).tail(of_mixed.cols() - 1);
        }
        learning_.layers[3].backward(state.input.view(), of_mixed);
        for (const Index n : {1, 0}) {
            Buffer<Scalar>& gradient = state.gradients[n];
            learning_.layers[n + 1].backward(
                state.hidden[n].view(), state.gradients[n + 1].view(),
                gradient.resize(state.hidden[n].rows(), state.hidden[n].cols()));
            dropout<Scalar>(gradient.view(), options_.dropout, state.pass.part(1 + n));
            detail::scale_by_slope(Activation::relu, state.hidden[n], gradient);
        }
        learning_.layers[0].backward(state.input.view(), state.gradients[0].view());
    }

    void after_step(const State& /*state*/) {
        detail::follow_weights(learning_, averaged_, steps_);
    }

    /// The last hidden layer for the examples asked for, after forward.
    [[nodiscard]] static Eigen::Map<const Matrix<Scalar>> embeddings(const State& state) {
        return state.hidden[1].view();
    }

    static void visit_parameters(auto& self, const auto& visit) {
        detail::FixedNorm<Scalar>::visit_parameters(self.norm_, visit);
        visit(self.ramps_.knots);
        visit(self.usual_pasts_);
        Network::visit_parameters(self.learning_, visit);
        Network::visit_parameters(self.averaged_, visit);
        visit(self.steps_);
    }

private:
    static constexpr Index ramp_steps = 8;

    struct Network {
        using Scalar = Number;
        std::vector<Linear<Scalar>> layers;  // W1 to W4

        static void visit_parameters(auto& self, const auto& visit) {
            for (auto& layer : self.layers) {
                Linear<Scalar>::visit_parameters(layer, visit);
            }
        }
    };

    static HistoryShape with_mean(HistoryShape shape) {
        shape.outputs = std::max<Index>(shape.outputs, 2);
        return shape;
    }

    [[nodiscard]] std::vector<Index> find_pasts() const {
        std::vector<Index> places;
        for (Index n = 0; n < channels_.width() && shape_.scale.adds_up; ++n) {
            if (channels_.summaries()[n].past_answer) {
                places.push_back(n);
            }
        }
        return places;
    }

    [[nodiscard]] Scalar past(const Batch& batch, Vertex row, std::size_t k) const {
        constexpr Scalar most = 60;  // so that one absurd amount cannot overflow
        return std::max(std::exp(std::min((*batch.summaries)(row, pasts_[k]), most)) - 1,
                        Scalar{0});
    }

    /// Returns the logarithm of the mean, and turns `terms` into their shares of it.
    Scalar mix(const Batch& batch, Vertex row, Scalar* terms) const {
        constexpr Scalar negligible = -30;
        const std::span all(terms, pasts_.size() + 1);
        const Scalar most = std::ranges::max(all);
        Scalar sum = 0;
        for (Index k = 0; k < std::ssize(all); ++k) {
            sum += all[k] = std::exp(std::max(all[k] - most, negligible)) *
                            (k > 0 ? past(batch, row, k - 1) / usual_pasts_.value(0, k - 1) : 1);
        }
        for (Scalar& term : all) {
            term /= sum;
        }
        return most + std::log(sum / static_cast<Scalar>(all.size()));
    }

    [[nodiscard]] Network make_network(const std::string& prefix, bool learned) const {
        Random random(options_.seed);
        const Index hidden = detail::require_width(options_.hidden, "the hidden width");
        const Index inputs = channels_.width() + ramps_.width();
        const Index second = (hidden + 1) / 2;
        const Index outputs = shape_.outputs + std::ssize(pasts_);
        Network network{{{prefix + "first", inputs, hidden, random},
                         {prefix + "second", hidden, second, random},
                         {prefix + "last", second, outputs, random},
                         {prefix + "direct", inputs, outputs, random}}};
        // Random weights on many columns are noise that few examples could never train away.
        for (const auto& [layer, factor] :
             {std::pair(0, 0.3), std::pair(2, 0.3), std::pair(3, 0.0)}) {
            parameters(network.layers[layer])[0]->value *= static_cast<Scalar>(factor);
        }
        for (Parameter<Scalar>* parameter : parameters(network)) {
            parameter->learned = learned;
        }
        return network;
    }

    Options options_;
    HistoryShape shape_;
    detail::WindowChannels channels_;
    std::vector<Index> pasts_;  // the summaries that a mean is mixed from
    detail::FixedNorm<Scalar> norm_;
    detail::Ramps<Scalar> ramps_;
    Parameter<Scalar> usual_pasts_;
    Network learning_;
    Network averaged_;
    Parameter<Scalar> steps_{"averaged.steps", 1, 1};
};

}  // namespace hgnn
