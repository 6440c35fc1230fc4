// GAT: Petar Velickovic et al., "Graph attention networks", ICLR 2018.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/models/gat/layer_blocks.hpp"
#include "hgnn/models/hooks.hpp"
#include "hgnn/nn/dropout.hpp"
#include "hgnn/nn/feature_input.hpp"
#include "hgnn/nn/graph_attention.hpp"

namespace hgnn {

/// The defaults are the paper's for Cora.
struct GatOptions {
    Index classes = 0;
    Index hidden = 8;  ///< the width of one head of a hidden layer
    Index heads = 8;   ///< of the hidden layers, side by side; the last layer has one
    Index layers = 2;
    Index projection = 128;  ///< the common width, where the types' features differ in width
    double dropout = 0.6;    ///< on the input of every layer
    double attention_dropout = 0.6;
    std::uint64_t seed = 0;  ///< of the initial weights and the samples
    Index neighbors = 0;     ///< the most that a vertex reads in one relation; 0 is all
    double max_norm = 0;     ///< see FeatureInputOptions

    static void visit_fields(auto& self, const auto& visit) {
        visit("classes", self.classes);
        visit("hidden", self.hidden);
        visit("heads", self.heads);
        visit("projection", self.projection);
        visit("dropout", self.dropout);
        visit("attention_dropout", self.attention_dropout);
        visit("seed", self.seed);
        visit("max_norm", self.max_norm, self.max_norm > 0);
        visit("layers", self.layers);
        visit("neighbors", self.neighbors, self.neighbors != 0);
    }
};

/// Layers of graph attention with ELU between them, the last of which gives the logits. Edge types
/// and directions are ignored, and every vertex has a self-loop.
template <Real Number>
class Gat {
public:
    using Scalar = Number;
    using Options = GatOptions;
    using Batch = VertexBatch<Scalar>;

    static constexpr std::string_view name = "gat";
    static constexpr Index planned_batch_size = 512;
    static constexpr UsualTraining usual_training = detail::attention_training;

    [[nodiscard]] static Options usual_options(Options options) {
        options.attention_dropout = detail::usual_attention_dropout;
        options.max_norm = detail::usual_max_norm;
        return options;
    }

    /// The activations of one pass. Its members are internal.
    struct State {
        Pass pass;
        typename FeatureInput<Scalar>::State input;
        std::vector<typename GraphAttention<Scalar>::State> layers;
        std::vector<Buffer<Scalar>> dropped;  // the input of each layer after the first
        Buffer<Scalar> embeddings;
        Buffer<Scalar> logits;
        typename GraphAttention<Scalar>::Scratch scratch;
        Buffer<Scalar> output_gradient;
        Buffer<Scalar> input_gradient;
    };

    Gat(Schema schema, std::vector<Index> feature_widths, const Options& options)
        : Gat(std::move(schema), std::move(feature_widths), options, Random(options.seed)) {}
    Gat(const VertexShape& shape, const Options& options)
        : Gat(shape.schema(), shape.feature_widths, detail::with_classes(options, shape.outputs)) {}

    [[nodiscard]] std::optional<Index> reach() const {
        return options_.neighbors == 0 ? std::optional(options_.layers) : std::nullopt;
    }
    [[nodiscard]] const Options& options() const { return options_; }
    [[nodiscard]] const Schema& schema() const { return schema_; }
    [[nodiscard]] const std::vector<Index>& feature_widths() const {
        return input_.feature_widths();
    }
    [[nodiscard]] Index classes() const { return options_.classes; }

    /// Each layer computes only the vertices that the next one reads.
    [[nodiscard]] Batch batch(const HeteroGraph& graph, const Features<Scalar>& features,
                              const BatchRequest& request) const {
        detail::require_schema(graph, schema_);
        Batch made;
        auto rows = detail::choose_rows(graph, features, request, Scope::batch, made);
        auto stack = detail::LayerSampler(graph, options_.neighbors, options_.seed, request)
                         .stack(std::move(rows), options_.layers);
        made.inputs = std::move(stack.inputs);
        for (detail::LayerEdges& layer : stack.layers) {
            made.blocks.push_back(detail::untyped_block(std::move(layer), request.purpose));
        }
        return made;
    }
    [[nodiscard]] Batch batch(const HeteroGraph&, const Features<Scalar>&&,
                              const BatchRequest&) const = delete;

