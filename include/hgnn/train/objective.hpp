// What a model's outputs mean: classes or a number. From that follow the loss, the scores, and what
// to answer without any evidence.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "hgnn/core/division.hpp"
#include "hgnn/graph/labels.hpp"
#include "hgnn/nn/huber_loss.hpp"
#include "hgnn/nn/loss.hpp"
#include "hgnn/train/metrics.hpp"
#include "hgnn/train/ranking_metrics.hpp"

namespace hgnn {

/// A model learns asinh((y - median) / spread) in place of a number y. That is about linear among
/// the usual values, and logarithmic in a heavy tail. It keeps the order, and so the medians.
struct NumberScale {
    double median = 0;
    double spread = 1;
    double least = 0;  ///< an answer is at most half of their distance beyond these two
    double most = 0;

    /// `values` must not be empty.
    static NumberScale fit(std::vector<double> values) {
        constexpr double usual_deviations = 3;
        const auto middle = [](std::vector<double>& all) {
            std::ranges::sort(all);
            return (all[(all.size() - 1) / 2] + all[all.size() / 2]) / 2;
        };
        NumberScale scale{.median = middle(values), .least = values.front(), .most = values.back()};
        // Most amounts may be exactly 0, so only the others tell the spread.
        std::erase(values, scale.median);
        for (double& value : values) {
            value = std::abs(value - scale.median);
        }
        scale.spread = values.empty() ? 1 : usual_deviations * middle(values);
        return scale;
    }

    [[nodiscard]] double output(double value) const {
        return stretch * std::asinh((value - median) / spread);
    }
    [[nodiscard]] double value(double output) const {
        const double margin = (most - least) / 2;
        // Amounts that are never negative stay so.
        return std::clamp(median + spread * std::sinh(output / stretch),
                          least >= 0 ? std::max(least - margin, 0.0) : least - margin,
                          most + margin);
    }

    static void visit_fields(auto& self, const auto& visit) {
        visit("median", self.median);
        visit("spread", self.spread);
        visit("least", self.least);
        visit("most", self.most);
    }

private:
    static constexpr double stretch = 2;  // gives the outputs a deviation of about 1
};

/// The labels of a batch, as Objective::loss takes them.
struct LabelTargets {
    Relation<> classes{};
    std::vector<double> outputs{};  ///< for numbers
    detail::Division division{};    ///< in a team, which of the rows the model's batch has
};

struct Objective {
    bool multi_label = false;
    std::vector<double> shares{};          ///< of each class among the training examples
    std::optional<NumberScale> numbers{};  ///< set if the target is a number
    /// A class of several, or the second of two, is predicted above this probability. Without it,
    /// the model's own threshold holds for several, and 0.5 for two.
    std::optional<double> threshold{};

    /// Reads the labels of `training`, which must not be empty, and no others.
    static Objective fit(const Labels& labels, std::span<const Vertex> training,
                         std::optional<double> threshold = {}) {
        Objective objective{
            labels.multi_label(), std::vector<double>(labels.classes()), {}, threshold};
        detail::require_threshold(threshold.value_or(0.5));
        if (labels.numeric()) {
            objective.numbers = NumberScale::fit(labels.values(training));
        }
        for (const Vertex row : training) {
            for (const Vertex label : labels.of(row)) {
                ++objective.shares[label];
            }
        }
        for (double& share : objective.shares) {
            share /= static_cast<double>(training.size());
        }
        return objective;
    }

    [[nodiscard]] LabelTargets targets(const Labels& labels, std::span<const Vertex> rows) const {
        if (!numbers) {
            return {labels.targets(rows)};
        }
        std::vector<double> outputs = labels.values(rows);
        for (double& value : outputs) {
            value = numbers->output(value);
        }
        return {{}, std::move(outputs)};
    }

    /// Cross-entropy, which is softmax for one class and binary for several, or Huber's loss.
    template <Real Scalar>
    [[nodiscard]] auto loss(const std::vector<double>& class_weights = {}) const {
        constexpr double delta = 0.25;  // so that it is nearly the absolute error
        return [several = multi_label, numeric = numbers.has_value(),
                huber = HuberLoss<Scalar>(delta), binary = MultiLabelLoss<Scalar>(class_weights),
                softmax = SoftmaxLoss<Scalar>(class_weights)](const ConstMatrixRef<Scalar>& outputs,
                                                              const LabelTargets& targets,
                                                              const MatrixRef<Scalar>& gradient) {
            if (numeric) {
                return huber(outputs, targets.outputs, gradient);
            }
            return several ? binary(outputs, targets.classes, gradient)
                           : softmax(outputs, targets.classes, gradient);
        };
    }

