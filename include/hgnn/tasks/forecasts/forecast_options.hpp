// What train_forecast_run can be told.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "hgnn/core/figure.hpp"
#include "hgnn/models/module.hpp"
#include "hgnn/train/timed_task.hpp"

namespace hgnn {

/// The test of a question at one time.
struct TimedScores {
    Time time = 0;
    ScoreSheet scores{};
};

struct ForecastOptions {
    /// Which model to train, by the type of its options; the path model if there are none.
    ModelOptions model{};
    /// The most steps in a path. Without it, validation decides for the path model, and others
    /// get 2.
    std::optional<int> order{};
    /// For the path model: validation decides on its dropout and on fit.weight_decay.
    bool tune_regularisation = true;
    bool labels = true;         ///< read past labels, where the data gives them a horizon
    Time frozen_at = never;     ///< no example sees a row from this time on
    Index max_relations = 128;  ///< an order with more paths is left out
    std::size_t memory_budget = default_memory_budget;  ///< for the summaries of all examples
    TimedTaskOptions task{};
    FitOptions fit = usual_fit_options(detail::summary_training);
    std::filesystem::path folder{};        ///< where to save the run; empty saves nothing
    std::string title = "hgnn run";        ///< of the report
    double checkpoint_seconds = 5;         ///< the most training that a kill can undo
    std::vector<std::string> decisions{};  ///< for people: what validation decided
    /// For a question: once the model is scored, a second one learns from all examples, and is the
    /// run's.
    bool refit = true;
    std::vector<TimedScores> backtest{};  ///< the tests at earlier times, for the report
};

}  // namespace hgnn
