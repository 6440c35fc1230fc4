// Forecasts and their reasons from a run, as of any time.
//
//     auto run = load_forecast_run("runs/churn");
//     auto data = load_data_for(run, "shop.json");
//     const PredictorOptions options{.at = tools::parse_time("2024-05-01")};
//     const Forecaster forecaster(std::move(run), std::move(data), options);
//     const auto forecast = forecaster.predict("customer-17");
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/run/detail/forecast_serving.hpp"

namespace hgnn {

/// A ForecastRun applied to data that may go on long after training. It is immutable, so any number
/// of threads may call it at once. TaskPredictor has predict(), whose examples are the vertices of
/// the run's type that exist by PredictorOptions::at.
template <Real Scalar, class Models = AnyTimedModel<Scalar>>
class Forecaster : public TaskPredictor<ForecastRun<Scalar, Models>> {
public:
    Forecaster(ForecastRun<Scalar, Models> run, TimedDataset<Scalar> data,
               const PredictorOptions& options = {})
        : TaskPredictor<ForecastRun<Scalar, Models>>(std::move(run), std::move(data), options) {}

    /// For people: the time of the forecasts, and how the data differs from what training saw.
    [[nodiscard]] const std::vector<std::string>& notes() const { return this->serving().notes(); }

    /// The columns that moved this forecast, strongest first. An effect is a change in the number,
    /// or in the probability of the first predicted class. Only a model that summarises has them.
    [[nodiscard]] std::vector<Reason> reasons(std::string_view id) const;
};

template <Real Scalar, class Models>
std::vector<Reason> Forecaster<Scalar, Models>::reasons(std::string_view id) const {
    return detail::visit_model(this->run().model, [&](const auto& model) {
        return this->serving().reasons(this->run(), model, this->serving().example(id));
    });
}

#ifdef HGNN_COMPILED
extern template class TaskPredictor<ForecastRun<float>>;
extern template class Forecaster<float>;
#endif

}  // namespace hgnn
