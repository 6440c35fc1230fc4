// Predictions and explanations from a run, under the user's own names.
//
//     auto run = load_run("runs/shop");
//     auto data = load_dataset("shop.json", {.encoding = run.encoding});
//     const Predictor predictor(std::move(run), std::move(data));
//     const auto prediction = predictor.predict("customer-17");
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "hgnn/graph/dataset.hpp"
#include "hgnn/graph/derive_features.hpp"
#include "hgnn/graph/graph_builder.hpp"
#include "hgnn/io/graph_update.hpp"
#include "hgnn/io/ranking.hpp"
#include "hgnn/io/run.hpp"

namespace hgnn {

template <Real Scalar>
struct Prediction {
    std::string id{};
    std::vector<std::string> labels{};    ///< the likeliest class first; one unless multi-label
    std::vector<Scalar> probabilities{};  ///< in the order of the run's class_names
    std::vector<Scalar> embedding{};      ///< the learned vector
};

struct ExplainedNeighbor {
    std::string type{};
    std::string id{};
    double weight = 0;  ///< alpha, averaged over heads; those of one relation add up to 1
};

struct ExplainedRelation {
    std::string name{};
    double weight = 0;                           ///< beta; the same for every vertex
    std::vector<ExplainedNeighbor> neighbors{};  ///< all of them, heaviest first
};

struct PredictorOptions {
    std::size_t memory_budget = default_memory_budget;  ///< for the relations of one call
};

/// A run applied to a graph, which may have vertices and edges that training never saw. It is
/// immutable, so any number of threads may call it at once.
template <Real Scalar>
class Predictor {
public:
    /// `features` holds those that the data came with. The run supplies its JUST vectors by id, and
    /// derives them from the neighbours for an id that it lacks. Types are matched by name.
    Predictor(Run<Scalar> run, HeteroGraph graph, const Features<Scalar>& features,
              const PredictorOptions& options = {})
        : Predictor(std::make_shared<const Run<Scalar>>(std::move(run)), std::move(graph),
                    options) {
        for (Index type = 0; type < features_.types(); ++type) {
            if (!embedded(type)) {
                const std::string& name = schema().vertex_types()[type];
                detail::require(features[name].cols() == run_->feature_widths()[type],
                                "shape mismatch: the features of '", name, "' are ",
                                features[name].cols(), " wide and the model was trained on ",
                                run_->feature_widths()[type]);
                features_.set(type, features[name]);
            }
        }
        propagate();
    }

    Predictor(Run<Scalar> run, Dataset<Scalar> data, const PredictorOptions& options = {})
        : Predictor(std::move(run), std::move(data.graph), data.features, options) {
        for (const auto& [type, columns] : data.encoding) {
            const auto trained = run_->encoding.find(type);
            const bool same =
                trained != run_->encoding.end() ? columns == trained->second : columns.empty();
            detail::require(
                same || embedded(schema().vertex_type(type)), "the features of '", type,
                "' are not scaled as in training; load the data with {.encoding = run.encoding}");
        }
    }

    [[nodiscard]] const Run<Scalar>& run() const { return *run_; }
    [[nodiscard]] const HeteroGraph& graph() const { return graph_; }
    [[nodiscard]] const Features<Scalar>& features() const { return features_; }

    /// Computes only this vertex's neighbourhoods, with the same bits as among any others.
    [[nodiscard]] Prediction<Scalar> predict(std::string_view id) const {
        const Vertex vertex = graph_.vertex(run_->target_type, id);
        return std::move(predict(std::span(&vertex, 1)).front());
    }

    /// `vertices` are numbers within the run's target type.
    [[nodiscard]] std::vector<Prediction<Scalar>> predict(std::span<const Vertex> vertices) const {
        const auto output = std::visit(
            [&](const auto& model) {
                return infer(model, graph_, propagated_ ? *propagated_ : features_,
                             request(vertices));
            },
            run_->model);
        const Matrix<Scalar> probabilities =
            class_probabilities<Scalar>(output.logits, run_->multi_label);
        const Relation<> chosen = predicted_classes<Scalar>(
            output.logits, run_->multi_label,
            std::visit([](const auto& model) { return detail::threshold_of(model); }, run_->model));
        const IdTable& ids = graph_.ids(schema().vertex_type(run_->target_type));
        std::vector<Prediction<Scalar>> predictions(vertices.size());
        for (Index n = 0; n < std::ssize(vertices); ++n) {
            predictions[n].id = ids[vertices[n]];
            std::vector<Vertex> classes(chosen.row(n).begin(), chosen.row(n).end());
            detail::sort_descending(classes, [&](Vertex c) { return output.logits(n, c); });
            for (const Vertex c : classes) {
                predictions[n].labels.push_back(run_->class_names[c]);
            }
            predictions[n].probabilities.assign(probabilities.row(n).begin(),
                                                probabilities.row(n).end());
            predictions[n].embedding.assign(detail::row_data(output.embeddings, n),
                                            detail::row_data(output.embeddings, n + 1));
        }
        return predictions;
    }

