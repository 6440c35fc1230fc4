// The answer of a classification, under the user's own names.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "hgnn/nn/loss.hpp"
#include "hgnn/report/detail/ranking.hpp"
#include "hgnn/train/inference.hpp"

namespace hgnn {

template <Real Scalar>
struct Prediction {
    std::string id{};
    std::vector<std::string> labels{};    ///< the likeliest class first; one unless multi-label
    std::vector<Scalar> probabilities{};  ///< in the order of the run's class_names
    std::vector<Scalar> embedding{};      ///< the learned vector
};

namespace detail {

/// One prediction for each row of the output. id_of(row) names it.
template <Real Scalar>
std::vector<Prediction<Scalar>> classify(const Inference<Scalar>& output,
                                         const std::vector<std::string>& class_names,
                                         bool multi_label, double threshold,
                                         const std::function<std::string(Index)>& id_of) {
    const Matrix<Scalar> probabilities = class_probabilities<Scalar>(output.logits, multi_label);
    const Relation<> chosen = predicted_classes<Scalar>(output.logits, multi_label, threshold);
    std::vector<Prediction<Scalar>> predictions(output.logits.rows());
    for (Index n = 0; n < output.logits.rows(); ++n) {
        predictions[n].id = id_of(n);
        std::vector<Vertex> classes(chosen.row(n).begin(), chosen.row(n).end());
        sort_descending(classes, [&](Vertex c) { return output.logits(n, c); });
        for (const Vertex c : classes) {
            predictions[n].labels.push_back(class_names[c]);
        }
        predictions[n].probabilities.assign(probabilities.row(n).begin(),
                                            probabilities.row(n).end());
        predictions[n].embedding.assign(row_data(output.embeddings, n),
                                        row_data(output.embeddings, n + 1));
    }
    return predictions;
}

}  // namespace detail
}  // namespace hgnn
