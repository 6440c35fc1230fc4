// The path model: features and training labels are averaged along every relation path once, and a
// dense network attends over the results. It is of the family of SeHGNN and RpHGNN.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/inputs/idle_channels.hpp"
#include "hgnn/models/hooks.hpp"
#include "hgnn/models/path_model/channel_encoder.hpp"
#include "hgnn/nn/loss.hpp"
#include "hgnn/nn/mlp.hpp"
#include "hgnn/nn/semantic_attention.hpp"

namespace hgnn {

/// The FitOptions::patience that suits the path model, whose epochs have many steps.
inline constexpr Index path_model_patience = 20;

struct PathOptions {
    Index classes = 0;
    Index hidden = 64;
    Index semantic_width = 16;  ///< the width of q
    double dropout = 0.7;       ///< on a wide channel; one of w columns gets w / (w + 4) of it
    double hidden_dropout = 0.5;
    /// A multi-label class is predicted above this probability. F1 is highest at about half of
    /// itself, and so below 0.5 (Lipton, Elkan and Naryanaswamy, 2014).
    double threshold = 0.4;
    bool labels = true;      ///< propagate the training labels
    Index folds = 10;        ///< a training vertex sees no label of its own fold
    Index max_width = 0;     ///< wider features and labels are projected; 0 is no limit
    std::uint64_t seed = 0;  ///< of the initial weights, the folds and the projections
    /// With `labels`: the columns of Features::categories by which the labels are averaged too.
    std::vector<std::string> category_columns{};
    /// The places, among all its channels, of those that it leaves out.
    std::vector<Index> dropped_channels{};

    static void visit_fields(auto& self, const auto& visit) {
        visit("classes", self.classes);
        visit("hidden", self.hidden);
        visit("semantic_width", self.semantic_width);
        visit("dropout", self.dropout);
        visit("hidden_dropout", self.hidden_dropout);
        visit("threshold", self.threshold);
        visit("labels", self.labels);
        visit("folds", self.folds);
        visit("max_width", self.max_width);
        visit("seed", self.seed);
        visit("category_columns", self.category_columns, !self.category_columns.empty());
        visit("dropped_channels", self.dropped_channels, !self.dropped_channels.empty());
    }
};

/// With x_c a vertex's channel c (see path_channels.hpp), centred and scaled:
///
///     h_c = ReLU(x_c W_c + b_c),   z = sum_c beta_c h_c,   logits = MLP(z)
///
/// The MLP has an ELU. With many classes and a faint signal, the first steps only quieten the
/// logits, which would switch every ReLU off for good.
///
///     const auto paths = relation_paths(graph, {.from = "author", .round_trips = true});
///     PathModel<float> model(paths, features.widths(), {.classes = labels.classes()});
///     fit(model, VertexTask(graph, features, labels, {.train = 0.2}));
template <Real Number>
class PathModel {
public:
    using Scalar = Number;
    using Options = PathOptions;

    static constexpr std::string_view name = "paths";
    static constexpr Index usual_batch_size = 256;
    static constexpr UsualTraining usual_training{.patience = path_model_patience};
    /// A projection any narrower keeps too little to be worth training on.
    static constexpr Index narrowest_channel = 8;

    /// It refers to the features that it was made from.
    struct Batch {
        const Matrix<Scalar>* channels = nullptr;
        std::vector<Vertex> rows{};
        detail::Division division{};  ///< a team's, of whose batch these are the own rows
    };

    /// The activations of one pass. Its members are internal.
    struct State {
        Pass pass;
        std::vector<typename detail::ChannelEncoder<Scalar>::State> channels;
        typename SemanticAttention<Scalar>::State semantic;
        typename Mlp<Scalar>::State head;
    };

    PathModel(RelationPaths paths, std::vector<Index> feature_widths, const Options& options)
        : PathModel(std::move(paths), std::move(feature_widths), options, Random(options.seed)) {}
    PathModel(const VertexShape& shape, const Options& options)
        : PathModel(shape.paths, shape.feature_widths, for_shape(options, shape)) {}

    static RelationSetOptions relation_set(const Options& options, RelationSetOptions usual) {
        usual.round_trips = options.labels;
        return usual;
    }

