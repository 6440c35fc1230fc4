// Imitating an expert who scores candidates. Any of the expert's best counts as right.
#pragma once

#include <cmath>
#include <vector>

#include "hgnn/core/matrix.hpp"

namespace hgnn {
namespace detail {

/// Each logit, or minus infinity where its candidate is not among the expert's best.
template <Real Scalar>
Eigen::ArrayXd logits_of_best(const ConstMatrixRef<Scalar>& logits,
                              const std::vector<float>& scores) {
    require(!scores.empty(), "there is no candidate");
    require_shape(logits, std::ssize(scores), 1, "the column of logits");
    const auto expert = Eigen::ArrayXf::Map(scores.data(), logits.rows());
    return (expert == expert.maxCoeff())
        .select(logits.col(0).array().template cast<double>(), -INFINITY);
}

}  // namespace detail

/// -log of the probability that softmax(logits) gives to the expert's best candidates together.
template <Real Scalar>
struct ImitationLoss {
    double operator()(const ConstMatrixRef<Scalar>& logits, const std::vector<float>& scores,
                      MatrixRef<Scalar> gradient) const {
        Eigen::ArrayXd best = detail::logits_of_best<Scalar>(logits, scores);
        Eigen::ArrayXd all = logits.col(0).template cast<double>();
        detail::require_shape(gradient, logits.rows(), 1, "the gradient of the logits");
        // Turns x into softmax(x), and returns log sum exp(x).
        const auto normalize = [](Eigen::ArrayXd& x) {
            const double top = x.maxCoeff();
            x = (x - top).unaryExpr([](double logit) { return std::exp(logit); });
            const double sum = x.sum();
            x /= sum;
            return top + std::log(sum);
        };
        const double loss = normalize(all) - normalize(best);
        gradient = (all - best).template cast<Scalar>();
        return loss;
    }
};

/// The place, from 1, of the first of the expert's best candidates in the model's order. Accuracy
/// at k is the share of places up to k. A tie in the logits counts against the model.
template <Real Scalar>
Index imitation_rank(const ConstMatrixRef<Scalar>& logits, const std::vector<float>& scores) {
    const Eigen::ArrayXd best = detail::logits_of_best<Scalar>(logits, scores);
    return 1 + (best.isInf() && logits.col(0).array().template cast<double>() >= best.maxCoeff())
                   .count();
}

}  // namespace hgnn
