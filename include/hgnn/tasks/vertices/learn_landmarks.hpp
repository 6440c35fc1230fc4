// Learns the Landmarks of a trained model. Ridge regression on the training labels gives their
// weights. The validation labels choose its penalty, and how much it counts beside the model.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <iterator>
#include <numeric>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include "hgnn/inputs/landmarks.hpp"
#include "hgnn/train/ridge.hpp"
#include "hgnn/train/tuner.hpp"
#include "hgnn/train/vertex_task.hpp"

namespace hgnn::detail {

/// The paths of up to two steps with the fewest walks, as far as there is room. One through a hub
/// reaches the same vertices from everywhere, and so says little. `nameless` are the types whose
/// ids mean nothing in other data.
inline RelationPaths landmark_paths(const HeteroGraph& graph, Index type,
                                    std::span<const Vertex> vertices,
                                    const std::vector<bool>& nameless, double most_walks) {
    constexpr std::size_t most_paths = 64;
    constexpr double most_from_a_vertex = 1000;
    const Schema& schema = graph.schema();
    const std::vector<Step> steps = schema.steps();
    std::vector<std::pair<double, RelationPath>> found;
    for (const Step first : steps) {
        std::vector<Vertex> middles;
        for (const Vertex vertex : schema.from(first) == type ? vertices : vertices.first(0)) {
            std::ranges::copy(graph.edges(first).row(vertex), std::back_inserter(middles));
        }
        found.emplace_back(middles.size(), RelationPath{first});
        for (const Step second : steps) {
            if (schema.from(second) == schema.to(first) && !middles.empty()) {
                double& walks = found.emplace_back(0, RelationPath{first, second}).first;
                std::ranges::for_each(middles, [&](Vertex middle) {
                    walks += static_cast<double>(graph.edges(second).row(middle).size());
                });
            }
        }
    }
    std::erase_if(found, [&](const auto& one) {
        return one.first == 0 ||
               one.first > most_from_a_vertex * static_cast<double>(vertices.size()) ||
               nameless[schema.to(one.second.back())];
    });
    std::ranges::sort(found, {}, [](const auto& one) {
        return std::tuple(one.second.size(), one.first, one.second);
    });
    std::vector<RelationPath> kept;
    for (auto& [walks, path] : found) {
        if (walks <= most_walks && kept.size() < most_paths) {
            most_walks -= walks;
            kept.push_back(std::move(path));
        }
    }
    return {schema, std::move(kept)};
}

/// A training label's distance from the mean, in deviations of its class or of the numbers.
inline Matrix<float> standardised_targets(const LabelTargets& targets, Index outputs) {
    Matrix<float> all =
        Matrix<float>::Zero(std::max(targets.classes.rows(), std::ssize(targets.outputs)), outputs);
    for (Index row = 0; row < targets.classes.rows(); ++row) {
        std::ranges::for_each(targets.classes.row(row), [&](Vertex label) { all(row, label) = 1; });
    }
    std::ranges::transform(targets.outputs, all.data(),
                           [](double output) { return static_cast<float>(output); });
    for (auto column : all.colwise()) {
        column.array() -= column.mean();
        column /= std::max(std::sqrt(column.squaredNorm() / static_cast<float>(all.rows())), 1e-6F);
    }
    return all;
}

/// The sum of three terms with the factors that give the validation labels the least loss.
class Blend {
public:
    using Terms = std::array<Matrix<float>, 3>;

    Blend(const VertexTask<float>& examples, std::span<const Vertex> rows, const Terms& terms)
        : factors_("", 1, 3) {
        constexpr int steps = 120;
        const auto loss = examples.loss();
        const LabelTargets targets = examples.objective().targets(examples.labels(), rows);
        const auto sum = [&]() -> Matrix<float> {
            return factor(0) * terms[0] + factor(1) * terms[1] + factor(2) * terms[2];
        };
        factors_.value << 1, 0, examples.objective().numbers ? 0.0F : 1.0F;
        Matrix<float> gradient = terms[0];
        AdamState<float> adam;
        for (int step = 0; step < steps; ++step) {
            loss(sum(), targets, gradient);
            for (Index n = 0; n < 3; ++n) {
                factors_.gradient(0, n) = gradient.cwiseProduct(terms[n]).sum();
            }
            adam_step<float>({&factors_},
                             {.learning_rate = 0.1 * (steps - step) / steps, .beta1 = 0.7}, adam);
            factors_.value.leftCols(2) = factors_.value.leftCols(2).cwiseMax(0);
        }
        losses = examples.losses(rows, sum());
    }

