// The report's sections on a classifier's answers.
#pragma once

#include <concepts>
#include <span>
#include <utility>

#include "hgnn/nn/loss.hpp"
#include "hgnn/report/detail/sections.hpp"
#include "hgnn/train/inference.hpp"

namespace hgnn::detail {

/// The examples that a report shows: the test set, or without one the validation set.
inline std::span<const Vertex> shown_examples(const Split& split) {
    return split.test.empty() ? split.validation : split.test;
}

/// `results` has the truth of shown_examples(split), and `output` is the model's for them.
template <Real Scalar>
Markup answer_sections(ClassResults results, const Split& split, const Inference<Scalar>& output,
                       double threshold) {
    results.set = split.test.empty() ? "validation" : "test";
    results.predicted = predicted_classes<Scalar>(output.logits, results.multi_label, threshold);
    results.embeddings = output.embeddings.template cast<float>();
    return class_sections(results);
}

}  // namespace hgnn::detail
