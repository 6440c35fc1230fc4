// What R-GCN, HGT, Simple-HGN, GTN and HetGNN share: batches, the projection of the features, and
// picking the vertices that were asked for. Each of them supplies the network in between.
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "hgnn/models/hooks.hpp"
#include "hgnn/models/layered/slot_blocks.hpp"
#include "hgnn/nn/feature_input.hpp"
#include "hgnn/nn/gather.hpp"

namespace hgnn::detail {

inline constexpr UsualTraining layered_training{
    .patience = 30, .weight_decay = 0, .decoupled_decay = 1};

/// The fields that the options of all these models have.
void visit_layered_fields(auto& options, const auto& visit) {
    visit("classes", options.classes);
    visit("hidden", options.hidden);
    visit("dropout", options.dropout);
    visit("neighbors", options.neighbors);
    visit("seed", options.seed);
}

inline Index require_layers(Index layers) {
    require_between(layers, 1, 64, "`layers`");
    return layers;
}

/// The blocks of the layers for some rows, and the vertices that the first one reads.
template <class Block>
std::vector<Block> sampled_blocks(const HeteroGraph& graph, std::vector<Vertex> rows,
                                  const BatchRequest& request, const auto& options,
                                  std::vector<TypedVertex>& inputs, const auto&... more) {
    LayerStack stack = LayerSampler(graph, options.neighbors, options.seed, request)
                           .stack(std::move(rows), options.layers);
    inputs = std::move(stack.inputs);
    std::vector<Block> blocks;
    blocks.reserve(stack.layers.size());
    for (LayerEdges& layer : stack.layers) {
        blocks.emplace_back(std::move(layer), request.purpose, more...);
    }
    return blocks;
}

/// blocks(graph, rows, request, inputs) makes what the network reads for these global rows, and
/// lists the vertices of its input. forward may change that input, and fills State::logits and
/// State::embeddings for the rows. backward gets the input as forward left it, and turns the
/// gradient of the logits into that of the input.
template <class N>
concept LayeredNetwork =
    HasParameters<N> &&
    requires(N& network, const typename N::Options& options, const HeteroGraph& graph,
             std::vector<TypedVertex>& inputs, const typename N::Blocks& blocks,
             Buffer<typename N::Scalar>& matrix, typename N::State& state, Random& random) {
        { N::input_options(options) } -> std::same_as<FeatureInputOptions>;
        N(graph.schema(), Index(), options, random);
        { network.blocks(graph, {}, BatchRequest(), inputs) } -> std::same_as<typename N::Blocks>;
        network.forward(blocks, matrix, Pass(), state);
        network.backward(blocks, matrix, Pass(), state, matrix);
    };

/// Its public members are part of the interface of the models that derive from it.
template <LayeredNetwork Network>
class LayeredModel {
public:
    using Scalar = typename Network::Scalar;
    using Options = typename Network::Options;

    static constexpr Index usual_batch_size = 2048;
    static constexpr UsualTraining usual_training = layered_training;

    /// Its members are internal.
    struct Batch {
        VertexBatch<Scalar> vertices{};
        typename Network::Blocks blocks{};
        bool trainable = false;
    };

    /// The activations of one pass. Its members are internal.
    struct State {
        Pass pass;
        typename FeatureInput<Scalar>::State input;
        typename Network::State network;
        Buffer<Scalar> logits;
        Buffer<Scalar> embeddings;
        Buffer<Scalar> gradient;
    };

    LayeredModel(Schema schema, std::vector<Index> feature_widths, const Options& options)
        : LayeredModel(std::move(schema), std::move(feature_widths), options,
                       Random(options.seed)) {}
    LayeredModel(const VertexShape& shape, const Options& options)
        : LayeredModel(shape.schema(), shape.feature_widths, with_classes(options, shape.outputs)) {
    }