    /// Whether the channels of so many vertices fit, with a tenth left for vertices added later.
    static bool channels_fit(Index max_width, const VertexShape& shape, Index vertices,
                             std::size_t bytes) {
        const detail::PathChannels channels(shape.paths, shape.feature_widths,
                                            {.classes = shape.outputs,
                                             .max_width = max_width,
                                             .category_columns = shape.category_columns});
        return vertices * channels.width() * sizeof(Scalar) <= bytes / 10 * 9;
    }

    /// Without a max_width, it gets the largest that fits.
    static Options within_budget(Options options, const VertexShape& shape, Index vertices,
                                 std::size_t bytes) {
        if (options.max_width == 0 && !channels_fit(0, shape, vertices, bytes)) {
            options.max_width = narrowest_channel;
            for (Index step = Index{1} << 20U; step > 0; step /= 2) {
                options.max_width +=
                    channels_fit(options.max_width + step, shape, vertices, bytes) ? step : 0;
            }
        }
        return options;
    }

    static Options without_labels(Options options) {
        options.labels = false;
        return options;
    }

    static Options without_idle_inputs(Options options, const VertexShape& shape,
                                       const HeteroGraph& graph, std::span<const Vertex> training) {
        options.dropped_channels = detail::idle_channels(
            graph, shape.paths, shape.feature_widths,
            {options.labels ? shape.outputs : 0, 0, options.folds, options.seed}, training);
        return options;
    }

    [[nodiscard]] const Options& options() const { return options_; }
    [[nodiscard]] const RelationPaths& paths() const { return channels_.paths(); }
    [[nodiscard]] const Schema& schema() const { return paths().schema(); }
    [[nodiscard]] const std::vector<Index>& feature_widths() const {
        return channels_.feature_widths();
    }
    [[nodiscard]] Index classes() const { return options_.classes; }
    [[nodiscard]] double threshold() const { return options_.threshold; }
    [[nodiscard]] Index reach() const { return paths().order(); }
    [[nodiscard]] bool reads_labels() const { return options_.labels; }
    [[nodiscard]] std::uint64_t propagation_key() const { return channels_.key(); }
    [[nodiscard]] std::string propagation_note() const {
        const Index width = options_.max_width;
        return detail::concat(paths().size(), " relations",
                              width > 0 ? detail::concat(", at most ", width, " wide") : "");
    }

    /// Each channel's name and beta.
    [[nodiscard]] std::vector<std::pair<std::string, double>> channel_weights() const {
        std::vector<std::pair<std::string, double>> weights;
        for (const detail::Channel& channel : channels_.all()) {
            weights.emplace_back(channels_.name(channel), semantic_.beta()(0, std::ssize(weights)));
        }
        return weights;
    }

    /// The beta of each path's channels together, in the order of paths().
    [[nodiscard]] std::vector<double> relation_weights() const {
        std::vector<double> weights(paths().size());
        for (Index c = 0; c < std::ssize(encoders_); ++c) {
            if (const Index path = channels_.all()[c].path; path >= 0) {
                weights[path] += semantic_.beta()(0, c);
            }
        }
        return weights;
    }

    /// The features that `batch` and `infer` take: all channels side by side, for the labelled
    /// type. `fit`, `evaluate` and Predictor call it themselves.
    [[nodiscard]] Features<Scalar> propagate(
        const HeteroGraph& graph, const Features<Scalar>& features, const KnownLabels& known,
        std::size_t memory_budget = default_memory_budget) const {
        const auto all = detail::first_vertices(graph.vertex_count(channels_.type()));
        Features<Scalar> propagated(graph);
        propagated.set(channels_.type(),
                       propagate_rows(graph, features, known, all, memory_budget));
        return propagated;
    }

