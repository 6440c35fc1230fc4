// A run that labels vertices: saving and loading it.
#pragma once

#include <algorithm>
#include <filesystem>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "hgnn/models/vertex_models.hpp"
#include "hgnn/run/vertex_labeling.hpp"
#include "hgnn/train/vertex_task.hpp"

namespace hgnn {

/// A trained vertex model, with everything that predicting on a user's data needs. `Models` is a
/// model of your own, or any built-in one. train_run makes a run, and so do the constructors for a
/// model that you trained with `fit`. VertexLabeling and TaskRun have its members.
template <Real Scalar, class Models = AnyModel<Scalar>>
struct Run : TaskRun<VertexLabeling<Scalar>, Models> {
    using Base = TaskRun<VertexLabeling<Scalar>, Models>;

    explicit Run(Base&& run) : Base(std::move(run)) {}

    /// For features that come from no table's columns.
    Run(Models trained, std::string type, std::vector<std::string> classes, bool several_classes)
        : Base({std::move(type), std::move(classes), several_classes}, std::move(trained)) {
        static_cast<void>(schema().vertex_type(this->target_type));
        const Index outputs = detail::visit_model(
            this->model, [](const auto& any) -> Index { return any.classes(); });
        detail::require(outputs == std::max<Index>(std::ssize(this->class_names), 1),
                        "shape mismatch: the model has ", outputs, " classes and there are ",
                        this->class_names.size(), " names");
    }
    /// The same, with the names from the labels.
    Run(Models trained, const Labels& labels)
        : Run(std::move(trained), labels.type(), labels.class_names(), labels.multi_label()) {}

    /// For a model that was trained on data.features. The run keeps how columns became those.
    template <std::same_as<Dataset<Scalar>> Data>
    Run(Models trained, const Data& data) : Run(std::move(trained), data.labels) {
        this->encoding = data.encoding;
        this->cell_formats = data.cell_formats;
    }

    [[nodiscard]] const Schema& schema() const {
        return detail::visit_model(this->model,
                                   [](const auto& any) -> const Schema& { return any.schema(); });
    }
    [[nodiscard]] const std::vector<Index>& feature_widths() const {
        return detail::visit_model(this->model, [](const auto& any) -> const std::vector<Index>& {
            return any.feature_widths();
        });
    }

    /// Whether the model reads `known_labels`. Throws if it does and they were never set.
    [[nodiscard]] bool reads_labels() const {
        return detail::visit_model(this->model,
                                   [&](const auto& any) { return this->gives_labels_to(any); });
    }
};

template <SavedVertexModel M, class Source>
Run(M, const Source&)
    -> Run<typename M::Scalar,
           std::conditional_t<detail::ModelList<AnyModel<typename M::Scalar>>::template has<M>,
                              AnyModel<typename M::Scalar>, M>>;
template <Real Scalar, class Source>
Run(AnyModel<Scalar>, const Source&) -> Run<Scalar>;
template <Real Scalar>
Run(AnyModel<Scalar>, std::string, std::vector<std::string>, bool) -> Run<Scalar>;

/// Writes run.json, model.safetensors and, where the run needs them, embedding.safetensors,
/// labels.safetensors and seen.safetensors. A run that is already in the folder is replaced, all at
/// once; other files stay.
template <Real Scalar>
void save_run(const std::filesystem::path& folder, const Run<Scalar>& run) {
    save_run<VertexLabeling<Scalar>, AnyModel<Scalar>>(folder, run);
}

/// Loads the run of a built-in model. Throws DataError for a run that is truncated, altered or from
/// a newer version.
template <Real Scalar = float>
Run<Scalar> load_run(const std::filesystem::path& folder) {
    return Run<Scalar>(load_run<VertexLabeling<Scalar>, AnyModel<Scalar>>(folder));
}

/// Loads the run of a model of your own.
template <SavedVertexModel M>
Run<typename M::Scalar, M> load_run(const std::filesystem::path& folder) {
    return Run<typename M::Scalar, M>(load_run<VertexLabeling<typename M::Scalar>, M>(folder));
}

#ifdef HGNN_COMPILED
extern template void save_run(const std::filesystem::path&, const Run<float>&);
extern template Run<float> load_run<float>(const std::filesystem::path&);
#endif

}  // namespace hgnn
