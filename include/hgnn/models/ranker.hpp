// The model for lists. Walks and traits bring candidates (see pair_inputs.hpp), and a small dense
// network gives each its chance. It has no parameter for any one vertex, so it serves new ones.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "hgnn/inputs/pair_inputs.hpp"
#include "hgnn/models/list_model.hpp"
#include "hgnn/nn/activation.hpp"
#include "hgnn/nn/fixed_norm.hpp"
#include "hgnn/nn/linear.hpp"
#include "hgnn/nn/running_mean.hpp"

namespace hgnn {

struct RankerOptions {
    Index hidden = 64;
    std::uint64_t seed = 0;  ///< of the initial weights

    static void visit_fields(auto& self, const auto& visit) {
        visit("hidden", self.hidden);
        visit("seed", self.seed);
    }
};

/// With z a row of inputs, standardised and soft-limited, the logit is ReLU(ReLU(z W1) W2) W3.
/// Inference uses a running mean of the weights.
template <Real Number>
class Ranker {
public:
    using Scalar = Number;
    using Options = RankerOptions;
    using Batch = InputRows<Scalar>;
    static constexpr std::string_view name = "ranker";
    static constexpr UsualTraining usual_training = detail::ranker_training;

    /// The activations of one pass. Its members are internal.
    struct State {
        bool training = false;
        std::array<Buffer<Scalar>, 4> values;  // z, and the output of each layer
        std::array<Buffer<Scalar>, 2> gradients;
    };

    Ranker(const ListShape& shape, const Options& options)
        : options_(options),
          width_(detail::PairLayout(shape).width),
          norm_("inputs", width_),
          learning_(make_network("", true)),
          averaged_(make_network("averaged.", false)) {
        steps_.learned = false;
    }

    [[nodiscard]] const Options& options() const { return options_; }
    [[nodiscard]] const Matrix<Scalar>& usual_inputs() const { return norm_.shift.value; }

    /// Standardises each input by the training rows. `fit` calls it.
    void calibrate(const Batch& batch) {
        constexpr double least_variance = 0.01;  // so that a rare input is not blown up
        detail::Moments moments(width_);
        const std::size_t stride = batch.rows.size() / 50'000 + 1;
        for (std::size_t n = 0; n < batch.rows.size(); n += stride) {
            moments.add<Scalar>(batch.inputs->middleRows(batch.rows[n], 1));
        }
        norm_.shift.value = moments.mean().template cast<Scalar>();
        norm_.scale.value =
            ((moments.mean_square() - moments.mean().square()).max(0) + least_variance)
                .rsqrt()
                .template cast<Scalar>();
    }

    /// Rows x 1. They live in `state`.
    ConstMatrixRef<Scalar> forward(const Batch& batch, const Pass& pass, State& state) const {
        detail::require(batch.inputs != nullptr && batch.inputs->cols() == width_,
                        "shape mismatch: the ranker reads rows of ", width_, " inputs");
        state.training = pass.training;
        auto input = state.values[0].resize(std::ssize(batch.rows), width_);
        for (Index n = 0; n < input.rows(); ++n) {
            detail::require_in_range(batch.rows[n], batch.inputs->rows(), "row");
            input.row(n) = (batch.inputs->row(batch.rows[n]) - norm_.shift.value.row(0))
                               .cwiseProduct(norm_.scale.value.row(0));
        }
        detail::soft_limit(input.size(), input.data());
        const Network& network = pass.training ? learning_ : averaged_;
        for (const Index n : {0, 1, 2}) {
            auto output = state.values[n + 1].resize(input.rows(), network.layers[n].out());
            network.layers[n].forward(state.values[n].view(), output);
            detail::activate(n < 2 ? Activation::relu : Activation::identity, output.size(),
                             output.data());
        }
        return state.values[3].view();
    }

    /// Adds to the parameters' gradients, after a training pass over the same batch.
    void backward(const Batch& /*batch*/, State& state,
                  const ConstMatrixRef<Scalar>& output_gradient) {
        detail::require(state.training, "backward must follow a training pass");
        for (const Index n : {2, 1}) {
            const Buffer<Scalar>& input = state.values[n];
            learning_.layers[n].backward(
                input.view(),
                n == 2 ? output_gradient : ConstMatrixRef<Scalar>(state.gradients[1].view()),
                state.gradients[n - 1].resize(input.rows(), input.cols()));
            detail::scale_by_slope(Activation::relu, input, state.gradients[n - 1]);
        }
        learning_.layers[0].backward(state.values[0].view(), state.gradients[0].view());
    }

    void after_step(const State& /*state*/) {
        detail::follow_weights(learning_, averaged_, steps_);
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
        std::vector<Linear<Scalar>> layers;

        static void visit_parameters(auto& self, const auto& visit) {
            for (auto& layer : self.layers) {
                Linear<Scalar>::visit_parameters(layer, visit);
            }
        }
    };

    [[nodiscard]] Network make_network(const std::string& prefix, bool learned) const {
        Random random(options_.seed);
        const Index hidden = detail::require_width(options_.hidden, "the hidden width");
        Network network{{{prefix + "first", width_, hidden, random},
                         {prefix + "second", hidden, (hidden + 1) / 2, random},
                         {prefix + "last", (hidden + 1) / 2, 1, random}}};
        // Random weights on many columns are noise that few examples could never train away.
        parameters(network)[0]->value *= static_cast<Scalar>(0.3);
        for (Parameter<Scalar>* parameter : parameters(network)) {
            parameter->learned = learned;
        }
        return network;
    }

    Options options_;
    Index width_;
    detail::FixedNorm<Scalar> norm_;
    Network learning_;
    Network averaged_;
    Parameter<Scalar> steps_{"averaged.steps", 1, 1};
};

}  // namespace hgnn
