// What a service tells of a run of any task.
#pragma once

#include <string>

#include "hgnn/run/run_report.hpp"
#include "hgnn/service/service.hpp"

namespace hgnn::detail {

template <Task T>
RunSummary summary_of(const TaskRun<T>& run) {
    RunSummary summary{training_summary(run.result, run.settings, T::name), std::string(T::name),
                       std::string(run.model->name)};
    summary.question = run.settings.value(Json::json_pointer("/recipe/ask"), "");
    if constexpr (requires { run.shape.top; }) {
        summary.top = run.shape.top;
    }
    if constexpr (requires { run.class_names; }) {
        summary.classes = run.class_names;
        summary.multi_label = run.objective.multi_label;
    }
    return summary;
}

}  // namespace hgnn::detail
