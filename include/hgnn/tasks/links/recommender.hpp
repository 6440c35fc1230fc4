// Recommendations, the scores of given links, and the paths behind them, from a run.
//
//     auto run = load_link_run("runs/shop");
//     auto data = load_data_for(run, "shop.json");
//     const Recommender recommender(std::move(run), std::move(data));
//     const Recommendation best = recommender.recommend("customer-17", {.top = 5});
#pragma once

#include <concepts>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/data/load_dataset.hpp"
#include "hgnn/run/evaluation.hpp"
#include "hgnn/run/task_predictor.hpp"
#include "hgnn/tasks/links/linking.hpp"

namespace hgnn {

class LinkServing : public Serving {
public:
    [[nodiscard]] virtual const HeteroGraph& graph() const = 0;
};

std::shared_ptr<const LinkServing> serve(std::shared_ptr<const LinkRun<>> run,
                                         const LinkDataset<>& data,
                                         const PredictorOptions& options);

/// The predictor of a LinkRun, on a graph that may have vertices and edges that training never saw.
/// It is immutable, so any number of threads may call it at once.
template <std::same_as<float> = float>
class Recommender : public TaskPredictor<LinkRun<>> {
public:
    Recommender(LinkRun<> run, LinkDataset<> data, const PredictorOptions& options = {})
        : TaskPredictor(std::move(run), std::move(data), options) {}

    [[nodiscard]] const HeteroGraph& graph() const { return serving().graph(); }

    /// For people: how the data differs from what training saw.
    [[nodiscard]] const std::vector<std::string>& notes() const { return serving().notes(); }

    /// The ids of all vertices that can be asked about this edge.
    [[nodiscard]] std::vector<std::string> sources(std::string_view edge = "") const {
        return serving().sources(edge);
    }

    /// The best targets that the vertex has no such edge to yet. An id without any edge, or one
    /// that the graph lacks, gets the popular ones.
    [[nodiscard]] Recommendation recommend(const std::string& id,
                                           const RecommendOptions& options = {}) const {
        return std::move(recommend_all({&id, 1}, options)[0]);
    }

    /// The same for several, which is quicker and gives the same bits.
    [[nodiscard]] std::vector<Recommendation> recommend_all(
        std::span<const std::string> ids, const RecommendOptions& options = {}) const {
        return serving().recommend(ids, options);
    }

    /// The score and the rank of one link.
    [[nodiscard]] ScoredTarget score(const std::string& id, const std::string& target,
                                     const std::string& edge = "") const {
        return recommend(id, {.edge = edge, .targets = {target}}).targets[0];
    }

    /// The paths behind the link to the one target in `options`, or without one to the best.
    [[nodiscard]] LinkExplanation explain(const std::string& id,
                                          const RecommendOptions& options = {}) const {
        return serving().explain(id, options).link.value();
    }

    /// A recommender for this graph plus the update, with no retraining. It prepares the whole
    /// graph again, so gather changes into one update where you can.
    [[nodiscard]] Recommender updated(const GraphUpdate& update) const {
        Recommender next = *this;
        next.apply(update);
        return next;
    }
};

inline Recommender<> make_predictor(LinkRun<> run, LinkDataset<> data,
                                    const PredictorOptions& options = {}) {
    return {std::move(run), std::move(data), options};
}

/// Loads data with its held-out edges, as the run's training data was loaded.
inline LinkDataset<> load_labelled_for(const LinkRun<>& run, const std::string& source,
                                       LoadOptions options = {}) {
    options.encoding = run.encoding;
    options.earlier_rules = run.earlier_rules;
    return LinkDataset<>(load_dataset(source, options));
}

/// Loads data to recommend from. Tables of held-out edges are not read, and the manifest need not
/// have "links".
inline LinkDataset<> load_data_for(const LinkRun<>& run, const std::string& source,
                                   LoadOptions options = {}) {
    options.encoding = run.encoding;
    options.earlier_rules = run.earlier_rules;
    options.labels = false;
    Dataset<float> data = load_dataset(source, options);
    data.links = data.links.value_or(LinkTargets());
    return LinkDataset<>(std::move(data));
}

/// Scores the data's test table. Without one it holds edges out as training did, so that on the
/// data of training, even with more rows, it takes none that the run has learned from.
Evaluation<LinkScores> evaluate_run(const LinkRun<>& run, const LinkDataset<>& data,
                                    const PredictorOptions& options = {});

}  // namespace hgnn

#ifndef HGNN_COMPILED
#include "hgnn/tasks/links/recommender-inl.hpp"
#endif
