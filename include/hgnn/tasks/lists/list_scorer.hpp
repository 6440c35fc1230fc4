// From a ranker's logits to the probabilities of links.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "hgnn/inputs/pair_inputs.hpp"
#include "hgnn/models/list_model.hpp"
#include "hgnn/nn/loss.hpp"

namespace hgnn::detail {

/// A pair's logit is its output plus this, so that training starts from a usual chance.
inline constexpr float usual_pair_logit = -4;

/// P(link) = P(the vertex chooses anything) P(link | it does). The first is the same for all its
/// targets and is most of the noise, so the second, which orders them, is learned without it.
class ListScorer {
public:
    explicit ListScorer(const ChoiceView& view) : inputs(view) {}

    /// The row about the vertex that `inputs` was asked for, and one for each target.
    [[nodiscard]] Matrix<float> rows(std::span<const Vertex> targets) const {
        Matrix<float> all(std::ssize(targets) + 1, inputs.layout().width);
        inputs.describe(all.data());
        for (Index row = 0; const Vertex to : targets) {
            inputs.describe(to, row_data(all, ++row));
        }
        return all;
    }

    /// One for each of those rows but the first.
    [[nodiscard]] std::vector<float> chances(const ListModule& model, const Matrix<float>& rows) {
        const auto logits = model.forward(
            Opaque::of(InputRows<float>{&rows, first_vertices(rows.rows())}), {}, state_);
        require<NumericError>(logits.allFinite(), "the model's scores are not finite");
        std::vector<float> all(rows.rows() - 1);
        const double chooses = sigmoid(logits(0, 0));
        for (Index n = 0; n < std::ssize(all); ++n) {
            all[n] = static_cast<float>(chooses * sigmoid(logits(n + 1, 0) + usual_pair_logit));
        }
        return all;
    }

    [[nodiscard]] std::vector<Vertex> candidates(bool repeats, Index least) {
        const auto found = inputs.candidates(repeats, least);
        std::vector<Vertex> all(found.size());
        std::ranges::transform(found, all.begin(), &PairInputs::Candidate::to);
        return all;
    }

    PairInputs inputs;

private:
    ListModule::State state_;
};

/// Calls visit(n, scorer) for each n below `count`, from several threads.
inline void for_each_query(const ChoiceView& view, Index count,
                           const std::function<void(Index, ListScorer&)>& visit) {
    std::vector<std::optional<ListScorer>> scorers(thread_count());
    parallel_tasks(count, [&](Index n, int worker) {
        auto& own = scorers[worker];
        visit(n, own ? *own : own.emplace(view));
    });
}

/// The targets with their scores, the best first.
inline std::vector<Weighed> in_order(std::span<const Vertex> targets,
                                     std::span<const float> scores) {
    std::vector<Weighed> all(targets.size());
    for (std::size_t n = 0; n < all.size(); ++n) {
        all[n] = {targets[n], scores[n]};
    }
    keep_heaviest(all, std::ssize(all));
    return all;
}

}  // namespace hgnn::detail
