// Data for whichever built-in task it asks for, and what starts from data alone.
#pragma once

#include <concepts>
#include <string>
#include <variant>
#include <vector>

#include "hgnn/data/load_dataset.hpp"
#include "hgnn/data/tu.hpp"
#include "hgnn/run/feature_table.hpp"
#include "hgnn/run/trials.hpp"
#include "hgnn/tasks/forecasts/forecasting.hpp"
#include "hgnn/tasks/links/linking.hpp"
#include "hgnn/tasks/lists/listing.hpp"

namespace hgnn {

/// Later versions may add tasks, so visit it with a generic lambda.
template <std::same_as<float> = float>
using AnyData =
    std::variant<Dataset<float>, GraphDataset, TimedDataset<>, LinkDataset<>, ListDataset<>>;

/// Whether `source` names whole graphs, and not one graph for load_dataset.
inline bool names_graphs(const std::string& source) {
    return !names_dataset(source) && is_tu_folder(source);
}

/// A TU folder, with its attributes, or else what load_dataset opens.
AnyData<> load_any_data(const std::string& source, const LoadOptions& options = {},
                        TuOptions tu = {});

/// For people: its size and its labels, in one line.
std::string describe(const Dataset<float>& data);
std::string describe(const GraphDataset& data);
std::string describe(const AnyData<>& data);

/// What loading merged, skipped or filled in.
const std::vector<std::string>& notes_of(const AnyData<>& data);

/// Throws ArgumentError if the data is many graphs.
const Dataset<float>& one_graph(const AnyData<>& data);
Dataset<float>& one_graph(AnyData<>& data);

/// Timed links are trained as a list, unless the request names another model or one of its options.
std::vector<TrialSummary> train_any(const AnyData<>& data, const RunRequest& request,
                                    const PlanCallback& on_plan = {},
                                    const Registry& models = built_in_models());

FeatureTable features_of_any(const AnyData<>& data, const RunRequest& request = {},
                             const Registry& models = built_in_models());

}  // namespace hgnn

#ifndef HGNN_COMPILED
#include "hgnn/tasks/any_data-inl.hpp"
#endif
