// The stack that REGATHER and HAN share: attention over neighbours within each relation, attention
// over the relations, and a linear classifier.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/models/hooks.hpp"
#include "hgnn/nn/feature_input.hpp"
#include "hgnn/nn/graph_attention.hpp"
#include "hgnn/nn/linear.hpp"
#include "hgnn/nn/semantic_attention.hpp"
#include "hgnn/relations/relation_blocks.hpp"

namespace hgnn::detail {

struct TwoLevelOptions {
    Index classes;
    FeatureInputOptions input;
    GraphAttentionOptions attention;
    Index semantic_width;
    Scope scope;
    bool self_loops;
    RowLimit neighbors;
    const char* advice;  ///< see RelationBudget
};

/// Its public members are part of the interface of the models that derive from it.
template <Real Number>
class TwoLevelModel {
public:
    using Scalar = Number;
    using Batch = VertexBatch<Scalar>;

    static constexpr bool trains_in_teams = true;

    /// The activations of one pass. Its members are internal.
    struct State {
        bool training = false;
        typename FeatureInput<Scalar>::State input;
        std::vector<typename GraphAttention<Scalar>::State> relations;
        typename SemanticAttention<Scalar>::State semantic;
        Buffer<Scalar> embeddings;
        Buffer<Scalar> logits;
        typename GraphAttention<Scalar>::Scratch scratch;
        Buffer<Scalar> embedding_gradient;
        Buffer<Scalar> mix_gradient;
        Buffer<Scalar> input_gradient;
    };

    [[nodiscard]] const RelationPaths& paths() const { return paths_; }
    [[nodiscard]] const Schema& schema() const { return paths_.schema(); }
    [[nodiscard]] const std::vector<Index>& feature_widths() const {
        return input_.feature_widths();
    }
    [[nodiscard]] Index classes() const { return classifier_.out(); }

    /// A sample of neighbours goes by the vertices' numbers, and so by the whole graph.
    [[nodiscard]] std::optional<Index> reach() const {
        return neighbors_.entries == 0 ? std::optional(paths_.order()) : std::nullopt;
    }

    /// beta, in the order of paths(): that of the last training step or
    /// update_relation_weights.
    [[nodiscard]] std::vector<double> relation_weights() const {
        return {semantic_.beta().data(), semantic_.beta().data() + paths_.size()};
    }

    /// Sets the beta that inference uses from one pass without dropout over all vertices of `type`.
    /// PyG's HANConv computes this beta in every pass.
    void update_relation_weights(const HeteroGraph& graph, const Features<Scalar>& features,
                                 std::string_view type,
                                 std::size_t memory_budget = default_memory_budget) {
        std::vector<Vertex> vertices(graph.vertex_count(type));
        require(!vertices.empty(), "there is no vertex of type '", type, "' to average over");
        std::iota(vertices.begin(), vertices.end(), 0);
        State state;
        forward(batch(graph, features, {type, vertices, Purpose::inference, memory_budget}), {},
                state);
        // This layer has no dropout: a training pass differs only in computing beta from its rows.
        semantic_.forward(relation_outputs(state), {.training = true}, state.semantic);
        require<NumericError>(std::ranges::all_of(state.semantic.beta,
                                                  [](double beta) { return std::isfinite(beta); }),
                              "the relations' weights are not finite; the features are too large");
        semantic_.keep_beta(state.semantic);
    }

    /// Expands the relations for the vertices asked for, and in training for the rest of the scope.
    [[nodiscard]] Batch batch(const HeteroGraph& graph, const Features<Scalar>& features,
                              const BatchRequest& request) const {
        const bool training = request.purpose == Purpose::training;
        Batch made;
        const auto rows =
            choose_rows(graph, features, request, training ? scope_ : Scope::batch, made);
        RowLimit limit = neighbors_;
        limit.seed = derive_seed(limit.seed, request.seed);
        BlockPlan plan{{.self_loops = self_loops_, .trainable = training},
                       limit,
                       request.memory_budget,
                       request.divisible ? advice_ : "Sample `neighbors`"};
        if (request.team != nullptr) {
            made.share =
                Share(*request.team, relation_costs(graph, paths_, rows, plan, layers_[0].width()));
        }
        if (request.compact) {
            plan.least_group = least_group(request.purpose, layers_[0].heads());
        }
        made.blocks = relation_blocks(graph, paths_, rows, plan, made.share);
        made.inputs = number_inputs(graph, made.blocks, made.share);
        return made;
    }
    [[nodiscard]] Batch batch(const HeteroGraph&, const Features<Scalar>&&,
                              const BatchRequest&) const = delete;

    /// The logits, vertices asked for x classes. They live in `state`.
    Eigen::Map<const Matrix<Scalar>> forward(const Batch& batch, const Pass& pass,
                                             State& state) const {
        require(batch.blocks.size() == layers_.size(), "the batch was not made by this model");
        state.training = pass.training;
        state.relations.resize(layers_.size());
        input_.forward(batch, pass.part(-1), state.input);
        for (Index r = 0; r < paths_.size(); ++r) {
            if (batch.share.has(r)) {
                layers_[r].forward(batch.blocks[r], state.input.output.view(), pass.part(r),
                                   state.relations[r]);
            } else {
                state.relations[r] = {};  // it may have been in the share of an earlier batch
            }
        }
        state.semantic.share = batch.share;
        semantic_.forward(relation_outputs(state), pass, state.semantic);
        gather_rows<Scalar>(state.semantic.output.view(), batch.outputs, state.embeddings);
        classifier_.forward(state.embeddings.view(),
                            state.logits.resize(state.embeddings.rows(), classes()));
        return std::as_const(state.logits).view();
    }