    [[nodiscard]] float factor(Index n) const { return factors_.value(0, n); }

    std::vector<double> losses;  ///< of each row

private:
    Parameter<float> factors_;
};

/// The rows of all paths side by side.
inline Relation<Weighted<float>> side_by_side(const std::vector<LandmarkShares>& all) {
    Index cols = 0;
    std::ranges::for_each(all, [&](const LandmarkShares& one) { cols += one.roots.cols(); });
    return build_rows<Weighted<float>, Vertex>(
        all[0].roots.rows(), cols, [&](Index row, auto emit) {
            for (Index first = 0; const LandmarkShares& one : all) {
                one.roots.for_each_in_row(
                    row, [&](Index column, float root) { emit(first + column, root); });
                first += one.roots.cols();
            }
        });
}

/// It has no path unless validation finds that it helps.
inline Landmarks learn_landmarks(const VertexTask<float>& all, const VertexModule<float>& model,
                                 const std::vector<bool>& nameless, std::uint64_t seed) {
    constexpr std::size_t fewest_examples = 50;
    constexpr std::size_t most_examples = 20'000;
    constexpr Index most_outputs = 64;
    constexpr double most_numbers =
        2e7;  // walks times outputs, which bounds the time and the weights
    const Index outputs = all.labels().outputs();
    // Several classes at once are chosen by a threshold, which suits the model's own probabilities.
    if (all.split().validation.size() < fewest_examples || outputs > most_outputs ||
        all.labels().multi_label()) {
        return {};
    }
    const HeteroGraph& graph = all.graph();
    const std::vector<Vertex> train = all.sampled(most_examples, seed).split().train;
    const std::vector<Vertex> validation =
        all.sampled(most_examples / std::max<Index>(outputs, 5), seed).split().validation;
    const RelationPaths paths =
        landmark_paths(graph, graph.schema().vertex_type(all.labels().type()), train, nameless,
                       most_numbers / static_cast<double>(std::max<Index>(outputs, 4)));
    if (paths.size() == 0) {
        return {};
    }
    Landmarks own{.paths = paths.names(), .own_factor = 0};
    Ridge ridge = [&] {
        const std::vector<LandmarkShares> shares = landmark_shares(graph, paths, train);
        for (Index n = 0; n < paths.size(); ++n) {
            IdTable& ids = own.ids.emplace_back();
            std::ranges::for_each(shares[n].landmarks,
                                  [&](Vertex vertex) { ids.add(graph.ids(paths.to(n))[vertex]); });
        }
        return Ridge(side_by_side(shares),
                     standardised_targets(all.objective().targets(all.labels(), train), outputs));
    }();

    // The terms are what the model adds to the trivial output, the ridge's output, and a constant.
    // For classes that is the trivial output. For numbers it is a shift, since the ridge is centred
    // on their mean, and an output on their median.
    const Matrix<float> trivial = all.objective().trivial_output<float>();
    const Matrix<float> constant = trivial.array() + (all.objective().numbers ? 1.0F : 0.0F);
    Blend::Terms terms{all.outputs(model, validation, all.team()).logits.rowwise() - trivial.row(0),
                       Matrix<float>::Zero(std::ssize(validation), outputs),
                       constant.replicate(std::ssize(validation), 1)};
    const std::vector<double> without = Blend(all, validation, terms).losses;
    double least = std::reduce(without.begin(), without.end());
    Landmarks best;
    for (const double penalty : {4.0, 1.0, 0.25}) {
        const Matrix<float> weights = ridge.weights(penalty);
        own.bias = ridge.intercept(weights);
        own.weights.clear();
        for (Index first = 0; const IdTable& ids : own.ids) {
            own.weights.emplace_back(
                weights.middleRows(std::exchange(first, first + ids.size()), ids.size()));
        }
        own.add_to(graph, validation, terms[1]);
        const Blend blend(all, validation, terms);
        const double loss = std::reduce(blend.losses.begin(), blend.losses.end());
        if (loss < least && clearly_lower(blend.losses, without, 0.005, 1)) {
            least = loss;
            best = own;
            best.own_factor = blend.factor(0);
            best.bias =
                blend.factor(1) * own.bias + blend.factor(2) * constant - blend.factor(0) * trivial;
            std::ranges::for_each(best.weights,
                                  [&](Matrix<float>& part) { part *= blend.factor(1); });
        } else if (best.paths.empty() && penalty < 4) {
            break;
        }
    }
    return best;
}

}  // namespace hgnn::detail
