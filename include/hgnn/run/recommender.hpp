// Recommendations, the scores of given links, and the paths behind them, from a run.
//
//     auto run = load_link_run("runs/shop");
//     auto data = load_data_for(run, "shop.json");
//     const Recommender recommender(std::move(run), std::move(data));
//     const Recommendation best = recommender.recommend("customer-17", {.top = 5});
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/run/detail/link_serving.hpp"

namespace hgnn {

/// The predictor of a LinkRun, on a graph that may have vertices and edges that training never saw.
/// It is immutable, so any number of threads may call it at once.
template <Real Scalar, class Models = AnyLinkModel<Scalar>>
class Recommender : public TaskPredictor<LinkRun<Scalar, Models>> {
    using Base = TaskPredictor<LinkRun<Scalar, Models>>;

public:
    Recommender(LinkRun<Scalar, Models> run, LinkDataset<Scalar> data,
                const PredictorOptions& options = {})
        : Base(std::move(run), std::move(data), options) {}

    [[nodiscard]] const HeteroGraph& graph() const { return this->serving().graph(); }

    /// For people: how the data differs from what training saw.
    [[nodiscard]] const std::vector<std::string>& notes() const { return this->serving().notes(); }

    /// The ids of all vertices that can be asked about this edge.
    [[nodiscard]] const IdTable& sources(std::string_view edge = "") const {
        return this->serving().sources(this->serving().step(edge));
    }

    /// The best targets that the vertex has no such edge to yet. An id without any edge, or one
    /// that the graph lacks, gets the popular ones.
    [[nodiscard]] Recommendation recommend(const std::string& id,
                                           const RecommendOptions& options = {}) const {
        return std::move(recommend_all({&id, 1}, options)[0]);
    }

    /// The same for several, which is quicker and gives the same bits.
    [[nodiscard]] std::vector<Recommendation> recommend_all(
        std::span<const std::string> ids, const RecommendOptions& options = {}) const;

    /// The score and the rank of one link.
    [[nodiscard]] ScoredTarget score(const std::string& id, const std::string& target,
                                     const std::string& edge = "") const {
        return recommend(id, {.edge = edge, .targets = {target}}).targets[0];
    }

    /// The paths behind the link to the one target in `options`, or without one to the best.
    [[nodiscard]] LinkExplanation explain(const std::string& id,
                                          const RecommendOptions& options = {}) const;

    /// A recommender for this graph plus the update, with no retraining. It prepares the whole
    /// graph again, so gather changes into one update where you can.
    [[nodiscard]] Recommender updated(const GraphUpdate& update) const;

private:
    Recommender(const Base& other, detail::LinkServing<Scalar>&& serving)
        : Base(other, std::move(serving)) {}
};

template <Real Scalar, class Models>
std::vector<Recommendation> Recommender<Scalar, Models>::recommend_all(
    std::span<const std::string> ids, const RecommendOptions& options) const {
    return this->serving().recommend(ids, options);
}

template <Real Scalar, class Models>
LinkExplanation Recommender<Scalar, Models>::explain(const std::string& id,
                                                     const RecommendOptions& options) const {
    return this->serving().explain(id, options);
}

template <Real Scalar, class Models>
Recommender<Scalar, Models> Recommender<Scalar, Models>::updated(const GraphUpdate& update) const {
    return Recommender(*this, detail::visit_model(this->run().model, [&](const auto& model) {
        return this->serving().updated(this->run(), model, update);
    }));
}

#ifdef HGNN_COMPILED
extern template class TaskPredictor<LinkRun<float>>;
extern template class Recommender<float>;
#endif

}  // namespace hgnn
