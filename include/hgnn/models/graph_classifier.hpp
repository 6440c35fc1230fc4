// The stack that the graph classifiers share: message-passing layers, a readout of the input and
// of every layer, side by side, and a linear classifier.
#pragma once

#include <algorithm>
#include <concepts>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "hgnn/models/graph_model.hpp"
#include "hgnn/models/hooks.hpp"
#include "hgnn/nn/dropout.hpp"
#include "hgnn/nn/linear.hpp"
#include "hgnn/nn/propagate.hpp"

namespace hgnn::detail {

template <class Options>
Options made_for(const GraphShape& shape, Options options) {
    options.relations = shape.relations;
    return with_classes(options, shape.outputs);
}

template <class L>
concept GraphLayer =
    HasParameters<L> && requires(L& layer, typename L::State& state,
                                 std::span<const Propagation<typename L::Scalar>> relations,
                                 const ConstMatrixRef<typename L::Scalar>& values) {
        layer.forward(relations, values, Pass{}, state);
        layer.backward(relations, values, state, values);
        { layer.out() } -> std::convertible_to<Index>;
    };

struct GraphClassifierOptions {
    Index classes;
    Index layers;
    double dropout;
};

/// Its public members are part of the interface of the models that derive from it.
template <GraphLayer Layer>
class GraphClassifier {
public:
    using Scalar = typename Layer::Scalar;
    using Batch = GraphBatch<Scalar>;

    static constexpr UsualTraining usual_training = graph_training;

    /// The activations of one pass. Its members are internal.
    struct State {
        Pass pass;
        std::vector<typename Layer::State> layers;
        Buffer<Scalar> embeddings;
        Buffer<Scalar> logits;
        Buffer<Scalar> embedding_gradient;
        Buffer<Scalar> output_gradient;
        Buffer<Scalar> input_gradient;
        Buffer<Scalar> scratch;
    };

    [[nodiscard]] Index classes() const { return classifier_.out(); }

    /// The logits, graphs x classes. They live in `state`.
    Eigen::Map<const Matrix<Scalar>> forward(const Batch& batch, const Pass& pass,
                                             State& state) const {
        require(batch.features.cols() == in_, "the batch was not made by this model");
        state.pass = pass;
        state.layers.resize(layers_.size());
        auto embeddings = state.embeddings.resize(batch.readout.forward.rows(), classifier_.in());
        propagate<Scalar>(batch.readout, batch.features, embeddings.leftCols(in_));
        for (Index n = 0; n < std::ssize(layers_); ++n) {
            layers_[n].forward(batch.relations, input_of(n, batch, state), pass, state.layers[n]);
            propagate<Scalar>(batch.readout, state.layers[n].output.view(), part_of(embeddings, n));
        }
        dropout<Scalar>(embeddings, dropout_, pass);
        classifier_.forward(embeddings, state.logits.resize(embeddings.rows(), classes()));
        return std::as_const(state.logits).view();
    }

    /// Adds to the parameters' gradients, after a training pass over the same batch.
    void backward(const Batch& batch, State& state, const ConstMatrixRef<Scalar>& logit_gradient) {
        require(state.pass.training && state.layers.size() == layers_.size(),
                "backward must follow a training pass over the same batch");
        auto gradient = state.embedding_gradient.resize(state.embeddings.rows(), classifier_.in());
        classifier_.backward(state.embeddings.view(), logit_gradient, gradient);
        dropout<Scalar>(gradient, dropout_, state.pass);
        state.output_gradient.resize(batch.features.rows(), hidden()).setZero();
        for (Index n = std::ssize(layers_) - 1; n >= 0; --n) {
            propagate_backward<Scalar>(batch.readout, part_of(gradient, n), state.scratch,
                                       state.output_gradient.view());
            std::optional<MatrixRef<Scalar>> input_gradient;
            if (n > 0) {
                input_gradient.emplace(state.input_gradient.resize(batch.features.rows(), hidden()))
                    .setZero();
            }
            layers_[n].backward(batch.relations, input_of(n, batch, state), state.layers[n],
                                state.output_gradient.view(), input_gradient);
            std::swap(state.output_gradient, state.input_gradient);
        }
    }

    /// Keeps the statistics of the training pass in `state` for inference.
    void after_step(const State& state) {
        if constexpr (hooks::AfterStep<Layer>) {
            for (std::size_t n = 0; n < layers_.size(); ++n) {
                layers_[n].after_step(state.layers.at(n));
            }
        }
    }

    /// What the classifier reads of each graph, after forward.
    [[nodiscard]] static Eigen::Map<const Matrix<Scalar>> embeddings(const State& state) {
        return state.embeddings.view();
    }

    static void visit_parameters(auto& self, const auto& visit) {
        for (auto& layer : self.layers_) {
            Layer::visit_parameters(layer, visit);
        }
        Linear<Scalar>::visit_parameters(self.classifier_, visit);
    }

protected:
    GraphClassifier(Index in, const GraphClassifierOptions& options, const auto& layer_options,
                    Random random)
        : in_(require_width(in, "the width of the features")),
          dropout_(options.dropout),
          layers_(make_layers(options.layers, layer_options, random)),
          classifier_("classifier", in + options.layers * hidden(),
                      require_width(options.classes, "the number of classes"), random) {
        require_dropout_rate(dropout_);
        // Sums over whole graphs are large, and would make random weights confidently wrong.
        parameters(classifier_)[0]->value *= static_cast<Scalar>(0.01);
    }

private:
    std::vector<Layer> make_layers(Index count, const auto& options, Random& random) const {
        require_between(count, 1, 64, "the number of layers");
        std::vector<Layer> layers;
        layers.reserve(count);
        for (Index n = 0; n < count; ++n) {
            layers.emplace_back(concat("layer.", n), n == 0 ? in_ : layers[0].out(), options,
                                random);
        }
        return layers;
    }

    [[nodiscard]] Index hidden() const { return layers_[0].out(); }

    [[nodiscard]] MatrixRef<Scalar> part_of(MatrixRef<Scalar> embeddings, Index layer) const {
        return embeddings.middleCols(in_ + layer * hidden(), hidden());
    }
    static ConstMatrixRef<Scalar> input_of(Index layer, const Batch& batch, const State& state) {
        if (layer == 0) {
            return batch.features;
        }
        return state.layers[layer - 1].output.view();
    }

    Index in_;
    double dropout_;
    std::vector<Layer> layers_;
    Linear<Scalar> classifier_;
};

}  // namespace hgnn::detail
