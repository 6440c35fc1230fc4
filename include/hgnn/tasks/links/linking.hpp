// The task of predicting edges, as a run remembers it.
#pragma once

#include <concepts>
#include <filesystem>
#include <string_view>
#include <utility>

#include "hgnn/models/link_module.hpp"
#include "hgnn/run/serving.hpp"
#include "hgnn/run/task.hpp"
#include "hgnn/tasks/links/link_scores.hpp"
#include "hgnn/tasks/links/link_split.hpp"

namespace hgnn {

/// A data set that has `links`. Its type tells plan_run and the others which task it is for.
template <std::same_as<float> = float>
struct LinkDataset : Dataset<float> {
    explicit LinkDataset(Dataset<float> data) : Dataset<float>(std::move(data)) {
        detail::require(this->links.has_value(),
                        R"(the data asks for no links; give the manifest "links": {"edge": NAME})");
    }
};

struct LinkOptions;
class LinkServing;

namespace detail {
class LinkTraining;
}  // namespace detail

/// The Task of a LinkRun. Its models are SavedLinkModels.
struct LinkingTask {
    using Shape = LinkShape;
    using Scores = LinkScores;
    using Module = LinkModule<float>;
    using Kind = LinkKind<float>;
    using Data = LinkDataset<float>;
    using Options = LinkOptions;
    using Training = detail::LinkTraining;
    using Serving = LinkServing;
    using Answer = Prediction<float>;

    static constexpr std::string_view name = "links";

    FeatureEncoding encoding{};  ///< load_data_for reads later data by it
    /// How the test was held out, so that evaluate_run takes no edge that training has seen.
    HeldOutBy test_by = HeldOutBy::chance;
    LinkSplitOptions split{};
    Time test_from = 0;          ///< if it was by time
    bool earlier_rules = false;  ///< see LoadOptions

    template <SavedLinkModel M>
    static auto kind() {
        return link_kind<M>();
    }

    void save(const Module& model, RunContent& content) const;
    static std::pair<LinkingTask, Shape> load(RunContent& content);
};

template <std::same_as<float> = float>
using Linking = LinkingTask;

/// A trained link model, with all that recommending needs. save_run saves it.
template <std::same_as<float> = float>
using LinkRun = TaskRun<LinkingTask>;

LinkRun<> decode_as(std::type_identity<LinkingTask> task, RunContent& content,
                    const Registry& models);

inline LinkRun<> load_link_run(const std::filesystem::path& folder,
                               const Registry& models = built_in_models()) {
    RunContent content = read_run_content(folder);
    return decode_as(std::type_identity<LinkingTask>(), content, models);
}

}  // namespace hgnn

#ifndef HGNN_COMPILED
#include "hgnn/tasks/links/linking-inl.hpp"
#endif
