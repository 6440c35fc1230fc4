// From a data set with times to a saved run that forecasts.
#pragma once

#include <type_traits>
#include <variant>

#include "hgnn/run/detail/forecast_tuning.hpp"
#include "hgnn/run/train_task.hpp"

namespace hgnn {

/// Trains the built-in model of options.model, after short trials that let the validation examples
/// decide what the options leave open. A folder is used as by train_run.
template <Real Scalar>
ForecastRun<Scalar> train_forecast_run(const TimedDataset<Scalar>& data,
                                       ForecastOptions options = {}) {
    detail::require_valid(options.fit);
    if (!options.folder.empty()) {
        const RunFolder refused_before_the_trials(options.folder);
    }
    const bool open = !options.order || options.tune_regularisation;
    detail::ModelList<AnyTimedModel<Scalar>>::for_each([&]<class M>(std::type_identity<M>) {
        if constexpr (hooks::Summarises<M>) {
            if (open && std::holds_alternative<typename M::Options>(options.model) &&
                !data.timeline.value().split.validation.empty()) {
                options = detail::ForecastTuner<Scalar, M>(data, options).tuned();
            }
        }
    });
    return detail::train_chosen<Forecasting<Scalar>, AnyTimedModel<Scalar>>(data, options);
}

#ifdef HGNN_COMPILED
extern template ForecastRun<float> train_forecast_run<float>(const TimedDataset<float>&,
                                                             ForecastOptions);
#endif

}  // namespace hgnn