    /// The logits, vertices asked for x classes. They live in `state`.
    Eigen::Map<const Matrix<Scalar>> forward(const Batch& batch, const Pass& pass,
                                             State& state) const {
        detail::require(batch.blocks.size() == layers_.size(),
                        "the batch was not made by this model");
        state.pass = pass;
        state.layers.resize(layers_.size());
        state.dropped.resize(layers_.size());
        input_.forward(batch, pass.part(-1), state.input);
        for (Index n = 0; n < options_.layers; ++n) {
            if (n > 0) {
                const auto below = state.layers[n - 1].output.view();
                state.dropped[n].resize(below.rows(), below.cols()) = below;
                dropout<Scalar>(state.dropped[n].view(), options_.dropout, dropout_pass(state, n));
            }
            layers_[n].forward(batch.blocks[n], input_of(n, state), pass.part(n), state.layers[n]);
        }
        detail::gather_rows<Scalar>(state.layers.back().output.view(), batch.outputs, state.logits);
        const auto last_input = input_of(options_.layers - 1, state);
        auto embeddings = state.embeddings.resize(state.logits.rows(), last_input.cols());
        for (Index n = 0; n < embeddings.rows(); ++n) {
            embeddings.row(n) = last_input.row(batch.blocks.back().self[batch.outputs[n]]);
        }
        return std::as_const(state.logits).view();
    }

    /// Adds to the parameters' gradients, after a training pass over the same batch.
    void backward(const Batch& batch, State& state, const ConstMatrixRef<Scalar>& logit_gradient) {
        detail::require(state.pass.training && batch.blocks.size() == layers_.size(),
                        "backward must follow a training pass over the same batch");
        detail::scatter_rows<Scalar>(
            logit_gradient, batch.outputs,
            state.output_gradient.resize(state.layers.back().output.rows(), classes()));
        for (Index n = options_.layers - 1; n >= 0; --n) {
            const auto input = input_of(n, state);
            std::optional<MatrixRef<Scalar>> input_gradient;
            if (n > 0 || input_.learns()) {
                input_gradient.emplace(state.input_gradient.resize(input.rows(), input.cols()))
                    .setZero();
            }
            layers_[n].backward(batch.blocks[n], input, state.layers[n],
                                state.output_gradient.view(), state.scratch, input_gradient);
            if (n > 0) {
                dropout<Scalar>(*input_gradient, options_.dropout, dropout_pass(state, n));
                std::swap(state.output_gradient, state.input_gradient);
            } else if (input_gradient) {
                input_.backward(state.input, *input_gradient);
            }
        }
    }

    /// What the last layer reads for the vertices asked for, after forward.
    [[nodiscard]] static Eigen::Map<const Matrix<Scalar>> embeddings(const State& state) {
        return state.embeddings.view();
    }

    /// After forward: the last layer's attention for the n-th vertex asked for, as one relation.
    [[nodiscard]] std::vector<RelationAttention> attention(const Batch& batch, const State& state,
                                                           Index n) const {
        detail::require_in_range(n, std::ssize(batch.outputs), "output");
        // The rows of a layer are the sources of the next, so following each one's own column
        // leads back to the input.
        std::vector<TypedVertex> vertices = batch.inputs;
        for (Index layer = 0; layer + 1 < options_.layers; ++layer) {
            std::vector<TypedVertex> rows;
            for (const Vertex own : batch.blocks.at(layer).self) {
                rows.push_back(vertices[own]);
            }
            vertices = std::move(rows);
        }
        const Block& last = batch.blocks.back();
        const auto alpha = GraphAttention<Scalar>::coefficients(
            last, state.layers.at(layers_.size() - 1), batch.outputs[n]);
        return {
            {"any edge", 1, detail::weighted_neighbors(last, batch.outputs[n], vertices, alpha)}};
    }

    static void visit_parameters(auto& self, const auto& visit) {
        FeatureInput<Scalar>::visit_parameters(self.input_, visit);
        for (auto& layer : self.layers_) {
            GraphAttention<Scalar>::visit_parameters(layer, visit);
        }
    }

private:
    Gat(Schema schema, std::vector<Index> widths, const Options& options, Random random)
        : options_(options),
          schema_(std::move(schema)),
          input_(schema_, std::move(widths),
                 {.projection = options.projection,
                  .dropout = options.dropout,
                  .max_norm = options.max_norm},
                 random) {
        constexpr Index most_layers = 64;
        detail::require_between(options.layers, 1, most_layers, "the number of layers");
        detail::require_width(options.classes, "the number of classes");
        for (Index n = 0; n < options.layers; ++n) {
            const bool last = n + 1 == options.layers;
            const GraphAttentionOptions layer{
                .heads = last ? 1 : options.heads,
                .head_width = last ? options.classes : options.hidden,
                .activation = last ? Activation::identity : Activation::elu,
                .bias = true,
                .attention_dropout = options.attention_dropout};
            layers_.emplace_back(detail::concat("layer.", n),
                                 n == 0 ? input_.width() : layers_.back().width(), layer, random);
        }
    }

    static Eigen::Map<const Matrix<Scalar>> input_of(Index layer, const State& state) {
        return layer == 0 ? state.input.output.view() : state.dropped[layer].view();
    }
    static Pass dropout_pass(const State& state, Index layer) {
        return state.pass.part(-1 - layer);
    }

    Options options_;
    Schema schema_;
    FeatureInput<Scalar> input_;
    std::vector<GraphAttention<Scalar>> layers_;
};

}  // namespace hgnn
