// A graph and its features, as a run's model reads them.
#pragma once

#include <algorithm>
#include <cmath>
#include <iterator>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/graph/derive_features.hpp"
#include "hgnn/run/detail/evidence.hpp"
#include "hgnn/run/detail/predictions.hpp"
#include "hgnn/run/detail/updated_data.hpp"
#include "hgnn/run/task_predictor.hpp"
#include "hgnn/tasks/vertices/landmark_reasons.hpp"
#include "hgnn/tasks/vertices/vertex_columns.hpp"
#include "hgnn/tasks/vertices/vertex_labeling.hpp"
#include "hgnn/tasks/vertices/vertex_matching.hpp"
#include "hgnn/tasks/vertices/vicinity.hpp"

namespace hgnn::detail {

class ServedGraph {
public:
    using Labeling = VertexLabeling;
    using Module = VertexModule<float>;

    ServedGraph(const Labeling& task, const Module& model, Dataset<float> data,
                const PredictorOptions& options)
        : ServedGraph(task, matched_graph(task, model.shape().schema(), data, options), options) {
        std::vector<Index> widths = model.shape().feature_widths;
        for (Index type = 0; type < features_.types(); ++type) {
            widths.at(type) -= summary_width(graph_.schema(), task.edge_widths, type);
        }
        take_features(task, widths, data);
        take_edge_features(task, data);
        prepare(task, model);
    }

    /// `base` after the updates in `data`: all of it, or only the part `around` some vertices.
    ServedGraph(const Labeling& task, const Module& model, const ServedGraph& base,
                const UpdatedData& data, const Vicinity* around, Notes notes = Notes())
        : ServedGraph(task, base, data, around,
                      around != nullptr ? around->kept : data.edits().present(), std::move(notes)) {
        options_.precompute = options_.precompute && around == nullptr;
        prepare(task, model);
    }

    [[nodiscard]] const HeteroGraph& graph() const { return graph_; }
    [[nodiscard]] const Features<float>& features() const { return features_; }
    [[nodiscard]] const std::vector<std::string>& notes() const { return notes_.all(); }
    [[nodiscard]] const std::string& type() const { return type_; }
    [[nodiscard]] const CellFormats& formats() const { return formats_; }

    [[nodiscard]] std::vector<Prediction<float>> answers(const Labeling& task, const Module& model,
                                                         std::span<const Vertex> vertices) const {
        const IdTable& ids = graph_.ids(graph_.schema().vertex_type(type_));
        auto predictions = make_predictions(
            task.checked_objective(), task.class_names, outputs(task, model, vertices),
            [&](Index row) { return std::string(ids[vertices[row]]); }, model.threshold());
        for (std::size_t n = 0; n < vertices.size(); ++n) {
            predictions[n].evidence = has_evidence(vertices[n]);
        }
        return predictions;
    }

    [[nodiscard]] Inference<float> outputs(const Labeling& task, const Module& model,
                                           std::span<const Vertex> vertices) const {
        Inference<float> output =
            by_rows(model)
                ? infer_afresh(model, graph_, inputs(), known_labels(task), request(vertices))
                : infer(model, graph_, inputs(), request(vertices));
        task.landmarks.add_to(graph_, vertices, output.logits);
        task.checked_objective().answer_trivially(vertices, without_evidence_, output.logits);
        return output;
    }

    [[nodiscard]] std::vector<RelationAttention> attention(const Labeling& task,
                                                           const Module& model,
                                                           Vertex vertex) const {
        return model.attention(graph_, inputs(), known_labels(task), request({&vertex, 1}));
    }

