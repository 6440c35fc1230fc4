// A run that labels the vertices of one type: what it remembers, and loading it.
#pragma once

#include <algorithm>
#include <concepts>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/graph/dataset.hpp"
#include "hgnn/inputs/edge_summary.hpp"
#include "hgnn/inputs/landmarks.hpp"
#include "hgnn/models/vertex_module.hpp"
#include "hgnn/run/answers.hpp"
#include "hgnn/run/task.hpp"
#include "hgnn/train/objective.hpp"

namespace hgnn {

struct RunOptions;
class VertexServing;

namespace detail {
class VertexTraining;
}  // namespace detail

/// JUST vectors by id. Each member has one element per vertex type, or none if no type uses them.
struct StoredEmbedding {
    std::vector<IdTable> ids{};
    std::vector<Matrix<float>> vectors{};
    /// Whether they are the type's features. The other types keep theirs for new neighbours.
    std::vector<bool> used{};
};

/// The Task of a Run. Its models are SavedVertexModels.
struct VertexLabeling {
    using Shape = VertexShape;
    using Scores = hgnn::Scores;
    using Module = VertexModule<float>;
    using Kind = VertexKind<float>;
    using Data = Dataset<float>;
    using Options = RunOptions;
    using Training = detail::VertexTraining;
    using Serving = VertexServing;
    using Answer = Prediction<float>;

    static constexpr std::string_view name = "vertices";

    std::string target_type{};
    std::vector<std::string> class_names{};
    bool multi_label = false;
    FeatureEncoding encoding{};  ///< pass it to load_dataset when loading data to predict on
    CellFormats cell_formats{};  ///< how the training tables spelled the cells of those columns
    StoredEmbedding embedding{};
    KnownLabels known_labels{};  ///< the training labels, for a model that propagates them
    /// What the outputs mean. After your own `fit`, set it to task.objective(); numbers need it.
    Objective objective{};
    EdgeWidths edge_widths{};  ///< of the edge features that are summarised at their ends
    IdTable seen{};  ///< the training and validation vertices, which evaluation leaves out
    /// The data of training, for new data that lacks it. It is empty if that was too large, and
    /// null in a run that train_run did not make, or that has an earlier format.
    std::shared_ptr<const std::string> rows{};
    Landmarks landmarks{};

    /// `objective`, once it is clear that it fits the labels.
    [[nodiscard]] Objective checked_objective() const {
        detail::require(
            objective.numbers.has_value() == class_names.empty(),
            "the run does not know what its outputs mean; set run.objective to task.objective()");
        Objective own = objective;
        own.multi_label = multi_label;
        return own;
    }

    /// Whether a type's features are JUST vectors.
    [[nodiscard]] bool embeds(Index type) const {
        return !embedding.used.empty() && embedding.used.at(type);
    }

    /// Whether the model reads `known_labels`. Throws if it does and they were never set.
    [[nodiscard]] bool gives_labels_to(const Module& model) const {
        detail::require(
            !model.reads_labels() || known_labels.outputs() == model.classes(),
            "the model reads the training labels; set run.known_labels to task.known_labels()");
        return model.reads_labels();
    }

    template <SavedVertexModel M>
    static auto kind() {
        return vertex_kind<M>();
    }

    void save(const Module& model, RunContent& content) const;
    static std::pair<VertexLabeling, Shape> load(RunContent& content);
};

TaskRun<VertexLabeling> decode_as(std::type_identity<VertexLabeling> task, RunContent& content,
                                  const Registry& models);

/// A trained vertex model, with everything that predicting on a user's data needs. train_run makes
/// a run, and so do the constructors for a model that you trained with `fit`. VertexLabeling and
/// TaskRun have its members.
template <std::same_as<float> = float>
struct Run : TaskRun<VertexLabeling> {
    Run(TaskRun<VertexLabeling> run) : TaskRun(std::move(run)) {}

    /// For features that come from no table's columns.
    template <SavedVertexModel M>
    Run(M trained, std::string type, std::vector<std::string> classes, bool several_classes)
        : TaskRun({std::move(type), std::move(classes), several_classes},
                  erase_type<Module>(std::move(trained))) {
        static_cast<void>(model->shape().schema().vertex_type(target_type));
        detail::require(model->classes() == std::max<Index>(std::ssize(class_names), 1),
                        "shape mismatch: the model has ", model->classes(),
                        " classes and there are ", class_names.size(), " names");
    }

    /// The same, with the names from the labels.
    template <SavedVertexModel M>
    Run(M trained, const Labels& labels)
        : Run(std::move(trained), labels.type(), labels.class_names(), labels.multi_label()) {}

    /// For a model that was trained on data.features. The run keeps how columns became those.
    template <SavedVertexModel M, Real Scalar>
    Run(M trained, const Dataset<Scalar>& data) : Run(std::move(trained), data.labels) {
        encoding = data.encoding;
        cell_formats = data.cell_formats;
    }
};

/// Throws DataError for a run that is truncated, altered or from a newer version.
template <std::same_as<float> = float>
Run<> load_run(const std::filesystem::path& folder, const Registry& models = built_in_models()) {
    RunContent content = read_run_content(folder);
    return decode_as(std::type_identity<VertexLabeling>(), content, models);
}

/// Loads the run of a model of your own.
template <SavedVertexModel M>
Run<> load_run(const std::filesystem::path& folder) {
    return load_run<VertexLabeling, M>(folder);
}

}  // namespace hgnn

#ifndef HGNN_COMPILED
#include "hgnn/tasks/vertices/vertex_labeling-inl.hpp"
#endif
