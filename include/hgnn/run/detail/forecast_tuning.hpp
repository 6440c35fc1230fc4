// Lets the validation examples decide how far a forecast looks, and how firmly it is held back from
// fitting noise. Both differ more among databases than any one default could bear.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/run/detail/forecast_training.hpp"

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

template <Real Scalar, SavedTimedModel M>
class ForecastTuner {
public:
    static constexpr int highest_order = 3;

    /// Refers to the data. options.model must be M's.
    ForecastTuner(const TimedDataset<Scalar>& data, const ForecastOptions& options)
        : options_(options),
          widest_(widened(options)),
          training_(data, widest_),
          sample_(sample_of(data.timeline.value())),
          task_(training_.history(), sample_, options.task) {}

    ForecastOptions tuned() && {
        const auto budget = static_cast<double>(options_.memory_budget);
        std::vector<int> orders;
        for (int order = options_.order.value_or(1); order <= widest_.order.value_or(0); ++order) {
            const HistoryShape shape = training_.shape().up_to(order);
            if (orders.empty() ||
                (shape.paths.size() > training_.shape().up_to(orders.back()).paths.size() &&
                 training_.summary_bytes(shape) <= budget)) {
                orders.push_back(order);
            }
        }
        options_.order = orders[0];
        if (training_.summary_bytes(training_.shape().up_to(orders[0])) > budget) {
            return options_;  // training says why
        }
        report(options_.fit.progress,
               {"summarising", 0, 1, "for trials on the validation examples"});
        task_ =
            task_.prepared_for(M(training_.shape().up_to(orders.back()), model_options(options_)));
        best_ = loss_with(options_);
        // More paths give more ways to be lucky, so they must win by more than chance would.
        const double margin = 1 / std::sqrt(static_cast<double>(sample_.split.validation.size()));
        for (const int order : std::span(orders).subspan(1)) {
            attempt([&](ForecastOptions& other) { other.order = order; }, std::min(margin, 0.1));
        }
        std::vector<std::string> chosen;
        if (orders.size() > 1) {
            chosen.push_back(concat("`order` ", options_.order.value_or(0)));
        }
        if (options_.tune_regularisation) {
            for (const auto& level : {std::pair(0.3, 0.03), std::pair(0.0, 0.0003)}) {
                attempt(
                    [&](ForecastOptions& other) {
                        std::tie(model_options(other).dropout, other.fit.weight_decay) = level;
                    },
                    0);
            }
            chosen.push_back(concat("`dropout` ", model_options(options_).dropout,
                                    " `weight_decay` ", options_.fit.weight_decay));
        }
        if (!chosen.empty()) {
            options_.decisions.push_back("validation chose " + join(chosen, " "));
        }
        return options_;
    }

private:
    static ForecastOptions widened(ForecastOptions options) {
        options.order = options.order.value_or(highest_order);
        return options;
    }

    static typename M::Options& model_options(ForecastOptions& options) {
        return std::get<typename M::Options>(options.model);
    }

    void attempt(const auto& change, double margin) {
        ForecastOptions other = options_;
        change(other);
        if (const double loss = loss_with(other); loss < best_ * (1 - margin)) {
            best_ = loss;
            options_ = std::move(other);
        }
    }

    [[nodiscard]] double loss_with(ForecastOptions options) const {
        constexpr Index most_epochs = 50;
        M model(training_.shape().up_to(options.order.value_or(0)), model_options(options));
        FitOptions fit = options.fit;
        fit.epochs = std::min(fit.epochs, most_epochs);
        fit.metric.clear();
        fit.progress = [&](const Progress& progress) {
            report(options.fit.progress,
                   {"trying settings", progress.done, progress.total, progress.note});
            return true;
        };
        TrainingState<Scalar> state;
        train_on(model, task_, fit, state);
        return state.history[state.best_epoch - 1].validation_loss.value_or(0);
    }

    ForecastOptions options_;
    ForecastOptions widest_;
    ForecastTraining<Scalar> training_;
    Timeline sample_;
    TimedTask<Scalar> task_;
    double best_ = 0;
};

}  // namespace hgnn::detail