    /// Those of the model's inputs, if it names them, and of the landmarks. Empty without evidence.
    [[nodiscard]] std::vector<Reason> reasons(const Labeling& task, const Module& model,
                                              Vertex vertex) const {
        if ((!model.traits.names_inputs && task.landmarks.paths.empty()) || !has_evidence(vertex)) {
            return {};
        }
        const Objective objective = task.checked_objective();
        const Index chosen =
            explained_class(task.class_names, answers(task, model, {&vertex, 1}).front());
        const auto answer = [&](const Matrix<float>& rows) {
            return explained_answers(objective, rows, chosen);
        };
        std::vector<Reason> all;
        if (!task.landmarks.paths.empty()) {
            all = landmark_reasons(task.landmarks, graph_, vertex,
                                   outputs(task, model, {&vertex, 1}).logits, answer);
        }
        if (model.traits.names_inputs) {
            const Matrix<float> row =
                by_rows(model) ? model.propagate_rows(graph_, inputs(), known_labels(task),
                                                      {&vertex, 1}, options_.memory_budget)
                               : inputs()[type_].row(vertex);
            Matrix<float> added = Matrix<float>::Zero(1, model.classes());
            task.landmarks.add_to(graph_, {&vertex, 1}, added);
            std::ranges::move(
                find_reasons(
                    row, model.usual_input(),
                    input_columns(task, graph_.schema(), model.shape().feature_widths,
                                  model.input_spans()),
                    [&](const Matrix<float>& rows) {
                        return answer(
                            (task.landmarks.own_factor * model.outputs_for(rows)).rowwise() +
                            added.row(0));
                    }),
                std::back_inserter(all));
        }
        sort_descending(all, [](const Reason& reason) { return std::abs(reason.effect); });
        return all;
    }

    /// Whether the type's ids are row numbers that name other things than in training.
    [[nodiscard]] bool has_other_rows(Index type) const { return other_rows_[type]; }

    /// With other rows: which the run has learned from. It is empty if the run cannot tell.
    [[nodiscard]] const std::vector<bool>& learned() const { return learned_; }

    /// Whether a vertex of the labelled type is there only as the run's copy.
    [[nodiscard]] bool was_put_back(std::string_view id) const {
        return put_back_ && put_back_->find(id);
    }

    void require_settable(const Labeling& task, const GraphUpdate& update) const {
        for (const NewVertex& vertex : update.vertices) {
            require((vertex.columns.empty() && vertex.vector.empty()) ||
                        !task.embeds(graph_.schema().vertex_type(vertex.type)),
                    "'", vertex.id, "' cannot be given features: those of '", vertex.type,
                    "' come from the graph");
        }
    }

