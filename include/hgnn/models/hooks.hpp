// Optional members of a model. docs/interfaces.md lists these, and the constants that it may have.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/models/model.hpp"
#include "hgnn/relations/relation_set.hpp"

namespace hgnn {

/// The FitOptions that suit a model, where they are not the usual ones.
struct UsualTraining {
    std::optional<Index> patience{};
    std::optional<double> learning_rate{};
    std::optional<double> weight_decay{};
    std::optional<Index> epochs{};
    double decoupled_decay = 0;
};

namespace hooks {

/// after_step(state) follows each optimiser step, to keep statistics of that pass for inference.
template <class M>
concept AfterStep = requires(M& model, typename M::State& state) { model.after_step(state); };

/// penalise(batch) follows each backward pass. It adds the gradient of a regulariser, and returns
/// the regulariser's value.
template <class M>
concept Penalises = requires(M& model, const typename M::Batch& batch) {
    { model.penalise(batch) } -> std::convertible_to<double>;
};

/// calibrate(batch) sees all the training vertices before training, to fit a scaling to them.
template <class M>
concept Calibrates = requires(M& model, typename M::Batch batch) { model.calibrate(batch); };

/// embeddings(state) gives a learned vector for each row of the output, after forward.
template <class M>
concept Embeds = requires(const M& model, typename M::State& state) { model.embeddings(state); };

/// threshold() is the probability above which it predicts a multi-label class. Without it, 0.5.
template <class M>
concept Threshold = requires(const M& model) {
    { model.threshold() } -> std::convertible_to<double>;
};

/// paths() are the relations that it was made for, which a run saves with it.
template <class M>
concept KeepsPaths = requires(const M& model) {
    { model.paths() } -> std::convertible_to<RelationPaths>;
};

/// The static relation_set(options, usual) asks for a relation set in VertexShape::paths. `usual`
/// has the user's order and starts at the labelled type; the model returns it, changed or not.
template <class M>
concept ReadsRelationSet = KeepsPaths<M> && requires(typename M::Options options) {
    { M::relation_set(options, RelationSetOptions()) } -> std::same_as<RelationSetOptions>;
};

/// The static within_budget(options, shape, vertices, bytes) returns options with which it holds at
/// most `bytes` for that many vertices of the labelled type.
template <class M>
concept FitsBudget = requires(typename M::Options options, const VertexShape& shape) {
    {
        M::within_budget(options, shape, Index(), std::size_t())
    } -> std::same_as<typename M::Options>;
};

/// relation_weights() has the importance of each of paths(). The report shows it, and pruning ranks
/// by it.
template <class M>
concept WeighsRelations = KeepsPaths<M> && requires(const M& model) {
    { model.relation_weights() } -> std::same_as<std::vector<double>>;
};

/// channel_weights() has named weights, which the report shows in place of the relations'.
template <class M>
concept WeighsChannels = requires(const M& model) {
    { model.channel_weights() } -> std::same_as<std::vector<std::pair<std::string, double>>>;
};

/// attention(batch, state, n) explains the n-th vertex of a batch, after forward.
template <class M>
concept ExplainsBatch = requires(const M& model, typename M::Batch batch, typename M::State state) {
    { model.attention(batch, state, 0) } -> std::same_as<std::vector<RelationAttention>>;
};

/// attention(graph, known labels, vertex) explains a vertex without a forward pass.
template <class M>
concept ExplainsVertex = requires(const M& model, const HeteroGraph& graph) {
    {
        model.attention(graph, KnownLabels(), Vertex())
    } -> std::same_as<std::vector<RelationAttention>>;
};

/// For a PropagatingModel whose output for a vertex depends on one row of what it propagated.
/// input_spans() describes that row from left to right, usual_input() is its mean in training, and
/// outputs_for(rows) gives the outputs of any such rows. Predictor::reasons needs them.
template <class M>
concept NamesInputs = requires(const M& model, const Matrix<typename M::Scalar>& rows) {
    { model.input_spans() } -> std::same_as<std::vector<InputSpan>>;
    { model.usual_input() } -> std::same_as<Matrix<typename M::Scalar>>;
    { model.outputs_for(rows) } -> std::same_as<Matrix<typename M::Scalar>>;
};

/// For a PropagatingModel that reads one row of what it propagated for a vertex.
/// propagate_rows(graph, features, known labels, vertices, memory budget) computes the rows of
/// those vertices alone, and batch_of(matrix, rows) is the batch of some rows of such a matrix.
template <class M>
concept PropagatesRows =
    PropagatingModel<M> &&
    requires(const M& model, const HeteroGraph& graph, const Features<typename M::Scalar>& features,
             const Matrix<typename M::Scalar>& matrix, std::span<const Vertex> some) {
        {
            model.propagate_rows(graph, features, KnownLabels(), some, std::size_t())
        } -> std::same_as<Matrix<typename M::Scalar>>;
        { model.batch_of(matrix, some) } -> std::same_as<typename M::Batch>;
    };

/// reach() is the most steps from a vertex to anything that its output depends on. It is none if
/// the output also depends on the vertices' numbers, as a sample does. An updated Predictor then
/// answers from that part of the graph alone.
template <class M>
concept Local = requires(const M& model) {
    { model.reach() } -> std::convertible_to<std::optional<Index>>;
};

}  // namespace hooks

namespace detail {

/// For GAT, HAN and REGATHER. Attention scales the gradient of each of R relations by about 1 / R,
/// so an L2 penalty, which it does not scale, outweighs it. Decoupled decay does not.
inline constexpr UsualTraining attention_training{
    .patience = 15, .learning_rate = 0.01, .weight_decay = 0, .decoupled_decay = 0.1};
inline constexpr double usual_attention_dropout = 0.2;
inline constexpr double usual_max_norm = 16;

/// For `walks`.
inline constexpr Index usual_reach = 131'072;

/// For the default models of the other tasks, whose options start from these.
inline constexpr UsualTraining graph_training{
    .patience = 40, .learning_rate = 0.001, .weight_decay = 0};
inline constexpr UsualTraining summary_training{
    .patience = 10, .learning_rate = 0.001, .weight_decay = 0.003};
inline constexpr UsualTraining window_training{
    .patience = 3, .learning_rate = 0.002, .weight_decay = 0.0001};
inline constexpr UsualTraining ranker_training{
    .patience = 2, .learning_rate = 0.003, .weight_decay = 0.00001};
inline constexpr UsualTraining walks_training{
    .patience = 20, .learning_rate = 0.01, .weight_decay = 0, .epochs = 20};

template <class M>
UsualTraining usual_training_of() {
    if constexpr (requires { M::usual_training; }) {
        return M::usual_training;
    } else {
        return {};
    }
}

/// What the report shows of where a model looks.
template <class M>
std::vector<std::pair<std::string, double>> named_weights([[maybe_unused]] const M& model) {
    std::vector<std::pair<std::string, double>> named;
    if constexpr (hooks::WeighsChannels<M>) {
        named = model.channel_weights();
    } else if constexpr (hooks::WeighsRelations<M>) {
        for (const double weight : model.relation_weights()) {
            named.emplace_back(model.paths().name(std::ssize(named)), weight);
        }
    }
    return named;
}

}  // namespace detail
}  // namespace hgnn