    /// The channels of some vertices. For a few, it costs only as much as they reach.
    [[nodiscard]] Matrix<Scalar> propagate_rows(
        const HeteroGraph& graph, const Features<Scalar>& features, const KnownLabels& known,
        std::span<const Vertex> vertices, std::size_t memory_budget = default_memory_budget) const {
        const auto bytes =
            static_cast<double>(vertices.size() * channels_.width() * sizeof(Scalar));
        detail::require<LimitError>(
            bytes <= static_cast<double>(memory_budget), "the path model's ", encoders_.size(),
            " channels need ", detail::format_bytes(bytes), ", which passes the memory budget of ",
            detail::format_bytes(static_cast<double>(memory_budget)),
            ". Raise `memory_budget`, or train with a lower `order` or `max_width`");
        return channels_.compute(graph, features, known, vertices);
    }

    [[nodiscard]] Batch batch(const HeteroGraph& graph, const Features<Scalar>& propagated,
                              const BatchRequest& request) const {
        propagated.check(graph);
        const std::string& type = schema().vertex_types()[channels_.type()];
        detail::require(request.type == type, "the model classifies '", type, "', not '",
                        request.type, "'");
        return batch_of(propagated[type], request.vertices);
    }
    [[nodiscard]] Batch batch_of(const Matrix<Scalar>& channels,
                                 std::span<const Vertex> rows) const {
        detail::require(channels.cols() == channels_.width(),
                        "shape mismatch: the path model reads the features that its propagate() "
                        "returns");
        for (const Vertex vertex : rows) {
            detail::require_in_range(vertex, channels.rows(), "vertex");
        }
        return {&channels, {rows.begin(), rows.end()}};
    }
    [[nodiscard]] Batch batch(const HeteroGraph&, const Features<Scalar>&&,
                              const BatchRequest&) const = delete;

    /// Sets each channel's centre and scale from the training vertices. `fit` calls it.
    void calibrate(const Batch& batch) {
        std::vector<std::optional<detail::Moments>> moments(encoders_.size());
        for_each_channel(batch, [&](Index c, const ConstMatrixRef<Scalar>& columns) {
            detail::Moments& own = moments[c].emplace(columns.cols());
            for (const Vertex row : batch.rows) {
                own.add<Scalar>(columns.middleRows(row, 1));
            }
        });
        for (std::size_t c = 0; c < encoders_.size(); ++c) {
            encoders_[c].calibrate(moments[c].value().summed_over(batch.division));
        }
    }

    /// The logits, vertices asked for x classes. They live in `state`.
    ConstMatrixRef<Scalar> forward(const Batch& batch, const Pass& pass, State& state) const {
        state.pass = pass;
        state.channels.resize(encoders_.size());
        for_each_channel(batch, [&](Index c, const ConstMatrixRef<Scalar>& columns) {
            encoders_[c].forward(columns, batch.rows, pass.part(c), state.channels[c],
                                 batch.division.places());
        });
        state.semantic.division = batch.division;
        semantic_.forward(outputs(state), pass, state.semantic);
        return head_.forward(state.semantic.output.view(), state.head);
    }

    /// Adds to the parameters' gradients, after a training pass over the same batch.
    void backward(const Batch& /*batch*/, State& state,
                  const ConstMatrixRef<Scalar>& logit_gradient) {
        detail::require(state.pass.training, "backward must follow a training pass");
        const auto gradient =
            head_.backward(state.semantic.output.view(), state.head, logit_gradient);
        semantic_.backward_by_relation(
            outputs(state), state.semantic, gradient,
            [&](Index c) {
                return state.channels[c].gradient.resize(gradient.rows(), gradient.cols());
            },
            [&](Index c) { encoders_[c].backward(state.pass.part(c), state.channels[c]); });
    }

    /// Keeps the beta of the training pass in `state` for inference.
    void after_step(const State& state) { semantic_.keep_beta(state.semantic); }

    /// The learned vectors z of the vertices asked for, after forward.
    [[nodiscard]] static Eigen::Map<const Matrix<Scalar>> embeddings(const State& state) {
        return state.semantic.output.view();
    }

    /// For each channel, the vertices whose features or labels this vertex gets the mean of.
    [[nodiscard]] std::vector<RelationAttention> attention(const HeteroGraph& graph,
                                                           const KnownLabels& known,
                                                           Vertex vertex) const {
        detail::require_schema(graph, schema());
        detail::require_in_range(vertex, graph.vertex_count(channels_.type()), "vertex");
        std::vector<RelationAttention> all;
        for (const auto& [channel, beta] : channel_weights()) {
            all.push_back({channel, beta,
                           channels_.sources(graph, known, channels_.all()[all.size()], vertex)});
        }
        return all;
    }

