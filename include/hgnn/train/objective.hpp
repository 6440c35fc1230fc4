// What a model's outputs mean: classes or a number. From that follow the loss, the scores, and what
// to answer without any evidence.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "hgnn/core/division.hpp"
#include "hgnn/graph/labels.hpp"
#include "hgnn/nn/huber_loss.hpp"
#include "hgnn/nn/loss.hpp"
#include "hgnn/nn/mean_loss.hpp"
#include "hgnn/train/metrics.hpp"
#include "hgnn/train/number_spread.hpp"
#include "hgnn/train/ranking_metrics.hpp"
#include "hgnn/train/split.hpp"

namespace hgnn {

/// What a model's output says of a number.
struct NumberAnswer {
    double expected = 0;  ///< these add up to about the true total
    double p10 = 0;
    double p50 = 0;
    double p90 = 0;
};

/// A model learns asinh((y - median) / spread) in place of a number y. That is about linear among
/// the usual values, and logarithmic in a heavy tail. It keeps the order, and so the medians.
struct NumberScale {
    double median = 0;
    double spread = 1;
    double least = 0;  ///< an answer is at most half of their distance beyond these two
    double most = 0;
    /// Set by `fit`. Without them, all that answer() gives is the median.
    std::vector<detail::SpreadPoint> spread_points{};
    detail::SpreadPoint
        trivial{};      ///< the same around the output 0, which is the trivial predictor's
    double factor = 1;  ///< on the expected values
    /// For a model with a second output, which is for the mean. At 0 that gives `mean`.
    double mean = 0;
    double deviation = 0;

    /// `values` must not be empty.
    static NumberScale fit(std::vector<double> values) {
        constexpr double usual_deviations = 3;
        const auto middle = [](std::vector<double>& all) {
            std::ranges::sort(all);
            return (all[(all.size() - 1) / 2] + all[all.size() / 2]) / 2;
        };
        NumberScale scale{.median = middle(values), .least = values.front(), .most = values.back()};
        const auto count = static_cast<double>(values.size());
        scale.mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
        for (const double value : values) {
            scale.deviation += (value - scale.mean) * (value - scale.mean) / count;
        }
        scale.deviation = scale.deviation > 0 ? std::sqrt(scale.deviation) : 1;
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

    [[nodiscard]] NumberAnswer answer(double output) const {
        if (spread_points.empty()) {
            return {value(output), value(output), value(output), value(output)};
        }
        const detail::SpreadPoint near =
            output == 0 ? trivial : detail::spread_at(spread_points, output);
        const double expected = (value(output) + near.excess) * (output == 0 ? 1 : factor);
        const double middle = near.tied > 0.5 ? median : value(output);
        return {least >= 0 ? std::max(expected, 0.0) : expected,
                std::min(value(output + near.low), middle), middle,
                std::max(value(output + near.high), middle)};
    }

    /// Whether the second output is the logarithm of a ratio to `mean`, as suits amounts. If not,
    /// it counts deviations.
    [[nodiscard]] bool by_ratio() const { return least >= 0 && mean > 0 && deviation > mean / 2; }

    /// For one row of a model's outputs.
    template <Real Scalar>
    [[nodiscard]] NumberAnswer answer(const ConstMatrixRef<Scalar>& outputs, Index row) const {
        NumberAnswer own = answer(outputs(row, 0));
        if (outputs.cols() > 1) {
            const double second = outputs(row, 1);
            own.expected = by_ratio() ? std::min(mean * std::exp(second), 1000 * most)
                                      : mean + deviation * second;
            own.expected = least >= 0 ? std::max(own.expected, 0.0) : own.expected;
        }
        return own;
    }

    /// The loss of the second output.
    [[nodiscard]] detail::PointLoss mean_loss(double second, double number) const {
        return by_ratio() ? detail::tweedie_deviance(second, std::max(number, 0.0) / mean)
                          : detail::squared_error(second, (number - mean) / deviation);
    }

    /// Learns what answer() needs, from the outputs and the true numbers of the validation examples
    /// and of some training examples.
    void learn_spread(std::span<const double> outputs, std::span<const double> truth,
                      std::size_t validation) {
        constexpr std::size_t enough = 30;
        const auto sample = [&](double given, double real) {
            return detail::SpreadSample{given, real - value(given), output(real) - given,
                                        real == median};
        };
        std::vector<detail::SpreadSample> held_out;
        std::vector<detail::SpreadSample> around_median;
        for (std::size_t n = 0; n < truth.size(); ++n) {
            if (n < validation || validation < enough) {
                held_out.push_back(sample(outputs[n], truth[n]));
            }
            if (n >= validation) {
                around_median.push_back(sample(0, truth[n]));
            }
        }
        spread_points = detail::spread_points(held_out);
        trivial = detail::spread_of(around_median);
        factor = 1;

        // A few large amounts decide the total of the held-out examples. So that of all examples
        // stands, as far as chance can explain the difference.
        std::array<double, 2> predicted{};
        std::array<double, 2> real{};
        double squares = 0;
        for (std::size_t n = 0; n < truth.size(); ++n) {
            const double own = answer(outputs[n]).expected;
            for (std::size_t part = n < held_out.size() ? 0 : 1; part < 2; ++part) {
                predicted[part] += own;
                real[part] += truth[n];
            }
            squares += n < held_out.size() ? (own - truth[n]) * (own - truth[n]) : 0;
        }
        if (least >= 0 && predicted[0] > 0) {
            const double chance = 2 * std::sqrt(squares);
            factor = std::clamp(real[1] / predicted[1], (real[0] - chance) / predicted[0],
                                (real[0] + chance) / predicted[0]);
        }
    }

    static void visit_fields(auto& self, const auto& visit) {
        const bool learned = !self.spread_points.empty();
        visit("median", self.median);
        visit("spread", self.spread);
        visit("least", self.least);
        visit("most", self.most);
        visit("spread_points", self.spread_points, learned);
        visit("trivial", self.trivial, learned);
        visit("factor", self.factor, learned);
        visit("mean", self.mean, self.deviation > 0);
        visit("deviation", self.deviation, self.deviation > 0);
    }

private:
    static constexpr double stretch = 2;  // gives the outputs a deviation of about 1
};

/// The labels of a batch, as Objective::loss takes them.
struct LabelTargets {
    Relation<> classes{};
    std::vector<double> outputs{};  ///< for numbers
    detail::Division division{};    ///< in a team, which of the rows the model's batch has
    std::vector<double> numbers{};  ///< those that `outputs` are of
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
        return {{}, std::move(outputs), {}, labels.values(rows)};
    }

