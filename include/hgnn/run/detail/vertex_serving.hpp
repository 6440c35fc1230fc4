// A graph and its features, as a run's model reads them.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/graph/derive_features.hpp"
#include "hgnn/graph/graph_builder.hpp"
#include "hgnn/run/graph_update.hpp"
#include "hgnn/run/prediction.hpp"
#include "hgnn/run/task_predictor.hpp"
#include "hgnn/run/vertex_labeling.hpp"

namespace hgnn::detail {

template <Real Scalar>
class VertexServing {
public:
    using Labeling = VertexLabeling<Scalar>;

    template <SavedVertexModel M>
    VertexServing(const Labeling& task, const M& model, Dataset<Scalar> data,
                  const PredictorOptions& options)
        : VertexServing(task, with_schema(std::move(data.graph), model.schema()), options) {
        take_features(task, model.feature_widths(), data);
        propagate(task, model);
    }

    [[nodiscard]] const HeteroGraph& graph() const { return graph_; }
    [[nodiscard]] const Features<Scalar>& features() const { return features_; }
    [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }
    [[nodiscard]] const std::string& type() const { return type_; }
    [[nodiscard]] Index size() const { return graph_.vertex_count(type_); }
    [[nodiscard]] Vertex example(std::string_view id) const { return graph_.vertex(type_, id); }

    template <SavedVertexModel M>
    [[nodiscard]] std::vector<Prediction<Scalar>> answers(const Labeling& task, const M& model,
                                                          std::span<const Vertex> vertices) const {
        const IdTable& ids = graph_.ids(graph_.schema().vertex_type(type_));
        return classify(infer(model, graph_, inputs(), request(vertices)), task.class_names,
                        task.multi_label, threshold_of(model),
                        [&](Index row) { return std::string(ids[vertices[row]]); });
    }

    template <SavedVertexModel M>
    [[nodiscard]] std::vector<RelationAttention> attention([[maybe_unused]] const Labeling& task,
                                                           [[maybe_unused]] const M& model,
                                                           [[maybe_unused]] Vertex vertex) const {
        if constexpr (hooks::ExplainsVertex<M>) {
            return model.attention(graph_, task.known_labels, vertex);
        } else if constexpr (hooks::ExplainsBatch<M>) {
            const auto batch = model.batch(graph_, inputs(), request({&vertex, 1}));
            typename M::State state;
            model.forward(batch, Pass{}, state);
            return model.attention(batch, state, 0);
        } else {
            fail("this model has no attention to explain");
        }
    }

    template <SavedVertexModel M>
    [[nodiscard]] VertexServing updated(const Labeling& task, const M& model,
                                        const GraphUpdate& update) const {
        VertexServing next = grown(task, update);
        next.propagate(task, model);
        return next;
    }

private:
    /// Sets the graph and the embedded features, and leaves the others to the caller.
    VertexServing(const Labeling& task, HeteroGraph&& graph, const PredictorOptions& options)
        : type_(task.target_type), graph_(std::move(graph)), features_(graph_), options_(options) {
        const StoredEmbedding<Scalar>& stored = task.embedding;
        if (stored.used.empty()) {
            return;
        }
        PartialFeatures<Scalar> partial(graph_, stored.vectors.at(0).cols());
        for (Index type = 0; type < features_.types(); ++type) {
            for (Vertex vertex = 0; vertex < graph_.vertex_count(type); ++vertex) {
                if (const auto row = stored.ids.at(type).find(graph_.ids(type)[vertex])) {
                    partial.set({type, vertex}, stored.vectors.at(type).row(*row));
                }
            }
            if (const auto unseen = partial.lacking(type).size(); unseen > 0 && task.embeds(type)) {
                notes_.push_back(concat(
                    name_of(type),
                    " ids that training never saw, given their neighbours' features: ", unseen));
            }
        }
        for (Index type = 0; type < features_.types(); ++type) {
            if (task.embeds(type)) {
                features_.set(type, partial.complete(type));
            }
        }
    }

    [[nodiscard]] const std::string& name_of(Index type) const {
        return graph_.schema().vertex_types()[type];
    }
    [[nodiscard]] const Features<Scalar>& inputs() const {
        return propagated_ ? *propagated_ : features_;
    }
    [[nodiscard]] BatchRequest request(std::span<const Vertex> vertices) const {
        return {type_, vertices, Purpose::inference, options_.memory_budget};
    }

