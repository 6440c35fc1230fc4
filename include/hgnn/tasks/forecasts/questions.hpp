// What can be done with a predictive question beside training on it: list its examples, and test it
// at several times.
//
//     const hgnn::TimedDataset data(hgnn::load_dataset("tables", {.ask = question}));
//     const auto run = hgnn::train_planned(data, hgnn::plan_run(data));
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/core/figure.hpp"
#include "hgnn/data/load_options.hpp"
#include "hgnn/models/registry.hpp"
#include "hgnn/run/run_request.hpp"

namespace hgnn {

/// The table and the column after FOR EACH, and then any that is listed, as the question spells
/// them.
std::vector<std::pair<std::string, std::string>> id_columns(std::string_view question);

struct ListedExample {
    std::string id{};
    std::string time{};
    std::string
        answer{};  ///< a number, a class such as "true", or a list's ids with | between them
};

struct ListedExamples {
    std::vector<ListedExample> examples{};  ///< by time, and then by id
    bool numeric = false;
    std::vector<std::string> notes{};  ///< of loading
    std::string type{};                ///< of the ids
};

/// The examples that training would have, or with `at` all those of that time. The question is
/// options.ask, or the manifest's.
ListedExamples list_examples(const std::string& source, LoadOptions options,
                             const std::optional<std::string>& at = {});

struct BacktestRow {
    std::string time{};
    ScoreSheet scores{};  ///< on the window from then on, with the baseline's
};

/// Trains and scores at each of the last `times` times whose windows are over, the earliest first.
/// The request's folder gets the run of the latest, whose report charts them all.
std::vector<BacktestRow> backtest(const std::string& source, LoadOptions options,
                                  const RunRequest& request = {}, int times = 4,
                                  const Registry& models = built_in_models());

}  // namespace hgnn

#ifndef HGNN_COMPILED
#include "hgnn/tasks/forecasts/questions-inl.hpp"
#endif