    /// Adds to the parameters' gradients, after a training pass over the same batch. In a team they
    /// must start at zero, and every member gets all of them.
    void backward(const Batch& batch, State& state, const ConstMatrixRef<Scalar>& logit_gradient) {
        require(state.training && batch.blocks.size() == layers_.size(),
                "backward must follow a training pass over the same batch");
        const auto input = state.input.output.view();
        auto embedding_gradient =
            state.embedding_gradient.resize(state.embeddings.rows(), classifier_.in());
        classifier_.backward(state.embeddings.view(), logit_gradient, embedding_gradient);
        auto mix_gradient =
            state.mix_gradient.resize(state.semantic.output.rows(), classifier_.in());
        scatter_rows<Scalar>(embedding_gradient, batch.outputs, mix_gradient);

        std::optional<MatrixRef<Scalar>> input_gradient;
        if (input_.learns()) {
            input_gradient.emplace(state.input_gradient.resize(input.rows(), input.cols()))
                .setZero();
        }
        semantic_.backward(relation_outputs(state), state.semantic, mix_gradient,
                           [&](Index r, const ConstMatrixRef<Scalar>& gradient) {
                               layers_[r].backward(batch.blocks[r], input, state.relations[r],
                                                   gradient, state.scratch, input_gradient);
                           });
        if (input_gradient) {
            input_.backward(state.input, *input_gradient);
        }
        // Every member has the classifier's whole gradient already.
        visit_encoder(*this, [&](auto& parameter) { batch.share.sum(parameter.gradient); });
    }

    /// Keeps the beta of the training pass in `state` for inference.
    void after_step(const State& state) { semantic_.keep_beta(state.semantic); }

    /// The learned vectors Z of the vertices asked for, after forward.
    [[nodiscard]] static Eigen::Map<const Matrix<Scalar>> embeddings(const State& state) {
        return state.embeddings.view();
    }

    /// After forward: the attention of the n-th vertex asked for, in the order of paths().
    [[nodiscard]] std::vector<RelationAttention> attention(const Batch& batch, const State& state,
                                                           Index n) const {
        require_in_range(n, std::ssize(batch.outputs), "output");
        std::vector<RelationAttention> all;
        for (Index r = 0; r < paths_.size(); ++r) {
            const Block& block = batch.blocks.at(r);
            const auto alpha = GraphAttention<Scalar>::coefficients(block, state.relations.at(r),
                                                                    batch.outputs[n]);
            all.push_back({paths_.name(r), state.semantic.beta[r],
                           weighted_neighbors(block, batch.outputs[n], batch.inputs, alpha)});
        }
        return all;
    }

    static void visit_parameters(auto& self, const auto& visit) {
        visit_encoder(self, visit);
        Linear<Scalar>::visit_parameters(self.classifier_, visit);
    }

protected:
    TwoLevelModel(RelationPaths paths, std::vector<Index> widths, const TwoLevelOptions& options,
                  Random random)
        : paths_(std::move(paths)),
          scope_(options.scope),
          self_loops_(options.self_loops),
          neighbors_(options.neighbors),
          advice_(options.advice),
          input_(paths_.schema(), std::move(widths), options.input, random),
          layers_(make_layers(options.attention, random)),
          semantic_("semantic", paths_.size(), layers_[0].width(), options.semantic_width, random),
          classifier_("classifier", layers_[0].width(),
                      require_width(options.classes, "the number of classes"), random) {}

private:
    static void visit_encoder(auto& self, const auto& visit) {
        FeatureInput<Scalar>::visit_parameters(self.input_, visit);
        for (auto& layer : self.layers_) {
            GraphAttention<Scalar>::visit_parameters(layer, visit);
        }
        SemanticAttention<Scalar>::visit_parameters(self.semantic_, visit);
    }

    std::vector<GraphAttention<Scalar>> make_layers(const GraphAttentionOptions& options,
                                                    Random& random) const {
        require(paths_.size() > 0, "the relation set is empty: no edge touches its vertex type");
        require(neighbors_.entries >= 0, "the number of neighbours must not be negative, got ",
                neighbors_.entries);
        std::vector<GraphAttention<Scalar>> layers;
        layers.reserve(paths_.size());
        for (Index r = 0; r < paths_.size(); ++r) {
            layers.emplace_back("relation." + paths_.name(r), input_.width(), options, random);
        }
        return layers;
    }

    static auto relation_outputs(const State& state) {
        return [&state](Index r) { return state.relations[r].output.view(); };
    }

    RelationPaths paths_;
    Scope scope_;
    bool self_loops_;
    RowLimit neighbors_;
    const char* advice_;
    FeatureInput<Scalar> input_;
    std::vector<GraphAttention<Scalar>> layers_;
    SemanticAttention<Scalar> semantic_;
    Linear<Scalar> classifier_;
};

}  // namespace hgnn::detail
