// Lets the validation examples decide how far a forecast looks, and how firmly it is held back from
// fitting noise. Both differ more among databases than any one default could bear.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "hgnn/tasks/forecasts/forecast_training.hpp"
#include "hgnn/train/tuner.hpp"

namespace hgnn::detail {

/// Some training and validation examples, evenly spread in time, so that a trial costs the same on
/// any amount of data. It has no test example.
inline Timeline sample_of(const Timeline& timeline) {
    constexpr Index most = 20'000;
    Timeline sample;
    std::vector<Vertex> rows;
    for (const auto part : {&Split::train, &Split::validation}) {
        const std::vector<Vertex>& all = timeline.split.*part;
        const Index count = std::min(std::ssize(all), most);
        for (Index n = 0; n < count; ++n) {
            (sample.split.*part).push_back(static_cast<Vertex>(rows.size()));
            rows.push_back(all[n * std::ssize(all) / count]);
            sample.examples.push_back(timeline.examples[rows.back()]);
        }
    }
    sample.labels = timeline.labels.select(rows);
    return sample;
}

/// Those up to the highest that add paths, and whose summaries fit the memory budget. The lowest is
/// always among them.
inline std::vector<int> orders_to_try(const ForecastTraining& training, int lowest, int highest,
                                      double budget) {
    std::vector<int> orders = {lowest};
    for (int order = lowest + 1; order <= highest; ++order) {
        const HistoryShape shape = training.shape().up_to(order);
        if (shape.paths.size() > training.shape().up_to(orders.back()).paths.size() &&
            training.summary_bytes(shape) <= budget) {
            orders.push_back(order);
        }
    }
    return orders;
}

inline double& dropout_of(ForecastOptions& options) {
    auto* dropout = find_member<double>(options.model.members(), "dropout");
    require(dropout != nullptr, "the options of a model that summarises must list `dropout`");
    return *dropout;
}

/// `kind` summarises, and options.model is for it.
inline ForecastOptions tuned_forecast(const TimedDataset<>& data, const TimedKind& kind,
                                      ForecastOptions options) {
    constexpr int highest_order = 3;
    constexpr Index most_epochs = 50;
    ForecastOptions widest = options;
    widest.order = options.order.value_or(highest_order);
    const ForecastTraining training(data, widest);
    const auto budget = static_cast<double>(options.memory_budget);
    const std::vector<int> orders =
        orders_to_try(training, options.order.value_or(1), *widest.order, budget);
    options.order = orders[0];
    if (training.summary_bytes(training.shape().up_to(orders[0])) > budget) {
        return options;  // training says why
    }
    report(options.fit.progress, {"summarising", 0, 1, "for trials on the validation examples"});
    const Timeline sample = sample_of(data.timeline.value());
    const auto task =
        TimedTask<float>(training.history(), sample, options.task)
            .prepared_for(*kind.make(training.shape().up_to(orders.back()), options.model));
    Tuner<ForecastOptions> tuner(options, [&](const ForecastOptions& own) {
        FitOptions brief =
            brief_fit(own.fit, std::min(own.fit.epochs, most_epochs), "trying settings");
        brief.metric.clear();
        TrainingState<float> state;
        train_on(*kind.make(training.shape().up_to(own.order.value_or(0)), own.model), task, brief,
                 state);
        return std::vector{state.history[state.best_epoch - 1].validation_loss.value_or(0)};
    });
    // More paths give more ways to be lucky, so they must win by more than chance would.
    const double margin = 1 / std::sqrt(static_cast<double>(sample.split.validation.size()));
    for (const int order : std::span(orders).subspan(1)) {
        tuner.attempt([&](ForecastOptions& other) { other.order = order; }, std::min(margin, 0.1));
    }
    for (const auto& level : {std::pair(0.3, 0.03), std::pair(0.0, 0.0003)}) {
        if (options.tune_regularisation) {
            tuner.attempt([&](ForecastOptions& other) {
                std::tie(dropout_of(other), other.fit.weight_decay) = level;
            });
        }
    }
    options = tuner.best();
    std::string chosen = orders.size() > 1 ? concat(" `order` ", options.order.value_or(0)) : "";
    if (options.tune_regularisation) {
        chosen += concat(" `dropout` ", dropout_of(options), " `weight_decay` ",
                         options.fit.weight_decay);
    }
    if (!chosen.empty()) {
        options.decisions.push_back("validation chose" + chosen);
    }
    return options;
}

}  // namespace hgnn::detail
