// A run: a trained model, with everything that predicting on a user's data needs.
#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "hgnn/graph/feature_encoding.hpp"
#include "hgnn/models/gat.hpp"
#include "hgnn/models/han.hpp"
#include "hgnn/models/logistic.hpp"
#include "hgnn/models/path_model.hpp"
#include "hgnn/models/regather.hpp"
#include "hgnn/train/vertex_task.hpp"

namespace hgnn {

/// Later versions may add models, so visit it with a generic lambda.
template <Real Scalar>
using AnyModel =
    std::variant<Regather<Scalar>, Gat<Scalar>, Han<Scalar>, Logistic<Scalar>, PathModel<Scalar>>;

/// JUST vectors by id. Each member has one element per vertex type, or none if no type uses them.
template <Real Scalar>
struct StoredEmbedding {
    std::vector<IdTable> ids{};
    std::vector<Matrix<Scalar>> vectors{};
    /// Whether they are the type's features. The other types keep theirs for new neighbours.
    std::vector<bool> used{};
};

/// train_run makes one, and so does this constructor for a model that you trained yourself.
template <Real Scalar>
struct Run {
    Run(AnyModel<Scalar> trained, std::string type, std::vector<std::string> classes,
        bool several_classes)
        : model(std::move(trained)),
          target_type(std::move(type)),
          class_names(std::move(classes)),
          multi_label(several_classes) {
        static_cast<void>(schema().vertex_type(target_type));
        const Index outputs = std::visit([](const auto& any) { return any.classes(); }, model);
        detail::require(outputs == std::ssize(class_names), "shape mismatch: the model has ",
                        outputs, " classes and there are ", class_names.size(), " names");
    }
    Run(AnyModel<Scalar> trained, const Labels& labels)
        : Run(std::move(trained), labels.type(), labels.class_names(), labels.multi_label()) {}

    [[nodiscard]] const Schema& schema() const {
        return std::visit([](const auto& any) -> const Schema& { return any.schema(); }, model);
    }
    [[nodiscard]] const std::vector<Index>& feature_widths() const {
        return std::visit(
            [](const auto& any) -> const std::vector<Index>& { return any.feature_widths(); },
            model);
    }

    /// Whether the model reads `known_labels`. Throws if it does and they were never set.
    [[nodiscard]] bool reads_labels() const {
        const auto* paths = std::get_if<PathModel<Scalar>>(&model);
        const bool reads = paths != nullptr && paths->options().labels;
        detail::require(!reads || known_labels.classes().cols() == paths->classes(),
                        "the path model reads the training labels; set run.known_labels to "
                        "task.known_labels()");
        return reads;
    }

    AnyModel<Scalar> model;
    std::string target_type;
    std::vector<std::string> class_names;
    bool multi_label;
    FeatureEncoding encoding{};  ///< pass it to load_dataset when loading data to predict on
    StoredEmbedding<Scalar> embedding{};
    FitResult result{};
    nlohmann::ordered_json settings = nlohmann::ordered_json::object();  ///< how it was trained
    KnownLabels known_labels{};  ///< those that the path model propagates
};

}  // namespace hgnn