    [[nodiscard]] const Options& options() const { return options_; }
    [[nodiscard]] const Schema& schema() const { return schema_; }
    [[nodiscard]] const std::vector<Index>& feature_widths() const {
        return input_.feature_widths();
    }
    [[nodiscard]] Index classes() const { return options_.classes; }

    /// A sample of neighbours goes by the vertices' numbers, and so by the whole graph.
    [[nodiscard]] std::optional<Index> reach() const {
        if constexpr (requires { options_.layers; }) {
            return options_.neighbors == 0 ? std::optional(options_.layers) : std::nullopt;
        } else {
            return std::nullopt;
        }
    }

    /// Of several classes at once. Under one half, since F1 gains more from a hit than it loses by
    /// a false alarm.
    [[nodiscard]] static double threshold() { return 0.4; }

    [[nodiscard]] Batch batch(const HeteroGraph& graph, const Features<Scalar>& features,
                              const BatchRequest& request) const {
        require_schema(graph, schema_);
        Batch made{.trainable = request.purpose == Purpose::training};
        auto rows = choose_rows(graph, features, request, Scope::batch, made.vertices);
        made.blocks = network_.blocks(graph, std::move(rows), request, made.vertices.inputs);
        return made;
    }
    [[nodiscard]] Batch batch(const HeteroGraph&, const Features<Scalar>&&,
                              const BatchRequest&) const = delete;

    /// The logits, vertices asked for x classes. They live in `state`.
    Eigen::Map<const Matrix<Scalar>> forward(const Batch& batch, const Pass& pass,
                                             State& state) const {
        if constexpr (requires { options_.layers; }) {
            require(std::ssize(batch.blocks) == options_.layers,
                    "the batch was not made by this model");
        }
        state.pass = pass;
        input_.forward(batch.vertices, pass.part(-1), state.input);
        network_.forward(batch.blocks, state.input.output, pass, state.network);
        gather_rows<Scalar>(state.network.logits.view(), batch.vertices.outputs, state.logits);
        gather_rows<Scalar>(state.network.embeddings.view(), batch.vertices.outputs,
                            state.embeddings);
        return std::as_const(state.logits).view();
    }

    /// Adds to the parameters' gradients, after a training pass over the same batch.
    void backward(const Batch& batch, State& state, const ConstMatrixRef<Scalar>& logit_gradient) {
        require(state.pass.training && batch.trainable,
                "backward must follow a training pass over a batch that was made for training");
        scatter_rows<Scalar>(logit_gradient, batch.vertices.outputs,
                             state.gradient.resize(state.network.logits.rows(), classes()));
        network_.backward(batch.blocks, state.input.output, state.pass, state.network,
                          state.gradient);
        input_.backward(state.input, state.gradient.view());
    }

    /// What the last layer reads for the vertices asked for, after forward.
    [[nodiscard]] static Eigen::Map<const Matrix<Scalar>> embeddings(const State& state) {
        return state.embeddings.view();
    }

    static void visit_parameters(auto& self, const auto& visit) {
        FeatureInput<Scalar>::visit_parameters(self.input_, visit);
        Network::visit_parameters(self.network_, visit);
    }

private:
    LayeredModel(Schema schema, std::vector<Index> widths, const Options& options, Random random)
        : options_(checked(options)),
          schema_(std::move(schema)),
          input_(schema_, std::move(widths), Network::input_options(options), random),
          network_(schema_, input_.width(), options, random) {}

    static Options checked(const Options& options) {
        require_width(options.classes, "the number of classes");
        require_width(options.hidden, "`hidden`");
        if constexpr (requires { options.heads; }) {
            require_between(options.heads, 1, 1024, "`heads`");
        }
        require(options.neighbors >= 0, "`neighbors` must not be negative, got ",
                options.neighbors);
        require_dropout_rate(options.dropout);
        return options;
    }

    Options options_;
    Schema schema_;
    FeatureInput<Scalar> input_;
    Network network_;
};

}  // namespace hgnn::detail
