// The task of answering for a vertex at a time, from what was known before then, as a run
// remembers it.
#pragma once

#include <concepts>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/graph/asked.hpp"
#include "hgnn/graph/dataset.hpp"
#include "hgnn/models/timed_model.hpp"
#include "hgnn/run/serving.hpp"
#include "hgnn/run/task.hpp"
#include "hgnn/train/objective.hpp"

namespace hgnn {

/// A data set that has a timeline. Its type tells plan_run and the others which task it is for.
template <std::same_as<float> = float>
struct TimedDataset : Dataset<float> {
    explicit TimedDataset(Dataset<float> data) : Dataset<float>(std::move(data)) {
        detail::require(
            this->timeline.has_value(),
            R"(the data has no times; give the labels, or their vertices, a "time" in the manifest)");
        detail::require(!this->timeline->asked || !this->timeline->asked->list,
                        "the question asks for a list, so its data is a ListDataset");
    }
};

struct ForecastOptions;

namespace detail {

class ForecastTraining;

/// It has few enough bits for any reader of JSON.
inline std::uint64_t id_digest(std::string_view id) {
    return Digest().add(without_zero_fraction(id)).value() >> 16U;
}

}  // namespace detail

/// The Task of a ForecastRun. Its models are SavedTimedModels.
struct ForecastTask {
    using Shape = HistoryShape;
    using Scores = hgnn::Scores;
    using Module = TimedModule<float>;
    using Kind = TimedKind;
    using Data = TimedDataset<float>;
    using Options = ForecastOptions;
    using Training = detail::ForecastTraining;
    using Serving = hgnn::Serving;
    using Answer = Prediction<float>;

    static constexpr std::string_view name = "forecasts";

    std::vector<std::string> class_names{};  ///< empty for numbers
    Objective objective{};
    FeatureEncoding encoding{};     ///< load_data_for reads later data by it
    std::optional<Time> horizon{};  ///< set if the model reads past labels
    Time learned_until = 0;         ///< the time of the last example before the test
    bool at_own_times = false;      ///< each example was at the time of its vertex
    bool earlier_rules = false;     ///< see LoadOptions
    /// Past labels of more classes than this are read as codes of this width. 0 is no limit.
    Index label_width = 0;
    /// If all examples had one time: the ids of those that it has learned from.
    std::vector<std::string> learned_at_once{};
    /// If answers read the rows of other examples: digests of a sample of the training examples'
    /// ids.
    std::vector<std::uint64_t> needed_ids{};
    /// For a question, the run's model has learned from all examples. This one has not, and gave
    /// its scores.
    std::shared_ptr<const Module> scored{};
    std::optional<Time> answers_until{};  ///< with it: when the last answer that the run's model
                                          ///< learned from was known

    template <SavedTimedModel M>
    static auto kind() {
        return timed_kind<M>();
    }

    void save(const Module& model, RunContent& content) const;
    static std::pair<ForecastTask, Shape> load(const RunContent& content);

    /// The data's labels as inputs, in the run's classes, each from when it is known.
    [[nodiscard]] PastLabels<float> past_labels(const Timeline& timeline) const;
};

template <std::same_as<float> = float>
using Forecasting = ForecastTask;

/// A trained model of timed examples, with all that forecasting needs. save_run saves it.
template <std::same_as<float> = float>
using ForecastRun = TaskRun<ForecastTask>;

ForecastRun<> decode_as(std::type_identity<ForecastTask> task, RunContent& content,
                        const Registry& models);

inline ForecastRun<> load_forecast_run(const std::filesystem::path& folder,
                                       const Registry& models = built_in_models()) {
    RunContent content = read_run_content(folder);
    return decode_as(std::type_identity<ForecastTask>(), content, models);
}

}  // namespace hgnn

#ifndef HGNN_COMPILED
#include "hgnn/tasks/forecasts/forecasting-inl.hpp"
#endif
