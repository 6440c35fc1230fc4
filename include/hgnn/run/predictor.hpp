// Predictions and explanations from a run, under the user's own names.
//
//     auto run = load_run("runs/shop");
//     auto data = load_dataset("shop.json", {.encoding = run.encoding});
//     const Predictor predictor(std::move(run), std::move(data));
//     const auto prediction = predictor.predict("customer-17");
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/run/detail/vertex_serving.hpp"
#include "hgnn/run/run.hpp"

namespace hgnn {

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

/// A run applied to a graph, which may have vertices and edges that training never saw. It is
/// immutable, so any number of threads may call it at once. TaskPredictor has predict(), whose
/// examples are the vertices of the run's target type. It computes only their neighbourhoods.
template <Real Scalar, class Models = AnyModel<Scalar>>
class Predictor : public TaskPredictor<Run<Scalar, Models>> {
    using Base = TaskPredictor<Run<Scalar, Models>>;

public:
    /// `features` holds those that the data came with. The run supplies its JUST vectors by id, and
    /// derives them from the neighbours for an id that it lacks. Types are matched by name.
    Predictor(Run<Scalar, Models> run, HeteroGraph graph, const Features<Scalar>& features,
              const PredictorOptions& options = {});

    /// `data` must have been loaded with the run's encoding.
    Predictor(Run<Scalar, Models> run, Dataset<Scalar> data, const PredictorOptions& options = {});

    [[nodiscard]] const HeteroGraph& graph() const { return this->serving().graph(); }
    [[nodiscard]] const Features<Scalar>& features() const { return this->serving().features(); }

    /// For people: how the data differs from what training saw.
    [[nodiscard]] const std::vector<std::string>& notes() const { return this->serving().notes(); }

    /// The relations by beta, heaviest first, each with the vertex's neighbours by alpha.
    [[nodiscard]] std::vector<ExplainedRelation> explain(std::string_view id) const;

    /// The columns that moved this prediction, strongest first. An effect is a change in the
    /// number, or in the probability of the first predicted class. It is empty for a vertex without
    /// evidence, and for a model that lacks hooks::NamesInputs.
    [[nodiscard]] std::vector<Reason> reasons(std::string_view id) const;

    /// A predictor for this graph after the update, with no retraining. This one stays as it is. A
    /// small update is only noted, and predict() then works on the graph near its vertices. Any
    /// other call on the result builds the whole graph, once.
    [[nodiscard]] Predictor updated(const GraphUpdate& update) const;

private:
    Predictor(const Base& other, detail::VertexServing<Scalar>&& serving)
        : Base(other, std::move(serving)) {}
};

template <Real Scalar, class Models>
Predictor<Scalar, Models>::Predictor(Run<Scalar, Models> run, HeteroGraph graph,
                                     const Features<Scalar>& features,
                                     const PredictorOptions& options)
    : Base(std::move(run), Dataset<Scalar>{std::move(graph), features, {}}, options) {}

template <Real Scalar, class Models>
Predictor<Scalar, Models>::Predictor(Run<Scalar, Models> run, Dataset<Scalar> data,
                                     const PredictorOptions& options)
    : Base(std::move(run), std::move(data), options) {}

template <Real Scalar, class Models>
std::vector<ExplainedRelation> Predictor<Scalar, Models>::explain(std::string_view id) const {
    const Vertex vertex = this->serving().example(id);
    const auto attention = [&](const auto& model) {
        return this->serving().attention(this->run(), model, vertex);
    };
    std::vector<ExplainedRelation> relations;
    for (const RelationAttention& found : detail::visit_model(this->run().model, attention)) {
        ExplainedRelation relation{found.relation, found.weight};
        for (const auto& [neighbor, weight] : found.neighbors) {
            relation.neighbors.push_back({graph().schema().vertex_types()[neighbor.type],
                                          std::string(graph().ids(neighbor.type)[neighbor.vertex]),
                                          weight});
        }
        detail::sort_descending(relation.neighbors, &ExplainedNeighbor::weight);
        relations.push_back(std::move(relation));
    }
    detail::sort_descending(relations, &ExplainedRelation::weight);
    return relations;
}

template <Real Scalar, class Models>
std::vector<Reason> Predictor<Scalar, Models>::reasons(std::string_view id) const {
    return detail::visit_model(this->run().model, [&](const auto& model) {
        return this->serving().reasons(this->run(), model, this->serving().example(id));
    });
}

template <Real Scalar, class Models>
Predictor<Scalar, Models> Predictor<Scalar, Models>::updated(const GraphUpdate& update) const {
    return Predictor(*this, detail::visit_model(this->run().model, [&](const auto& model) {
        return this->serving().updated(this->run(), model, update);
    }));
}

#ifdef HGNN_COMPILED
extern template class TaskPredictor<Run<float>>;
extern template class Predictor<float>;
#endif

}  // namespace hgnn
