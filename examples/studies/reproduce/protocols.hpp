// Ways of scoring a trained model. Only "held_out" is fit to report; the others are here because
// they explain published figures.
#pragma once

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "hgnn/run/train_run.hpp"
#include "hgnn/serve.hpp"

namespace reproduce {

using hgnn::Index;
using hgnn::Vertex;

inline constexpr std::array<const char*, 5> protocols = {
    "held_out",          // the test vertices, whose labels nothing in training saw
    "validation",        // those that chose the epoch
    "with_training",     // all labelled vertices, which leaks
    "resplit_held_out",  // HAN's: nearest neighbours among the test vertices, split again
    "resplit_all",       // the same among all labelled vertices, which leaks
};

/// The scores of a 5-nearest-neighbour classifier on a fresh split of `vertices`. `predictions`
/// has one element per vertex of the labelled type.
inline hgnn::Scores nearest_neighbor_scores(const std::vector<hgnn::Prediction<float>>& predictions,
                                            const hgnn::Labels& labels,
                                            const std::vector<Vertex>& vertices,
                                            const hgnn::SplitOptions& options) {
    constexpr Index voters = 5;
    const hgnn::Split split = hgnn::stratified_split(labels, vertices, options);
    const auto vector_of = [&](Vertex vertex) {
        const auto& embedding = predictions[vertex].embedding;
        return Eigen::Map<const Eigen::VectorXf>(embedding.data(), std::ssize(embedding));
    };
    std::vector<hgnn::Relation<>::Entry> chosen;
    std::vector<std::pair<float, Vertex>> distances;
    for (Vertex n = 0; n < std::ssize(split.test); ++n) {
        distances.clear();
        for (const Vertex known : split.train) {
            distances.emplace_back((vector_of(known) - vector_of(split.test[n])).squaredNorm(),
                                   known);
        }
        const auto nearest = distances.begin() + std::min(voters, std::ssize(distances));
        std::ranges::partial_sort(distances, nearest);
        std::vector<int> votes(labels.classes());
        std::for_each(distances.begin(), nearest,
                      [&](const auto& one) { ++votes[labels.of(one.second)[0]]; });
        chosen.push_back({n, static_cast<Vertex>(std::ranges::max_element(votes) - votes.begin())});
    }
    return hgnn::score(labels.targets(split.test),
                       {std::ssize(split.test), labels.classes(), chosen});
}

/// The scores under each of `protocols`, in their order.
inline std::array<hgnn::Scores, protocols.size()> score_protocols(
    const hgnn::Predictor<float>& predictor, const hgnn::Labels& labels, const hgnn::Split& split,
    double train_size, std::uint64_t seed) {
    std::vector<hgnn::Prediction<float>> predictions(predictor.graph().vertex_count(labels.type()));
    std::vector<hgnn::Relation<>::Entry> chosen;
    for (Vertex n = 0; auto& prediction : predictor.predict(labels.labelled())) {
        const auto& names = labels.class_names();
        chosen.push_back({n, static_cast<Vertex>(std::ranges::find(names, prediction.labels[0]) -
                                                 names.begin())});
        predictions[labels.labelled()[n++]] = std::move(prediction);
    }
    const hgnn::SplitOptions again{
        .train = train_size, .validation = 0, .seed = hgnn::derive_seed(seed, 1)};
    return {predictor.run().result.test, predictor.run().result.validation,
            hgnn::score(labels.targets(labels.labelled()),
                        {std::ssize(labels.labelled()), labels.classes(), chosen}),
            nearest_neighbor_scores(predictions, labels, split.test, again),
            nearest_neighbor_scores(predictions, labels, labels.labelled(), again)};
}

}  // namespace reproduce