    /// Takes the features of the types that the run does not embed.
    void take_features(const Labeling& task, const std::vector<Index>& widths,
                       const Dataset<Scalar>& data) {
        const auto columns_of = [](const FeatureEncoding& encoding, const std::string& type) {
            return encoding.contains(type) ? encoding.at(type) : std::vector<ColumnEncoding>();
        };
        for (Index type = 0; type < features_.types(); ++type) {
            if (task.embeds(type)) {
                continue;
            }
            const std::string& name = name_of(type);
            const auto trained = columns_of(task.encoding, name);
            const bool from_table = data.encoding.contains(name);
            const bool fits = data.features[name].cols() == widths[type];
            const bool same = !from_table || data.encoding.at(name) == trained;
            require((fits && same) || !from_table || !trained.empty(),
                    "the run does not know how the columns of '", name,
                    "' become the model's features, which are ", widths[type],
                    " wide. If the model was trained on columns, save it as Run(model, data), and "
                    "not as Run(model, labels)");
            require(fits, "shape mismatch: the features of '", name, "' are ",
                    data.features[name].cols(), " wide and the model was trained on ",
                    widths[type]);
            require(
                same, "the features of '", name,
                "' are not scaled as in training; load the data with {.encoding = run.encoding}");
            features_.set(type, data.features[name], data.features.derived(name));
        }
        formats_ = data.cell_formats;
        formats_.insert(task.cell_formats.begin(), task.cell_formats.end());
    }

    template <SavedVertexModel M>
    void propagate([[maybe_unused]] const Labeling& task, [[maybe_unused]] const M& model) {
        if constexpr (PropagatingModel<M>) {
            static_cast<void>(task.gives_labels_to(model));
            propagated_ =
                model.propagate(graph_, features_, task.known_labels, options_.memory_budget);
        }
    }

    static bool has_features(const NewVertex& vertex) {
        return !vertex.columns.empty() || !vertex.vector.empty();
    }

    [[nodiscard]] VertexServing grown(const Labeling& task, const GraphUpdate& update) const {
        GraphBuilder builder(graph_);
        for (const NewVertex& vertex : update.vertices) {
            builder.add_vertex(vertex.type, vertex.id);
            require(!has_features(vertex) || !task.embeds(graph_.schema().vertex_type(vertex.type)),
                    "'", vertex.id, "' cannot be given features: those of '", vertex.type,
                    "' come from the graph");
        }
        for (const NewEdge& edge : update.edges) {
            builder.add_edge(edge.type, edge.from, edge.to);
        }
        VertexServing next(task, std::move(builder).build(), options_);
        next.formats_ = formats_;
        for (Index type = 0; type < features_.types(); ++type) {
            if (!task.embeds(type)) {
                carry_features(task, type, update, next);
            }
        }
        return next;
    }

    /// Only the features that were given carry over. The others are derived anew, so that they
    /// follow the graph as it is, and not the order in which it grew.
    void carry_features(const Labeling& task, Index type, const GraphUpdate& update,
                        VertexServing& next) const {
        const Matrix<Scalar>& old = features_[type];
        std::vector<bool> derived(old.rows());
        for (const Vertex vertex : features_.derived(name_of(type))) {
            derived[vertex] = true;
        }
        PartialFeatures<Scalar> partial(next.graph_, old.cols());
        for (Vertex vertex = 0; vertex < old.rows(); ++vertex) {
            if (!derived[vertex]) {
                partial.set({type, vertex}, old.row(vertex));
            }
        }
        for (const NewVertex& vertex : update.vertices) {
            if (vertex.type == name_of(type) && has_features(vertex)) {
                partial.set({type, next.graph_.vertex(vertex.type, vertex.id)},
                            encode_vertex<Scalar>(vertex, task.encoding, formats_, old.cols()));
            }
        }
        partial.store(type, next.features_);
    }

    std::string type_;
    HeteroGraph graph_;
    Features<Scalar> features_;
    std::optional<Features<Scalar>> propagated_;
    CellFormats formats_;
    PredictorOptions options_;
    std::vector<std::string> notes_;
};

}  // namespace hgnn::detail