    /// The relations by beta, heaviest first, each with the vertex's neighbours by alpha.
    [[nodiscard]] std::vector<ExplainedRelation> explain(std::string_view id) const {
        const Vertex vertex = graph_.vertex(run_->target_type, id);
        std::vector<ExplainedRelation> relations;
        for (const RelationAttention& found :
             std::visit([&](const auto& model) { return attention(model, vertex); }, run_->model)) {
            ExplainedRelation relation{found.relation, found.weight};
            for (const auto& [neighbor, weight] : found.neighbors) {
                relation.neighbors.push_back(
                    {schema().vertex_types()[neighbor.type],
                     std::string(graph_.ids(neighbor.type)[neighbor.vertex]), weight});
            }
            detail::sort_descending(relation.neighbors, &ExplainedNeighbor::weight);
            relations.push_back(std::move(relation));
        }
        detail::sort_descending(relations, &ExplainedRelation::weight);
        return relations;
    }

    /// A predictor for this graph plus the update, with no retraining. It copies the graph, so
    /// gather changes into one update where you can.
    [[nodiscard]] Predictor updated(const GraphUpdate& update) const {
        GraphBuilder builder(graph_);
        for (const NewVertex& vertex : update.vertices) {
            builder.add_vertex(vertex.type, vertex.id);
            detail::require(!has_features(vertex) || !embedded(schema().vertex_type(vertex.type)),
                            "'", vertex.id, "' cannot be given features: those of '", vertex.type,
                            "' come from the graph");
        }
        for (const NewEdge& edge : update.edges) {
            builder.add_edge(edge.type, edge.from, edge.to);
        }
        Predictor next(run_, std::move(builder).build(), options_);
        for (Index type = 0; type < features_.types(); ++type) {
            if (!embedded(type)) {
                next.features_.set(type, updated_features(next.graph_, type, update));
            }
        }
        next.propagate();
        return next;
    }

private:
    /// Sets the graph and the embedded features, and leaves the others to the caller.
    Predictor(std::shared_ptr<const Run<Scalar>> run, HeteroGraph&& graph,
              const PredictorOptions& options)
        : run_(std::move(run)),
          graph_(detail::with_schema(std::move(graph), run_->schema())),
          features_(graph_),
          options_(options) {
        const StoredEmbedding<Scalar>& stored = run_->embedding;
        if (stored.used.empty()) {
            return;
        }
        detail::PartialFeatures<Scalar> partial(graph_, stored.vectors.at(0).cols());
        for (Index type = 0; type < features_.types(); ++type) {
            for (Vertex vertex = 0; vertex < graph_.vertex_count(type); ++vertex) {
                if (const auto row = stored.ids.at(type).find(graph_.ids(type)[vertex])) {
                    partial.set({type, vertex}, stored.vectors.at(type).row(*row));
                }
            }
        }
        for (Index type = 0; type < features_.types(); ++type) {
            if (embedded(type)) {
                features_.set(type, partial.complete(type));
            }
        }
    }

    void propagate() {
        if (const auto* model = std::get_if<PathModel<Scalar>>(&run_->model)) {
            static_cast<void>(run_->reads_labels());
            propagated_ =
                model->propagate(graph_, features_, run_->known_labels, options_.memory_budget);
        }
    }

    static bool has_features(const NewVertex& vertex) {
        return !vertex.columns.empty() || !vertex.vector.empty();
    }

    [[nodiscard]] const Schema& schema() const { return graph_.schema(); }
    [[nodiscard]] bool embedded(Index type) const {
        return !run_->embedding.used.empty() && run_->embedding.used.at(type);
    }
    [[nodiscard]] BatchRequest request(std::span<const Vertex> vertices) const {
        return {run_->target_type, vertices, Purpose::inference, options_.memory_budget};
    }

    template <VertexModel M>
    [[nodiscard]] std::vector<RelationAttention> attention(const M& model, Vertex vertex) const {
        if constexpr (PropagatingModel<M>) {
            return model.attention(graph_, run_->known_labels, vertex);
        } else if constexpr (requires(typename M::Batch batch, typename M::State state) {
                                 model.attention(batch, state, 0);
                             }) {
            const auto batch = model.batch(graph_, features_, request({&vertex, 1}));
            typename M::State state;
            model.forward(batch, Pass{}, state);
            return model.attention(batch, state, 0);
        } else {
            detail::fail("this model has no attention to explain");
        }
    }

    [[nodiscard]] Matrix<Scalar> updated_features(const HeteroGraph& larger, Index type,
                                                  const GraphUpdate& update) const {
        const Matrix<Scalar>& old = features_[type];
        detail::PartialFeatures<Scalar> partial(larger, old.cols());
        for (Vertex vertex = 0; vertex < old.rows(); ++vertex) {
            partial.set({type, vertex}, old.row(vertex));
        }
        for (const NewVertex& vertex : update.vertices) {
            if (vertex.type == schema().vertex_types()[type] && has_features(vertex)) {
                partial.set({type, larger.vertex(vertex.type, vertex.id)},
                            detail::encode_vertex<Scalar>(vertex, run_->encoding, old.cols()));
            }
        }
        return partial.complete(type);
    }

    std::shared_ptr<const Run<Scalar>> run_;
    HeteroGraph graph_;
    Features<Scalar> features_;
    std::optional<Features<Scalar>> propagated_;
    PredictorOptions options_;
};

}  // namespace hgnn
