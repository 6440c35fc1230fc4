// A graph and its features, as a run's model reads them.
#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/graph/derive_features.hpp"
#include "hgnn/graph/evidence.hpp"
#include "hgnn/graph/graph_builder.hpp"
#include "hgnn/graph/row_digest.hpp"
#include "hgnn/run/detail/match_graph.hpp"
#include "hgnn/run/detail/vertex_columns.hpp"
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
        std::vector<Index> widths = model.feature_widths();
        for (Index type = 0; type < features_.types(); ++type) {
            widths.at(type) -= summary_width(graph_.schema(), task.edge_widths, type);
        }
        take_features(task, widths, data);
        take_edge_features(task, data);
        prepare(task, model);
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
        auto predictions = make_predictions(
            task.checked_objective(), task.class_names, outputs(task, model, vertices),
            [&](Index row) { return std::string(ids[vertices[row]]); }, threshold_of(model));
        for (std::size_t n = 0; n < vertices.size(); ++n) {
            predictions[n].evidence = has_evidence(vertices[n]);
        }
        return predictions;
    }

    template <SavedVertexModel M>
    [[nodiscard]] Inference<Scalar> outputs(const Labeling& task, const M& model,
                                            std::span<const Vertex> vertices) const {
        Inference<Scalar> output = infer(model, graph_, inputs(), request(vertices));
        task.checked_objective().answer_trivially(vertices, without_evidence_, output.logits);
        return output;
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

    /// Empty if the model does not name its inputs, or there is no evidence.
    template <SavedVertexModel M>
    [[nodiscard]] std::vector<Reason> reasons([[maybe_unused]] const Labeling& task,
                                              [[maybe_unused]] const M& model,
                                              [[maybe_unused]] Vertex vertex) const {
        if constexpr (hooks::NamesInputs<M>) {
            if (has_evidence(vertex)) {
                const Objective objective = task.checked_objective();
                const std::vector<std::string> labels =
                    answers(task, model, {&vertex, 1}).front().labels;
                const Index chosen = labels.empty()
                                         ? 0
                                         : std::ranges::find(task.class_names, labels.front()) -
                                               task.class_names.begin();
                return find_reasons<Scalar>(
                    inputs()[type_].row(vertex), model.usual_input(),
                    input_columns(task, graph_.schema(), model.feature_widths(),
                                  model.input_spans()),
                    [&](const Matrix<Scalar>& rows) {
                        return explained_answers(objective, model.outputs_for(rows), chosen);
                    });
            }
        }
        return {};
    }

    /// Whether the vertices' ids are row numbers that name other things than in training.
    [[nodiscard]] bool has_other_rows() const {
        return other_rows_[graph_.schema().vertex_type(type_)];
    }

    template <SavedVertexModel M>
    [[nodiscard]] VertexServing updated(const Labeling& task, const M& model,
                                        const GraphUpdate& update) const {
        VertexServing next = grown(task, update);
        next.prepare(task, model);
        return next;
    }

private:
    struct NotedGraph {
        HeteroGraph graph;
        Notes notes;
        std::vector<bool> other_rows;
    };

    /// Gives them the names that their edge types have in the run.
    static void rename_edge_tables(const Schema& trained, Dataset<Scalar>& data) {
        EdgeTables<Scalar> renamed;
        for (const EdgeType& type : data.graph.schema().edge_types()) {
            const auto own = same_edge_type(trained, data.graph.schema(), type);
            if (const auto rows = data.edge_tables.find(type.name);
                own && rows != data.edge_tables.end()) {
                renamed[trained.edge_types()[*own].name] = std::move(rows->second);
            }
        }
        data.edge_tables = std::move(renamed);
    }

    /// Takes the graph out of `data`.
    static NotedGraph matched(const Labeling& task, const Schema& schema, Dataset<Scalar>& data,
                              const PredictorOptions& options) {
        const std::vector<IdTable>& stored = task.embedding.ids;
        std::vector<bool> as_reals(schema.vertex_type_count());
        for (std::size_t type = 0; type < stored.size(); ++type) {
            as_reals[type] = spelt_as_reals(stored[type]);
        }
        if (stored.empty()) {
            as_reals[schema.vertex_type(task.target_type)] =
                spelt_as_reals(task.known_labels.ids());
        }
        const bool has_target = data.graph.schema().has_vertex_type(task.target_type);
        rename_edge_tables(schema, data);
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
            detached_labels_->set_numbers(task.known_labels.numbers());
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
    [[nodiscard]] const Features<Scalar>& inputs() const { return inputs_ ? *inputs_ : features_; }
    [[nodiscard]] bool has_evidence(Vertex vertex) const {
        return !std::ranges::binary_search(without_evidence_, vertex);
    }
    [[nodiscard]] BatchRequest request(std::span<const Vertex> vertices) const {
        return {type_, vertices, Purpose::inference, options_.memory_budget};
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

    /// A run of format version 1 has no range for a column.
    static bool scales_alike(ColumnEncoding given, const ColumnEncoding& trained) {
        if (!trained.least) {
            given.least = given.most = std::nullopt;
        }
        return given == trained;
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
            const bool same =
                !from_table || std::ranges::equal(data.encoding.at(name), trained, scales_alike);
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

    void take_edge_features(const Labeling& task, Dataset<Scalar>& data) {
        for (const auto& [name, width] : task.edge_widths) {
            if (graph_.edge_count(name) == 0) {
                continue;
            }
            const auto rows = data.edge_tables.find(name);
            require(rows != data.edge_tables.end() && rows->second.features.cols() == width,
                    "the model was trained on ", width, " features of the '", name,
                    "' edges, which the data does not have");
            const std::string key = edge_encoding_key(name);
            require(
                !data.encoding.contains(key) ||
                    data.encoding.at(key) == columns_of(task.encoding, key),
                "the features of '", name,
                "' are not scaled as in training; load the data with {.encoding = run.encoding}");
            edge_tables_[name] = std::move(rows->second);
        }
    }

    /// A new edge counts as one whose cells are all blank.
    void add_edge_rows(const Labeling& task, const std::vector<NewEdge>& edges) {
        for (const auto& [name, width] : task.edge_widths) {
            EdgeRows<Scalar>& rows = edge_tables_[name];
            const EdgeType& ends = graph_.schema().edge_types()[graph_.schema().edge_type(name)];
            const auto number = [&](Index type, const std::string& id) {
                return graph_.vertex(name_of(type), known_spelling(graph_.ids(type), id));
            };
            const Index before = std::ssize(rows.from);
            for (const NewEdge& edge : edges) {
                if (edge.type == name) {
                    rows.from.push_back(number(ends.from, edge.from));
                    rows.to.push_back(number(ends.to, edge.to));
                }
            }
            rows.features.conservativeResize(std::ssize(rows.from), width);
            rows.features.bottomRows(rows.features.rows() - before).rowwise() =
                blank_row<Scalar>(task.encoding, edge_encoding_key(name), width).row(0);
        }
    }

    template <SavedVertexModel M>
    void prepare(const Labeling& task, [[maybe_unused]] const M& model) {
        const Index type = graph_.schema().vertex_type(type_);
        without_evidence_ =
            without_evidence(graph_, features_, task.encoding, type_, task.embeds(type));
        if (!without_evidence_.empty()) {
            notes_.remark(type_,
                          " ids with no edge and no feature, whose answers rest on no evidence: ",
                          without_evidence_.size(), ", the first ",
                          excerpt(graph_.ids(type)[without_evidence_.front()]));
        }
        if (!task.edge_widths.empty()) {
            append_edge_summaries(graph_.schema(), task.edge_widths, edge_tables_,
                                  inputs_.emplace(features_));
        }
        if constexpr (PropagatingModel<M>) {
            static_cast<void>(task.gives_labels_to(model));
            inputs_ = model.propagate(graph_, inputs(), known_labels(task), options_.memory_budget);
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
        next.edge_tables_ = edge_tables_;
        next.add_edge_rows(task, update.edges);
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
        for (std::size_t n = update.vertices.size(); n-- > 0;) {
            const NewVertex& vertex = update.vertices[n];
            if (vertex.type == name_of(type) && has_features(vertex)) {
                const Vertex number = next.graph_.vertex(vertex.type, vertex.id);
                if (!replaced[number]) {
                    replaced[number] = true;
                    partial.set({type, number},
                                encode_vertex<Scalar>(vertex, task.encoding, formats_, old.cols(),
                                                      number, pairs, next.notes_));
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
    EdgeTables<Scalar> edge_tables_;
    std::optional<Features<Scalar>> inputs_;  // what the model reads, if not features_
    std::vector<Vertex> without_evidence_;
    CellFormats formats_;
    PredictorOptions options_;
    Notes notes_;
    std::vector<bool> other_rows_;  // by type: its ids are row numbers, which now name other things
    std::optional<KnownLabels> detached_labels_;
};

}  // namespace hgnn::detail
