// Scores of predicted classes and numbers.
#pragma once

#include <cmath>
#include <cstdint>
#include <numeric>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/core/figure.hpp"
#include "hgnn/core/relation.hpp"

namespace hgnn {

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

enum class ScoreKind : std::uint8_t { classes, two_classes, numbers };

inline std::vector<std::string> names_of(ScoreKind /*any*/) {
    return {"classes", "two_classes", "numbers"};
}

/// Precision, recall and F1 are in percent, and are 0 where their denominator is.
struct Scores {
    Index vertices = 0;   ///< or graphs: how many were scored
    double macro_f1 = 0;  ///< the mean over the classes that occur in the truth or the prediction
    double micro_f1 = 0;  ///< over all decisions; the accuracy, with one class per vertex
    std::vector<ClassScores> classes{};

    ScoreKind kind = ScoreKind::classes;  ///< which of the rest are there
    std::optional<double> auc{};          ///< in percent, with the second class as the positive one
    std::optional<double> average_precision{};
    std::optional<double> log_loss{};
    std::optional<double> mae{};
    std::optional<double> rmse{};
    std::optional<double> r2{};
    std::vector<Figure> baseline{};  ///< the figures() of the trivial predictor, where there is one
    std::optional<double> total{};   ///< of the predicted numbers
    std::optional<double> true_total{};
    std::optional<double> coverage{};  ///< in percent: the true numbers from p10 to p90
    bool by_rule = false;              ///< the baseline is the mean answer of the last four windows

    [[nodiscard]] Index examples() const { return vertices; }
    [[nodiscard]] std::string task() const {
        return kind == ScoreKind::numbers ? "regression" : "classification";
    }

    [[nodiscard]] std::vector<Figure> figures() const {
        const auto if_any = [&](double value) {
            return vertices > 0 ? std::optional(value) : std::nullopt;
        };
        if (kind == ScoreKind::numbers) {
            std::vector<Figure> all = {{"mae", "MAE", mae, "", true},
                                       {"rmse", "RMSE", rmse, "", true},
                                       {"r2", "R\u00B2", r2}};
            if (total) {
                all.insert(all.end(), {{"total", "predicted total", total},
                                       {"true_total", "true total", true_total},
                                       {"coverage", "percent within p10 to p90", coverage}});
            }
            return all;
        }
        std::vector<Figure> all = {{"macro_f1", "macro-F1", if_any(macro_f1), "%"},
                                   {"micro_f1", "micro-F1", if_any(micro_f1), "%"}};
        if (kind == ScoreKind::two_classes) {
            all.insert(all.end(),
                       {{"auc", "AUC", auc, "%"},
                        {"average_precision", "average precision", average_precision, "%"},
                        {"log_loss", "log loss", log_loss, "", true}});
        }
        return all;
    }

    static void visit_fields(auto& self, const auto& visit) {
        visit("vertices", self.vertices);
        visit("macro_f1", self.macro_f1);
        visit("micro_f1", self.micro_f1);
        visit("classes", self.classes);
        visit("kind", self.kind, self.kind != ScoreKind::classes);
        for (auto [name, figure] :
             {std::pair("auc", &self.auc), std::pair("average_precision", &self.average_precision),
              std::pair("log_loss", &self.log_loss), std::pair("mae", &self.mae),
              std::pair("rmse", &self.rmse), std::pair("r2", &self.r2),
              std::pair("total", &self.total), std::pair("true_total", &self.true_total),
              std::pair("coverage", &self.coverage)}) {
            visit(name, *figure, figure->has_value());
        }
        visit("baseline", self.baseline, !self.baseline.empty());
        visit("by_rule", self.by_rule, self.by_rule);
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

/// R^2 is the share of the truth's variance that the answers explain. Where there is none, it is 1
/// for perfect answers and otherwise 0.
inline Scores score_numbers(const std::vector<double>& truth, const std::vector<double>& answers) {
    detail::require(truth.size() == answers.size(), "shape mismatch: ", answers.size(),
                    " answers for ", truth.size(), " numbers");
    Scores scores{.vertices = std::ssize(truth), .kind = ScoreKind::numbers};
    if (truth.empty()) {
        return scores;
    }
    const auto count = static_cast<double>(truth.size());
    const double mean = std::accumulate(truth.begin(), truth.end(), 0.0) / count;
    double errors = 0;
    double squares = 0;
    double variance = 0;
    for (std::size_t n = 0; n < truth.size(); ++n) {
        errors += std::abs(answers[n] - truth[n]);
        squares += (answers[n] - truth[n]) * (answers[n] - truth[n]);
        variance += (truth[n] - mean) * (truth[n] - mean);
    }
    scores.mae = errors / count;
    scores.rmse = std::sqrt(squares / count);
    scores.r2 = variance > 0 ? 1 - squares / variance : (squares > 0 ? 0 : 1);
    return scores;
}

}  // namespace hgnn
