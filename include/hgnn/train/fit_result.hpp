// What training on a task reports.
#pragma once

#include <concepts>
#include <vector>

#include "hgnn/train/loop.hpp"
#include "hgnn/train/metrics.hpp"

namespace hgnn {

/// How well a model did on some examples. figures() lists the numbers that sum it up.
template <class S>
concept TaskScores = HasFields<S> && requires(const S& scores) {
    { scores.figures() } -> std::same_as<std::vector<Figure>>;
};

/// The course of a training, and the scores of its model.
template <TaskScores S>
struct TaskResult {
    std::vector<EpochRecord> history{};
    Index best_epoch = 0;  ///< counted from 1; the model is as it was after this epoch
    S validation{};
    S test{};

    static void visit_fields(auto& self, const auto& visit) {
        visit("best_epoch", self.best_epoch);
        visit("test", self.test);
        visit("validation", self.validation);
        visit("history", self.history);
    }
};

/// The result of a classification.
using FitResult = TaskResult<Scores>;

}  // namespace hgnn
