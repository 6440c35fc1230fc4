// The task of listing what a vertex will choose next, as a run remembers it.
#pragma once

#include <concepts>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/data/load_dataset.hpp"
#include "hgnn/models/list_model.hpp"
#include "hgnn/run/evaluation.hpp"
#include "hgnn/run/serving.hpp"
#include "hgnn/run/train_task.hpp"
#include "hgnn/tasks/forecasts/forecast_options.hpp"
#include "hgnn/tasks/links/link_scores.hpp"

namespace hgnn {

namespace detail {

class ListTraining;

/// Gives data with `links` the question that they stand for, and its examples.
void ask_for_list(Dataset<float>& data);

}  // namespace detail

/// Whether the data's `links` are of one type and are split by time, so that they can be a
/// ListDataset.
inline bool has_timed_links(const Dataset<float>& data) {
    return data.links && data.timeline && data.links->edge_types.size() == 1 &&
           !data.links->both_ways && !data.links->validation && !data.links->test;
}

/// A data set with a question that asks for a list, or with timed links. Its type tells plan_run
/// and the others which task it is for.
template <std::same_as<float> = float>
struct ListDataset : Dataset<float> {
    explicit ListDataset(Dataset<float> data) : Dataset<float>(std::move(data)) {
        detail::ask_for_list(*this);
    }
};

/// plan_run fills these in with what suits the data.
struct ListOptions {
    struct Steps {
        Index batch_size = 0;  ///< the most pairs in a step; 0 is 512, or fewer on small data
    };

    ModelOptions model{};   ///< RankerOptions, or none
    bool new_only = false;  ///< a target that the vertex has had is no answer and no candidate
    /// For a question: once the model is scored, a second one learns from all examples, and is the
    /// run's.
    bool refit = true;
    Steps task{};
    FitOptions fit = usual_fit_options(detail::ranker_training);
    std::filesystem::path folder{};       ///< where to save the run; empty saves nothing
    std::string title = "hgnn run";       ///< of the report
    double checkpoint_seconds = 5;        ///< the most training that a kill can undo
    std::vector<TimedScores> backtest{};  ///< the tests at earlier times, for the report
};

/// The Task of a ListRun.
struct ListTask {
    using Shape = ListShape;
    using Scores = LinkScores;
    using Module = ListModule;
    using Kind = ListKind;
    using Data = ListDataset<float>;
    using Options = ListOptions;
    using Training = detail::ListTraining;

    static constexpr std::string_view name = "lists";

    ListShape shape{};
    Schema schema{};
    std::vector<Index> feature_widths{};  ///< by vertex type
    FeatureEncoding encoding{};           ///< load_data_for reads later data by it
    Time test_from = 0;                   ///< the scored model has seen nothing from then on
    /// For a question, the run's model has learned from all examples. This one has not, and gave
    /// its scores.
    std::shared_ptr<const Module> scored{};
    Time answers_until = 0;  ///< when the last answer that the run's model learned from was known

    void save(const Module& model, RunContent& content) const;
    static std::pair<ListTask, Shape> load(const RunContent& content);
};

/// A trained ranker, with all that listing needs. save_run saves it, and a Service answers with it.
template <std::same_as<float> = float>
using ListRun = TaskRun<ListTask>;

RunPlan<ListOptions> plan_run(const ListDataset<>& data, const RunRequest& request = {},
                              const Registry& models = built_in_models());

ListRun<> train_planned(const ListDataset<>& data, const RunPlan<ListOptions>& plan,
                        const Registry& models = built_in_models());

ListRun<> decode_as(std::type_identity<ListTask> task, RunContent& content, const Registry& models);

/// Loads data with its examples, as the run's training data was loaded.
ListDataset<> load_labelled_for(const ListRun<>& run, const std::string& source,
                                LoadOptions options = {});

/// Loads data to list from. A manifest need not have "links".
inline ListDataset<> load_data_for(const ListRun<>& run, const std::string& source,
                                   LoadOptions options = {}) {
    options.labels = false;
    return load_labelled_for(run, source, std::move(options));
}

std::shared_ptr<const Serving> serve(std::shared_ptr<const ListRun<>> run, ListDataset<> data,
                                     const PredictorOptions& options);

/// Scores the examples from the time of the run's test on.
Evaluation<LinkScores> evaluate_run(const ListRun<>& run, const ListDataset<>& data,
                                    const PredictorOptions& options = {});

}  // namespace hgnn

#ifndef HGNN_COMPILED
#include "hgnn/tasks/lists/listing-inl.hpp"
#endif