    /// The output of the trivial predictor, which gives every example the classes' shares or the
    /// median: 1 x outputs.
    template <Real Scalar>
    [[nodiscard]] Matrix<Scalar> trivial_output() const {
        Matrix<Scalar> output = Matrix<Scalar>::Zero(1, numbers ? 1 : std::ssize(shares));
        for (Index c = 0; c < std::ssize(shares); ++c) {
            const double share = std::clamp(shares[c], 1e-6, 1 - 1e-6);
            output(0, c) = static_cast<Scalar>(std::log(multi_label ? share / (1 - share) : share));
        }
        return output;
    }

    /// Puts the trivial output, if it is known, in each row n of `outputs` for which rows[n] is one
    /// of `chosen`, which is ascending.
    template <Real Scalar>
    void answer_trivially(std::span<const Vertex> rows, std::span<const Vertex> chosen,
                          Matrix<Scalar>& outputs) const {
        const Matrix<Scalar> trivial = trivial_output<Scalar>();
        for (Index n = 0; n < outputs.rows() && trivial.cols() == outputs.cols(); ++n) {
            if (std::ranges::binary_search(chosen, rows[n])) {
                outputs.row(n) = trivial;
            }
        }
    }

    /// Examples x classes.
    template <Real Scalar>
    [[nodiscard]] Relation<> chosen_classes(const ConstMatrixRef<Scalar>& logits,
                                            double model_threshold = 0.5) const {
        if (!threshold || multi_label || logits.cols() != 2) {
            return predicted_classes<Scalar>(logits, multi_label,
                                             threshold.value_or(model_threshold));
        }
        std::vector<Relation<>::Entry> chosen(logits.rows());
        for (Vertex i = 0; i < logits.rows(); ++i) {
            chosen[i] = {i, detail::sigmoid(log_odds<Scalar>(logits, i)) > *threshold ? 1 : 0};
        }
        return {logits.rows(), 2, chosen};
    }

    /// The scores of these outputs for those rows of the labels, beside the trivial predictor's.
    template <Real Scalar>
    [[nodiscard]] Scores scores(const Labels& labels, std::span<const Vertex> rows,
                                const ConstMatrixRef<Scalar>& outputs,
                                double model_threshold = 0.5) const {
        Scores result = own_scores<Scalar>(labels, rows, outputs, model_threshold);
        if (numbers || !shares.empty()) {
            const Matrix<Scalar> trivial = trivial_output<Scalar>().replicate(outputs.rows(), 1);
            result.baseline = own_scores<Scalar>(labels, rows, trivial, model_threshold).figures();
        }
        return result;
    }

    /// Of the second of two classes.
    template <Real Scalar>
    static double log_odds(const ConstMatrixRef<Scalar>& logits, Index row) {
        return static_cast<double>(logits(row, 1)) - static_cast<double>(logits(row, 0));
    }

    static void visit_fields(auto& self, const auto& visit) {
        visit("multi_label", self.multi_label);
        visit("shares", self.shares);
        visit("numbers", self.numbers, self.numbers.has_value());
        visit("threshold", self.threshold, self.threshold.has_value());
    }

private:
    template <Real Scalar>
    [[nodiscard]] Scores own_scores(const Labels& labels, std::span<const Vertex> rows,
                                    const ConstMatrixRef<Scalar>& outputs,
                                    double model_threshold) const {
        if (numbers) {
            std::vector<double> answers(rows.size());
            for (Index i = 0; i < outputs.rows(); ++i) {
                answers[i] = numbers->value(outputs(i, 0));
            }
            return score_numbers(labels.values(rows), answers);
        }
        const Relation<> truth = labels.targets(rows);
        Scores result = score(truth, chosen_classes<Scalar>(outputs, model_threshold));
        if (multi_label || truth.cols() != 2) {
            return result;
        }
        result.kind = ScoreKind::two_classes;
        std::vector<std::pair<double, bool>> examples(rows.size());
        double loss = 0;
        for (Index i = 0; i < outputs.rows(); ++i) {
            examples[i] = {log_odds<Scalar>(outputs, i), truth.at(i, 1)};
            loss += detail::softplus(examples[i].second ? -examples[i].first : examples[i].first);
        }
        const std::vector<RankingPoint> curve = ranking_curve(std::move(examples));
        result.auc = area_under_roc(curve);
        result.average_precision = average_precision(curve);
        result.log_loss =
            rows.empty() ? std::nullopt : std::optional(loss / static_cast<double>(rows.size()));
        return result;
    }
};

}  // namespace hgnn
