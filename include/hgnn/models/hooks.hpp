// Everything that the library looks for in a model beyond what it must have. Each hook is optional.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/graph/relation_set.hpp"
#include "hgnn/models/model.hpp"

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

/// usual_batch_size is the most examples in a step where the user gives none. Without it, a vertex
/// model takes all.
template <class M>
concept UsualBatchSize = requires {
    { M::usual_batch_size } -> std::convertible_to<Index>;
};

/// usual_training has the defaults that usual_fit_options gives for this model.
template <class M>
concept TrainingDefaults = requires {
    { M::usual_training } -> std::convertible_to<UsualTraining>;
};

/// For a model whose Options default to its paper's: plan_run applies usual_options(options),
/// planned_batch_size and usual_training, unless the setting `paper` is given.
template <class M>
concept ImprovesOnPaper = requires(typename M::Options options) {
    { M::usual_options(options) } -> std::same_as<typename M::Options>;
    { M::planned_batch_size } -> std::convertible_to<Index>;
};

/// trains_in_teams says that its batches and its backward pass heed BatchRequest::team. For any
/// other model, a team divides the examples.
template <class M>
concept TrainsInTeams = requires { requires M::trains_in_teams; };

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

/// reads_meta_paths asks for the meta-paths that the user or the data set names instead.
template <class M>
concept ReadsMetaPaths = KeepsPaths<M> && requires { requires M::reads_meta_paths; };

/// The static within_budget(options, shape, vertices, bytes) returns options with which it holds at
/// most `bytes` for that many vertices of the labelled type.
template <class M>
concept FitsBudget = requires(typename M::Options options, const VertexShape& shape) {
    {
        M::within_budget(options, shape, Index(), std::size_t())
    } -> std::same_as<typename M::Options>;
};

/// set_memory_budget(bytes) gives it a predictor's budget, where its batches do not come with one.
template <class M>
concept TakesBudget = requires(M& model) { model.set_memory_budget(std::size_t()); };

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

/// For a PropagatingModel: reads_labels() is false if it needs no training labels, so that a run
/// does not keep them.
template <class M>
concept ChoosesLabels = requires(const M& model) {
    { model.reads_labels() } -> std::convertible_to<bool>;
};

/// For a PropagatingModel: two models with one propagation_key() propagate alike, so that a task
/// can use the result again. propagation_note() describes the work to people.
template <class M>
concept DescribesPropagation = requires(const M& model) {
    { model.propagation_key() } -> std::same_as<std::uint64_t>;
    { model.propagation_note() } -> std::same_as<std::string>;
};

/// For a PropagatingModel: the static without_labels(options) turns the propagation of labels off,
/// so that validation can decide whether it helps.
template <class M>
concept LabelsOptional = requires(typename M::Options options) {
    { M::without_labels(options) } -> std::same_as<typename M::Options>;
};

/// The static without_idle_inputs(options, shape, graph, training vertices) returns options with
/// which it leaves out what is empty or repeated on that graph.
template <class M>
concept DropsInputs =
    requires(typename M::Options options, const VertexShape& shape, const HeteroGraph& graph) {
        {
            M::without_idle_inputs(options, shape, graph, std::span<const Vertex>())
        } -> std::same_as<typename M::Options>;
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

template <Model M>
double threshold_of([[maybe_unused]] const M& model) {
    if constexpr (hooks::Threshold<M>) {
        return model.threshold();
    } else {
        return 0.5;
    }
}

template <Model M>
bool reads_labels([[maybe_unused]] const M& model) {
    if constexpr (hooks::ChoosesLabels<M>) {
        return model.reads_labels();
    } else {
        return PropagatingModel<M>;
    }
}

}  // namespace detail
}  // namespace hgnn
