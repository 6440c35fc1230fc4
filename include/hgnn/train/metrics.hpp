// Scores of a classifier, for one class per vertex or several.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "hgnn/core/relation.hpp"

namespace hgnn {

/// A number that sums scores up, for the report and the command.
struct Figure {
    std::string key{};              ///< for programs
    std::string name{};             ///< for people
    std::optional<double> value{};  ///< none if nothing was scored
    std::string unit{};
};

struct ClassScores {
    Index support = 0;    ///< vertices that have the class
    Index predicted = 0;  ///< vertices that were given the class
    Index correct = 0;    ///< vertices that are both
    double precision = 0;
    double recall = 0;
    double f1 = 0;

    static void visit_fields(auto& self, const auto& visit) {
        visit("support", self.support);
        visit("predicted", self.predicted);
        visit("correct", self.correct);
        visit("precision", self.precision);
        visit("recall", self.recall);
        visit("f1", self.f1);
    }
};

/// Precision, recall and F1 are in percent, and are 0 where their denominator is.
struct Scores {
    Index vertices = 0;   ///< or graphs: how many were scored
    double macro_f1 = 0;  ///< the mean over the classes that occur in the truth or the prediction
    double micro_f1 = 0;  ///< over all decisions; the accuracy, with one class per vertex
    std::vector<ClassScores> classes{};

    [[nodiscard]] std::vector<Figure> figures() const {
        const auto if_any = [&](double value) {
            return vertices > 0 ? std::optional(value) : std::nullopt;
        };
        return {{"macro_f1", "macro-F1", if_any(macro_f1), "%"},
                {"micro_f1", "micro-F1", if_any(micro_f1), "%"}};
    }

    static void visit_fields(auto& self, const auto& visit) {
        visit("vertices", self.vertices);
        visit("macro_f1", self.macro_f1);
        visit("micro_f1", self.micro_f1);
        visit("classes", self.classes);
    }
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
