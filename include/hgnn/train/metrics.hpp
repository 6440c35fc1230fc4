// Scores of a classifier, for one class per vertex or several.
#pragma once

#include <vector>

#include "hgnn/core/relation.hpp"

namespace hgnn {

struct ClassScores {
    Index support = 0;    ///< vertices that have the class
    Index predicted = 0;  ///< vertices that were given the class
    Index correct = 0;    ///< vertices that are both
    double precision = 0;
    double recall = 0;
    double f1 = 0;
};

/// Precision, recall and F1 are in percent, and are 0 where their denominator is.
struct Scores {
    Index vertices = 0;
    double macro_f1 = 0;  ///< the mean over the classes that occur in the truth or the prediction
    double micro_f1 = 0;  ///< over all decisions; the accuracy, with one class per vertex
    std::vector<ClassScores> classes{};
};

/// Both relations are vertices x classes.
inline Scores score(const Relation<>& truth, const Relation<>& predicted) {
    detail::require_shape(predicted, truth.rows(), truth.cols(), "the prediction");
    Scores scores{.vertices = truth.rows(), .classes = std::vector<ClassScores>(truth.cols())};
    for (Index i = 0; i < truth.rows(); ++i) {
        for (const Vertex label : truth.row(i)) {
            ++scores.classes[label].support;
        }
        for (const Vertex label : predicted.row(i)) {
            ++scores.classes[label].predicted;
            scores.classes[label].correct += truth.at(i, label) ? 1 : 0;
        }
    }
    const auto percent = [](Index part, Index whole) {
        return whole > 0 ? 100 * static_cast<double>(part) / static_cast<double>(whole) : 0;
    };
    Index correct = 0;
    double occurring = 0;
    for (ClassScores& one : scores.classes) {
        one.precision = percent(one.correct, one.predicted);
        one.recall = percent(one.correct, one.support);
        one.f1 = percent(2 * one.correct, one.support + one.predicted);
        scores.macro_f1 += one.f1;
        occurring += one.support + one.predicted > 0 ? 1 : 0;
        correct += one.correct;
    }
    scores.macro_f1 = occurring > 0 ? scores.macro_f1 / occurring : 0;
    scores.micro_f1 = percent(2 * correct, truth.entries() + predicted.entries());
    return scores;
}

}  // namespace hgnn
