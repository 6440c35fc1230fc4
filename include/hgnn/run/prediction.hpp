// An answer, as classes or as a number, under the user's own names.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "hgnn/nn/loss.hpp"
#include "hgnn/report/detail/ranking.hpp"
#include "hgnn/train/inference.hpp"
#include "hgnn/train/objective.hpp"

namespace hgnn {

template <Real Scalar>
struct Prediction {
    std::string id{};
    std::vector<std::string> labels{};    ///< the likeliest class first; one unless multi-label
    std::vector<Scalar> probabilities{};  ///< in the order of the run's class_names
    std::vector<Scalar> embedding{};      ///< the learned vector
    std::optional<double>
        value{};  ///< for numeric labels, in place of `labels` and `probabilities`
    bool evidence =
        true;  ///< if not, nothing is known of the example, and the answer is the trivial one
    std::string time{};  ///< as of which it was made; empty without time
};

/// One prediction for each row of the output. id_of(row) names it.
template <Real Scalar>
std::vector<Prediction<Scalar>> make_predictions(const Objective& objective,
                                                 const std::vector<std::string>& class_names,
                                                 const Inference<Scalar>& output,
                                                 const std::function<std::string(Index)>& id_of,
                                                 double model_threshold = 0.5) {
    detail::require_shape(output.logits, output.logits.rows(),
                          objective.numbers ? 1 : std::ssize(class_names), "the model's output");
    const Matrix<Scalar> probabilities =
        class_probabilities<Scalar>(output.logits, objective.multi_label);
    const Relation<> chosen = objective.chosen_classes<Scalar>(output.logits, model_threshold);
    std::vector<Prediction<Scalar>> predictions(output.logits.rows());
    for (Index n = 0; n < output.logits.rows(); ++n) {
        predictions[n].id = id_of(n);
        predictions[n].embedding.assign(detail::row_data(output.embeddings, n),
                                        detail::row_data(output.embeddings, n + 1));
        if (objective.numbers) {
            predictions[n].value = objective.numbers->value(output.logits(n, 0));
            continue;
        }
        std::vector<Vertex> classes(chosen.row(n).begin(), chosen.row(n).end());
        detail::sort_descending(classes, [&](Vertex c) { return output.logits(n, c); });
        for (const Vertex c : classes) {
            predictions[n].labels.push_back(class_names[c]);
        }
        predictions[n].probabilities.assign(probabilities.row(n).begin(),
                                            probabilities.row(n).end());
    }
    return predictions;
}

}  // namespace hgnn
