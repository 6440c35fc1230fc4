// From a model's outputs to classes or numbers.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "hgnn/core/ordering.hpp"
#include "hgnn/run/answers.hpp"
#include "hgnn/train/inference.hpp"
#include "hgnn/train/objective.hpp"

namespace hgnn::detail {

/// One prediction for each row of the output. id_of(row) names it.
inline std::vector<Prediction<float>> make_predictions(
    const Objective& objective, const std::vector<std::string>& class_names,
    const Inference<float>& output, const std::function<std::string(Index)>& id_of,
    double model_threshold = 0.5) {
    detail::require_shape(
        output.logits, output.logits.rows(),
        objective.numbers ? std::clamp<Index>(output.logits.cols(), 1, 2) : std::ssize(class_names),
        "the model's output");
    const Matrix<float> probabilities =
        objective.numbers ? Matrix<float>()
                          : class_probabilities<float>(output.logits, objective.multi_label);
    const Relation<> chosen = objective.numbers
                                  ? Relation<>()
                                  : objective.chosen_classes<float>(output.logits, model_threshold);
    std::vector<Prediction<float>> predictions(output.logits.rows());
    for (Index n = 0; n < output.logits.rows(); ++n) {
        predictions[n].id = id_of(n);
        predictions[n].embedding.assign(detail::row_data(output.embeddings, n),
                                        detail::row_data(output.embeddings, n + 1));
        if (objective.numbers) {
            const NumberAnswer answer = objective.numbers->answer<float>(output.logits, n);
            predictions[n].value = answer.expected;
            if (!objective.numbers->spread_points.empty()) {
                predictions[n].p10 = answer.p10;
                predictions[n].p50 = answer.p50;
                predictions[n].p90 = answer.p90;
            }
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

}  // namespace hgnn::detail
