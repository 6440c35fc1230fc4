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
#include "hgnn/graph/row_digest.hpp"
#include "hgnn/run/detail/match_graph.hpp"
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
        : VertexServing(task, matched(task, model.schema(), data, options), options) {
        take_features(task, model.feature_widths(), data);
        propagate(task, model);
    }

    [[nodiscard]] const HeteroGraph& graph() const { return graph_; }
    [[nodiscard]] const Features<Scalar>& features() const { return features_; }
    [[nodiscard]] const std::vector<std::string>& notes() const { return notes_.all(); }
    [[nodiscard]] const std::string& type() const { return type_; }
    [[nodiscard]] Index size() const { return graph_.vertex_count(type_); }
    [[nodiscard]] Vertex example(std::string_view id) const {
        return graph_.vertex(type_,
                             known_spelling(graph_.ids(graph_.schema().vertex_type(type_)), id));
    }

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
            return model.attention(graph_, known_labels(task), vertex);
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
    struct NotedGraph {
        HeteroGraph graph;
        Notes notes;
        std::vector<bool> other_rows;
    };

    /// Takes the graph out of `data`.
    static NotedGraph matched(const Labeling& task, const Schema& schema, Dataset<Scalar>& data,
                              const PredictorOptions& options) {
        const std::vector<IdTable>& stored = task.embedding.ids;
        std::vector<bool> as_reals(schema.vertex_type_count());
        std::transform(stored.begin(), stored.end(), as_reals.begin(), spelt_as_reals);
        if (stored.empty()) {
            as_reals[schema.vertex_type(task.target_type)] =
                spelt_as_reals(task.known_labels.ids());
        }
        const bool has_target = data.graph.schema().has_vertex_type(task.target_type);
        Notes notes(options.strict);
        HeteroGraph graph = match_graph(std::move(data.graph), schema, as_reals,
                                        data.types_from_columns && has_target, notes);
        require(has_target, "the data has no '", task.target_type,
                "', the type that the run labels");
        if (!data.allow_unmatched) {
            require_known_ids(graph, stored);
        }
        std::vector<bool> other_rows(schema.vertex_type_count());
        for (const auto& [name, format] : task.cell_formats) {
            if (format.numbered_rows == 0 || graph.vertex_count(name) == 0) {
                continue;
            }
            const Index type = schema.vertex_type(name);
            other_rows[type] = graph.vertex_count(type) < format.numbered_rows ||
                               row_digest(graph, type, data.features[name], format.numbered_rows) !=
                                   format.rows_digest;
            if (other_rows[type]) {
                notes.remark("the rows of ", name,
                             " have no ids and are not those of training, so all count as new");
            }
        }
        return {std::move(graph), std::move(notes), std::move(other_rows)};
    }

    /// Sets the graph and the embedded features, and leaves the others to the caller.
    VertexServing(const Labeling& task, NotedGraph&& given, const PredictorOptions& options)
        : type_(task.target_type),
          graph_(std::move(given.graph)),
          features_(graph_),
          options_(options),
          notes_(std::move(given.notes)),
          other_rows_(std::move(given.other_rows)) {
        if (other_rows_[graph_.schema().vertex_type(type_)] && task.known_labels.ids().size() > 0) {
            IdTable unmatched;  // no row's number is negative
            for (Index row = 0; row < task.known_labels.ids().size(); ++row) {
                unmatched.add(concat('-', task.known_labels.ids()[row]));
            }
            detached_labels_.emplace(std::move(unmatched), task.known_labels.classes(),
                                     task.known_labels.categories());
        }
        const StoredEmbedding<Scalar>& stored = task.embedding;
        if (stored.used.empty()) {
            return;
        }
        PartialFeatures<Scalar> partial(graph_, stored.vectors.at(0).cols());
        for (Index type = 0; type < features_.types(); ++type) {
            for (Vertex vertex = 0; !other_rows_[type] && vertex < graph_.vertex_count(type);
                 ++vertex) {
                if (const auto row = stored.ids.at(type).find(graph_.ids(type)[vertex])) {
                    partial.set({type, vertex}, stored.vectors.at(type).row(*row));
                }
            }
            if (const auto unseen = partial.lacking(type).size(); unseen > 0 && task.embeds(type)) {
                notes_.remark(
                    name_of(type),
                    " ids that training never saw, given their neighbours' features: ", unseen);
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
    [[nodiscard]] const KnownLabels& known_labels(const Labeling& task) const {
        return detached_labels_ ? *detached_labels_ : task.known_labels;
    }
    [[nodiscard]] const Features<Scalar>& inputs() const {
        return propagated_ ? *propagated_ : features_;
    }
    [[nodiscard]] BatchRequest request(std::span<const Vertex> vertices) const {
        return {type_, vertices, Purpose::inference, options_.memory_budget};
    }

    static std::vector<ColumnEncoding> columns_of(const FeatureEncoding& encoding,
                                                  const std::string& type) {
        return encoding.contains(type) ? encoding.at(type) : std::vector<ColumnEncoding>();
    }

    void set_categories(const std::string& type, const std::vector<ColumnEncoding>& columns,
                        CategoryPairs pairs) {
        for (const ColumnEncoding& column : columns) {
            if (column.code_width > 0) {
                features_.set_categories(
                    type, column.name,
                    Relation<>(graph_.vertex_count(type), std::ssize(column.categories),
                               pairs[column.name]));
            }
        }
    }

    /// Takes the features of the types that the run does not embed.
    void take_features(const Labeling& task, const std::vector<Index>& widths,
                       const Dataset<Scalar>& data) {
        for (Index type = 0; type < features_.types(); ++type) {
            if (task.embeds(type)) {
                continue;
            }
            const std::string& name = name_of(type);
            const auto trained = columns_of(task.encoding, name);
            if (graph_.vertex_count(type) == 0) {
                features_.set(type, Matrix<Scalar>(0, widths[type]));
                set_categories(name, trained, {});
                continue;
            }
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
            for (const auto& [column, members] : data.features.categories(name)) {
                features_.set_categories(name, column, members);
            }
        }
        formats_ = data.cell_formats;
        formats_.insert(task.cell_formats.begin(), task.cell_formats.end());
    }

    template <SavedVertexModel M>
    void propagate([[maybe_unused]] const Labeling& task, [[maybe_unused]] const M& model) {
        if constexpr (PropagatingModel<M>) {
            static_cast<void>(task.gives_labels_to(model));
            propagated_ =
                model.propagate(graph_, features_, known_labels(task), options_.memory_budget);
        }
    }

    static bool has_features(const NewVertex& vertex) {
        return !vertex.columns.empty() || !vertex.vector.empty();
    }

    [[nodiscard]] VertexServing grown(const Labeling& task, GraphUpdate update) const {
        const Schema& schema = graph_.schema();
        GraphBuilder builder(graph_);
        for (NewVertex& vertex : update.vertices) {
            vertex.id = known_spelling(builder.ids(schema.vertex_type(vertex.type)), vertex.id);
            builder.add_vertex(vertex.type, vertex.id);
            require(!has_features(vertex) || !task.embeds(schema.vertex_type(vertex.type)), "'",
                    vertex.id, "' cannot be given features: those of '", vertex.type,
                    "' come from the graph");
        }
        for (const NewEdge& edge : update.edges) {
            const EdgeType& ends = schema.edge_types()[schema.edge_type(edge.type)];
            builder.add_edge(edge.type, known_spelling(builder.ids(ends.from), edge.from),
                             known_spelling(builder.ids(ends.to), edge.to));
        }
        VertexServing next(task, {std::move(builder).build(), Notes(), other_rows_}, options_);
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
        // Of several entries for one vertex, the last stands.
        std::vector<bool> replaced(next.graph_.vertex_count(type));
        CategoryPairs pairs;
        for (auto vertex = update.vertices.rbegin(); vertex != update.vertices.rend(); ++vertex) {
            if (vertex->type == name_of(type) && has_features(*vertex)) {
                const Vertex number = next.graph_.vertex(vertex->type, vertex->id);
                if (!replaced[number]) {
                    replaced[number] = true;
                    partial.set({type, number},
                                encode_vertex<Scalar>(*vertex, task.encoding, formats_, old.cols(),
                                                      number, pairs));
                }
            }
        }
        for (const auto& [column, members] : features_.categories(name_of(type))) {
            auto& own = pairs[column];
            for (Vertex vertex = 0; vertex < members.rows(); ++vertex) {
                for (const Vertex category :
                     replaced[vertex] ? std::span<const Vertex>() : members.row(vertex)) {
                    own.push_back({vertex, category});
                }
            }
        }
        next.set_categories(name_of(type), columns_of(task.encoding, name_of(type)),
                            std::move(pairs));
        partial.store(type, next.features_);
    }

    std::string type_;
    HeteroGraph graph_;
    Features<Scalar> features_;
    std::optional<Features<Scalar>> propagated_;
    CellFormats formats_;
    PredictorOptions options_;
    Notes notes_;
    std::vector<bool> other_rows_;  // by type: its ids are row numbers, which now name other things
    std::optional<KnownLabels> detached_labels_;
};

}  // namespace hgnn::detail