    [[nodiscard]] std::vector<InputSpan> input_spans() const {
        using Kind = detail::Channel::Kind;
        using Holds = InputSpan::Holds;
        std::vector<InputSpan> spans;
        for (const auto& [kind, path, first, width, column] : channels_.all()) {
            if (kind == Kind::counts) {
                for (Index n = 0; n < width; ++n) {
                    spans.push_back({Holds::count, paths().name(n), paths().to(n), 1});
                }
            } else if (path < 0) {
                spans.push_back({kind == Kind::self ? Holds::features : Holds::category, "",
                                 channels_.type(), width, column});
            } else {
                spans.push_back({kind == Kind::labels ? Holds::labels : Holds::features,
                                 paths().name(path), paths().to(path), width});
            }
        }
        return spans;
    }

    [[nodiscard]] Matrix<Scalar> usual_input() const {
        Matrix<Scalar> row(1, channels_.width());
        for (Index c = 0; const detail::Channel& channel : channels_.all()) {
            row.middleCols(channel.first, channel.width) = encoders_[c++].centre();
        }
        return row;
    }

    [[nodiscard]] Matrix<Scalar> outputs_for(const Matrix<Scalar>& rows) const {
        State state;
        return forward(batch_of(rows, detail::first_vertices(rows.rows())), Pass{}, state);
    }

    static void visit_parameters(auto& self, const auto& visit) {
        for (auto& encoder : self.encoders_) {
            detail::ChannelEncoder<Scalar>::visit_parameters(encoder, visit);
        }
        SemanticAttention<Scalar>::visit_parameters(self.semantic_, visit);
        Mlp<Scalar>::visit_parameters(self.head_, visit);
    }

private:
    PathModel(RelationPaths paths, std::vector<Index> widths, const Options& options, Random random)
        : options_(options),
          channels_(std::move(paths), std::move(widths),
                    {options.labels ? options.classes : 0, options.max_width, options.folds,
                     options.seed, options.category_columns, options.dropped_channels}),
          encoders_(make_encoders(random)),
          semantic_("semantic", std::ssize(encoders_), options.hidden, options.semantic_width,
                    random),
          head_("head",
                {options.hidden, options.hidden,
                 detail::require_width(options.classes, "the number of classes")},
                Activation::identity, random, Activation::elu) {
        detail::require_threshold(options.threshold);
    }

    static Options for_shape(Options options, const VertexShape& shape) {
        if (options.category_columns.empty()) {
            options.category_columns = shape.category_columns;
        }
        return detail::with_classes(std::move(options), shape.outputs);
    }

    std::vector<detail::ChannelEncoder<Scalar>> make_encoders(Random& random) const {
        detail::require_width(options_.hidden, "the hidden width");
        std::vector<detail::ChannelEncoder<Scalar>> encoders;
        for (const detail::Channel& channel : channels_.all()) {
            // By number, since an edge type may be named "self".
            encoders.emplace_back(
                detail::concat("channel.", encoders.size()), channel.width, options_.hidden,
                detail::ChannelDropout{options_.dropout, options_.hidden_dropout}, random);
        }
        return encoders;
    }

    /// A channel is one thread's task, since its products are too small to share.
    void for_each_channel(const Batch& batch, const auto& body) const {
        detail::require(batch.channels != nullptr && batch.channels->cols() == channels_.width(),
                        "the batch was not made by this model");
        detail::parallel_tasks(std::ssize(encoders_), [&](Index c, int /*worker*/) {
            const detail::Channel& channel = channels_.all()[c];
            body(c, batch.channels->middleCols(channel.first, channel.width));
        });
    }

    static auto outputs(const State& state) {
        return [&state](Index c) { return state.channels[c].output.view(); };
    }

    Options options_;
    detail::PathChannels channels_;
    std::vector<detail::ChannelEncoder<Scalar>> encoders_;
    SemanticAttention<Scalar> semantic_;
    Mlp<Scalar> head_;
};

}  // namespace hgnn