    /// Cross-entropy, which is softmax for one class and binary for several, or Huber's loss. A
    /// number's second output adds that of its mean.
    template <Real Scalar>
    [[nodiscard]] auto loss(const std::vector<double>& class_weights = {}) const {
        constexpr double delta = 0.25;  // so that it is nearly the absolute error
        return [several = multi_label, scale = numbers, huber = HuberLoss<Scalar>(delta),
                binary = MultiLabelLoss<Scalar>(class_weights),
                softmax = SoftmaxLoss<Scalar>(class_weights)](const ConstMatrixRef<Scalar>& outputs,
                                                              const LabelTargets& targets,
                                                              const MatrixRef<Scalar>& gradient) {
            if (scale) {
                MatrixRef<Scalar> slopes = gradient;
                double loss = huber(outputs.leftCols(1), targets.outputs, slopes.leftCols(1));
                for (Index row = 0; outputs.cols() > 1 && row < outputs.rows(); ++row) {
                    const detail::PointLoss own =
                        scale->mean_loss(outputs(row, 1), targets.numbers[row]);
                    loss += own.value / static_cast<double>(outputs.rows());
                    slopes(row, 1) =
                        static_cast<Scalar>(own.slope / static_cast<double>(outputs.rows()));
                }
                return loss;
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
        const Matrix<Scalar> trivial =
            numbers ? Matrix<Scalar>::Zero(1, outputs.cols()) : trivial_output<Scalar>();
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

    /// For a number, after training: learns its spread. outputs_of(rows) gives the model's.
    template <std::invocable<std::span<const Vertex>> OutputsOf>
    void learn_spread(const Labels& labels, const Split& split, const OutputsOf& outputs_of) {
        constexpr std::size_t most_of_training = 20'000;
        if (!numbers) {
            return;
        }
        std::vector<Vertex> rows = split.validation;
        const std::size_t count = std::min(split.train.size(), most_of_training);
        for (std::size_t n = 0; n < count; ++n) {
            rows.push_back(split.train[n * split.train.size() / count]);
        }
        const Matrix<double> outputs = outputs_of(rows).leftCols(1).template cast<double>();
        numbers->learn_spread({outputs.data(), rows.size()}, labels.values(rows),
                              split.validation.size());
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
    /// The absolute error is that of the medians, and the squared one that of the expected values.
    template <Real Scalar>
    static Scores number_scores(const NumberScale& scale, const std::vector<double>& truth,
                                const ConstMatrixRef<Scalar>& outputs) {
        std::vector<double> medians;
        std::vector<double> expected;
        double covered = 0;
        for (Index i = 0; i < outputs.rows(); ++i) {
            const NumberAnswer answer = scale.answer<Scalar>(outputs, i);
            medians.push_back(answer.p50);
            expected.push_back(answer.expected);
            const double rounding = 1e-9 * scale.spread;
            covered +=
                truth[i] >= answer.p10 - rounding && truth[i] <= answer.p90 + rounding ? 1 : 0;
        }
        Scores scores = score_numbers(truth, expected);
        scores.mae = score_numbers(truth, medians).mae;
        if (!truth.empty() && !scale.spread_points.empty()) {
            scores.total = std::accumulate(expected.begin(), expected.end(), 0.0);
            scores.true_total = std::accumulate(truth.begin(), truth.end(), 0.0);
            scores.coverage = 100 * covered / static_cast<double>(truth.size());
        }
        return scores;
    }

    template <Real Scalar>
    [[nodiscard]] Scores own_scores(const Labels& labels, std::span<const Vertex> rows,
                                    const ConstMatrixRef<Scalar>& outputs,
                                    double model_threshold) const {
        if (numbers) {
            return number_scores<Scalar>(*numbers, labels.values(rows), outputs);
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
