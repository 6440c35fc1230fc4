// Losses over logits, and the probabilities and decisions that go with them.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <optional>
#include <utility>
#include <vector>

#include "hgnn/core/relation.hpp"

namespace hgnn {

/// loss(logits, targets, gradient) returns the mean loss of a batch, and writes dL/dlogits.
template <class L, class Scalar, class Targets>
concept Loss = requires(const L& loss, const ConstMatrixRef<Scalar>& logits, const Targets& targets,
                        MatrixRef<Scalar> gradient) {
    { loss(logits, targets, gradient) } -> std::convertible_to<double>;
};

namespace detail {

inline double sigmoid(double x) { return 1 / (1 + std::exp(-x)); }

/// log(1 + e^x)
inline double softplus(double x) { return std::max(x, 0.0) + std::log1p(std::exp(-std::abs(x))); }

template <Real Scalar>
double log_sum_exp(const ConstMatrixRef<Scalar>& logits, Index row) {
    const double top = logits.row(row).maxCoeff();
    double sum = 0;
    for (const Scalar logit : logits.row(row)) {
        sum += std::exp(logit - top);
    }
    return top + std::log(sum);
}

/// One weight per class; none means all ones.
class ClassWeights {
public:
    explicit ClassWeights(std::vector<double> weights) : weights_(std::move(weights)) {
        for (const double weight : weights_) {
            require(std::isfinite(weight) && weight > 0, "a class weight must be positive, got ",
                    weight);
        }
    }

    template <class Logits, class Gradient>
    void check(const Logits& logits, const Relation<>& targets, const Gradient& gradient) const {
        require_shape(logits, targets.rows(), targets.cols(), "the matrix of logits");
        require_shape(gradient, targets.rows(), targets.cols(), "the gradient of the logits");
        require(targets.rows() > 0, "a loss needs at least one row");
        require(weights_.empty() || std::ssize(weights_) == targets.cols(),
                "shape mismatch: ", weights_.size(), " class weights for ", targets.cols(),
                " classes");
    }

    double operator[](Index n) const { return weights_.empty() ? 1 : weights_[n]; }

private:
    std::vector<double> weights_;
};

}  // namespace detail

/// Cross-entropy for one class per row: sum_i w_i (logsumexp(x_i) - x_i[y_i]) / sum_i w_i, where
/// w_i is the weight of row i's class. Row i of `targets` holds y_i.
template <Real Scalar>
class SoftmaxLoss {
public:
    explicit SoftmaxLoss(std::vector<double> class_weights = {})
        : weights_(std::move(class_weights)) {}

    double operator()(const ConstMatrixRef<Scalar>& logits, const Relation<>& targets,
                      MatrixRef<Scalar> gradient) const {
        weights_.check(logits, targets, gradient);
        double total_weight = 0;
        for (Index i = 0; i < targets.rows(); ++i) {
            detail::require(targets.row(i).size() == 1,
                            "the softmax loss needs one class per row, but row ", i, " has ",
                            targets.row(i).size());
            total_weight += weights_[targets.row(i)[0]];
        }
        double loss = 0;
        for (Index i = 0; i < targets.rows(); ++i) {
            const Index label = targets.row(i)[0];
            const double share = weights_[label] / total_weight;
            const double normalizer = detail::log_sum_exp<Scalar>(logits, i);
            loss += share * (normalizer - logits(i, label));
            for (Index c = 0; c < logits.cols(); ++c) {
                const double probability = std::exp(logits(i, c) - normalizer);
                gradient(i, c) = static_cast<Scalar>(share * (probability - (c == label ? 1 : 0)));
            }
        }
        return loss;
    }

private:
    detail::ClassWeights weights_;
};

/// Binary cross-entropy, averaged over rows and classes. A class's weight multiplies the terms of
/// the rows that have the class, so that a rare class can be made to count for more.
template <Real Scalar>
class MultiLabelLoss {
public:
    explicit MultiLabelLoss(std::vector<double> class_weights = {})
        : weights_(std::move(class_weights)) {}

    double operator()(const ConstMatrixRef<Scalar>& logits, const Relation<>& targets,
                      MatrixRef<Scalar> gradient) const {
        weights_.check(logits, targets, gradient);
        double loss = 0;
        for (Index i = 0; i < logits.rows(); ++i) {
            for (Index c = 0; c < logits.cols(); ++c) {
                const bool present = targets.at(i, c);
                const double sign = present ? -1 : 1;
                const double share =
                    (present ? weights_[c] : 1) / static_cast<double>(logits.size());
                loss += share * detail::softplus(sign * logits(i, c));
                gradient(i, c) =
                    static_cast<Scalar>(share * sign * detail::sigmoid(sign * logits(i, c)));
            }
        }
        return loss;
    }

private:
    detail::ClassWeights weights_;
};

/// A weight for each class that makes up for its rarity among the rows of `targets`.
inline std::vector<double> balanced_class_weights(const Relation<>& targets, bool multi_label) {
    std::vector<double> weights(targets.cols());
    for (const Vertex label : targets.columns()) {
        ++weights[label];
    }
    const auto total = static_cast<double>(targets.rows());
    for (double& weight : weights) {
        const double count = weight;
        const double others =
            multi_label ? total - count : total / static_cast<double>(targets.cols());
        weight = count > 0 && others > 0 ? others / count : 1;
    }
    return weights;
}

/// The softmax of each row, or for multi-label targets the sigmoid of each element.
template <Real Scalar>
Matrix<Scalar> class_probabilities(const ConstMatrixRef<Scalar>& logits, bool multi_label) {
    Matrix<Scalar> probabilities(logits.rows(), logits.cols());
    for (Index i = 0; i < logits.rows() && logits.cols() > 0; ++i) {
        const double normalizer = detail::log_sum_exp<Scalar>(logits, i);
        for (Index c = 0; c < logits.cols(); ++c) {
            probabilities(i, c) = static_cast<Scalar>(
                multi_label ? detail::sigmoid(logits(i, c)) : std::exp(logits(i, c) - normalizer));
        }
    }
    return probabilities;
}

namespace detail {

inline void require_threshold(double threshold) {
    require(threshold > 0 && threshold < 1, "the threshold must be above 0 and below 1, got ",
            threshold);
}

}  // namespace detail

/// Each row's likeliest class, and for multi-label targets also every class whose probability is
/// above the threshold. Every labelled vertex has a class, so no row is left without one.
template <Real Scalar>
Relation<> predicted_classes(const ConstMatrixRef<Scalar>& logits, bool multi_label,
                             double threshold = 0.5) {
    detail::require_threshold(threshold);
    const double least = std::log(threshold / (1 - threshold));
    std::vector<Relation<>::Entry> chosen;
    for (Vertex i = 0; i < logits.rows() && logits.cols() > 0; ++i) {
        Index best = 0;
        logits.row(i).maxCoeff(&best);
        for (Vertex c = 0; c < logits.cols(); ++c) {
            if (c == best || (multi_label && logits(i, c) > least)) {
                chosen.push_back({i, c});
            }
        }
    }
    return {logits.rows(), logits.cols(), chosen};
}

}  // namespace hgnn