    /// Whether the features of `type` spread from this vertex, after the updates in `data`.
    [[nodiscard]] bool has_vector(const Labeling& task, const UpdatedData& data, Index type,
                                  TypedVertex one) const {
        if (task.embeds(type)) {
            return !other_rows_[one.type] &&
                   task.embedding.ids.at(one.type).find(data.edits().id(one));
        }
        return one.type == type && (features_.width(type) == 0 || data.given_row(one) != nullptr);
    }

private:
    /// Sets the graph and the embedded features, and leaves the others to the caller.
    ServedGraph(const Labeling& task, NotedGraph&& given, const PredictorOptions& options)
        : type_(task.target_type),
          graph_(std::move(given.graph)),
          features_(graph_),
          options_(options),
          notes_(std::move(given.notes)),
          other_rows_(std::move(given.other_rows)),
          learned_(std::move(given.learned)) {
        const IdTable& examples = graph_.ids(graph_.schema().vertex_type(type_));
        if (given.own_examples < examples.size()) {
            auto put_back = std::make_shared<IdTable>();
            for (Index vertex = given.own_examples; vertex < examples.size(); ++vertex) {
                put_back->add(examples[vertex]);
            }
            put_back_ = std::move(put_back);
        }
        if (other_rows_[graph_.schema().vertex_type(type_)] && task.known_labels.ids().size() > 0) {
            IdTable renamed;  // no row's number is negative, but that of one which the run put back
            for (Index row = 0; row < task.known_labels.ids().size(); ++row) {
                const Vertex now = given.known_now.empty() ? -1 : given.known_now[row];
                renamed.add(now >= 0 ? std::string(examples[now])
                                     : concat('-', task.known_labels.ids()[row]));
            }
            detached_labels_.emplace(std::move(renamed), task.known_labels.classes(),
                                     task.known_labels.categories());
            detached_labels_->set_numbers(task.known_labels.numbers());
        }
        const StoredEmbedding& stored = task.embedding;
        if (stored.used.empty()) {
            return;
        }
        PartialFeatures<float> partial(graph_, stored.vectors.at(0).cols());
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

    ServedGraph(const Labeling& task, const ServedGraph& base, const UpdatedData& data,
                const Vicinity* around, const VerticesByType& kept, Notes notes)
        : ServedGraph(task,
                      {data.edits().graph_of(kept, around != nullptr ? around->inner : kept),
                       std::move(notes), base.other_rows_},
                      base.options_) {
        formats_ = base.formats_;
        put_back_ = base.put_back_;
        edge_tables_ = data.edge_tables(base.edge_tables_, {task.edge_widths});
        for (Index type = 0; type < features_.types(); ++type) {
            if (!task.embeds(type)) {
                set_categories(name_of(type), columns_of(task.encoding, name_of(type)),
                               data.categories(type, kept[type]));
                data.store_features(graph_, type, kept[type], features_);
            }
        }
    }

    /// Whether each call propagates its own rows.
    [[nodiscard]] bool by_rows(const Module& model) const {
        return model.traits.propagates_rows && !options_.precompute;
    }

    [[nodiscard]] const std::string& name_of(Index type) const {
        return graph_.schema().vertex_types()[type];
    }
    [[nodiscard]] const KnownLabels& known_labels(const Labeling& task) const {
        return detached_labels_ ? *detached_labels_ : task.known_labels;
    }
    [[nodiscard]] const Features<float>& inputs() const { return inputs_ ? *inputs_ : features_; }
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

    /// Takes the features of the types that the run does not embed.
    void take_features(const Labeling& task, const std::vector<Index>& widths,
                       const Dataset<float>& data) {
        for (Index type = 0; type < features_.types(); ++type) {
            if (task.embeds(type)) {
                continue;
            }
            const std::string& name = name_of(type);
            const auto trained = columns_of(task.encoding, name);
            if (graph_.vertex_count(type) == 0) {
                features_.set(type, Matrix<float>(0, widths[type]));
                set_categories(name, trained, {});
                continue;
            }
            require_trained_features(name, data.features[name].cols(), data.encoding, name,
                                     widths[type], trained);
            features_.set(type, data.features[name], data.features.derived(name));
            for (const auto& [column, members] : data.features.categories(name)) {
                features_.set_categories(name, column, members);
            }
        }
        formats_ = data.cell_formats;
        formats_.insert(task.cell_formats.begin(), task.cell_formats.end());
    }

    void take_edge_features(const Labeling& task, Dataset<float>& data) {
        for (const auto& [name, width] : task.edge_widths) {
            if (graph_.edge_count(name) == 0) {
                continue;
            }
            const auto rows = data.edge_tables.find(name);
            require(rows != data.edge_tables.end() && rows->second.features.cols() == width,
                    "the model was trained on ", width, " features of the '", name,
                    "' edges, which the data does not have");
            const std::string key = edge_encoding_key(name);
            require_trained_features(name, width, data.encoding, key, width,
                                     columns_of(task.encoding, key));
            edge_tables_[name] = std::move(rows->second);
        }
    }

    void prepare(const Labeling& task, const Module& model) {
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
            set_edge_features(graph_, edge_tables_, inputs_.value());
        }
        if (model.traits.propagates) {
            static_cast<void>(task.gives_labels_to(model));
            if (!by_rows(model)) {
                inputs_ =
                    model.propagate(graph_, inputs(), known_labels(task), options_.memory_budget);
            }
        }
    }

    std::string type_;
    HeteroGraph graph_;
    Features<float> features_;
    EdgeTables<float> edge_tables_;
    std::optional<Features<float>> inputs_;  // what the model reads, if not features_
    std::vector<Vertex> without_evidence_;
    CellFormats formats_;
    PredictorOptions options_;
    Notes notes_;
    std::vector<bool> other_rows_;  // by type: its ids are row numbers, which now name other things
    std::vector<bool> learned_;
    std::shared_ptr<const IdTable> put_back_;
    std::optional<KnownLabels> detached_labels_;
};

}  // namespace hgnn::detail
