// The losses of link models: a softmax over the candidates of each query, or a chance for each.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <vector>

#include "hgnn/core/parallel.hpp"
#include "hgnn/kernels/run_kernel.hpp"

namespace hgnn {

/// What is right for one row of scores, by their columns.
struct RankingTarget {
    Index first = 0;  ///< the candidates are `count` columns from this one
    Index count = 0;
    std::vector<Vertex> answers{};
    std::vector<Vertex> excluded{};  ///< neither right nor wrong, such as the edges that are known
    double weight = 1;
    std::vector<double> shares{};  ///< of the answers in that weight, if they are not equal
};

/// The weighted mean over the rows of -log softmax, averaged over a row's answers. A row without
/// answers adds nothing.
template <Real Scalar>
struct RankingLoss {
    double operator()(const ConstMatrixRef<Scalar>& logits,
                      const std::vector<RankingTarget>& targets, MatrixRef<Scalar> gradient) const {
        detail::require_shape(logits, std::ssize(targets), logits.cols(), "the matrix of scores");
        detail::require_shape(gradient, logits.rows(), logits.cols(), "the gradient of the scores");
        double total = 0;
        for (const RankingTarget& target : targets) {
            detail::require(target.first >= 0 && target.first + target.count <= logits.cols(),
                            "shape mismatch: a query has more candidates than there are scores");
            total += target.answers.empty() ? 0 : target.weight;
        }
        std::vector<double> losses(targets.size());
        detail::parallel_rows(logits.rows(), logits.cols(), [&](Index row) {
            const RankingTarget& target = targets[row];
            Scalar* out = detail::row_data(gradient, row);
            std::fill(out, out + target.first, Scalar{0});
            std::fill(out + target.first + (target.answers.empty() ? 0 : target.count),
                      out + logits.cols(), Scalar{0});
            if (!target.answers.empty()) {
                losses[row] =
                    of_row(detail::row_data(logits, row), target, target.weight / total, out);
            }
        });
        return std::accumulate(losses.begin(), losses.end(), 0.0);
    }

private:
    static double of_row(const Scalar* logits, const RankingTarget& target, double weight,
                         Scalar* gradient) {
        Eigen::Map<Eigen::Array<Scalar, Eigen::Dynamic, 1>> own(gradient + target.first,
                                                                target.count);
        std::copy_n(logits + target.first, target.count, own.data());
        for (const Vertex column : target.excluded) {
            gradient[column] = std::numeric_limits<Scalar>::lowest() / 2;
        }
        const Scalar top = own.maxCoeff();
        detail::run_kernel(detail::Mapping<Scalar>{detail::Formula::odds, own.size(), own.data(),
                                                   own.data(), top});
        const double sum = detail::row_total(own.size(), own.data());
        detail::run_kernel(detail::Mapping<Scalar>{detail::Formula::affine, own.size(), own.data(),
                                                   own.data(), static_cast<Scalar>(weight / sum)});
        double loss = 0;
        for (std::size_t n = 0; const Vertex column : target.answers) {
            const double each = target.shares.empty()
                                    ? weight / static_cast<double>(target.answers.size())
                                    : weight * target.shares[n++];
            gradient[column] -= static_cast<Scalar>(each);
            loss += each * (top + std::log(sum) - logits[column]);
        }
        return loss;
    }
};

/// Whether a row is a link, in a sample that favours some rows. `offset` is the logarithm of the
/// chance with which the row would be taken if it were one, over that if it were not.
struct SampledLink {
    bool present = false;
    float offset = 0;
};

/// The mean binary cross-entropy of logit + offset, so that the logit alone is right for all rows
/// (Fithian and Hastie, 2014).
template <Real Scalar>
struct SampledLinkLoss {
    double operator()(const ConstMatrixRef<Scalar>& logits, const std::vector<SampledLink>& targets,
                      MatrixRef<Scalar> gradient) const {
        detail::require_shape(logits, std::ssize(targets), 1, "the matrix of logits");
        detail::require_shape(gradient, logits.rows(), 1, "the gradient of the logits");
        const auto count = static_cast<double>(targets.size());
        double loss = 0;
        for (Index row = 0; const auto [present, offset] : targets) {
            const double sign = present ? -1 : 1;
            const double error = sign * (static_cast<double>(logits(row, 0)) + offset);
            const double odds = std::exp(-std::min(std::abs(error), 40.0));
            loss += std::max(error, 0.0) + std::log1p(odds);
            gradient(row++, 0) =
                static_cast<Scalar>(sign * (error > 0 ? 1 : odds) / ((1 + odds) * count));
        }
        return loss / count;
    }
};

}  // namespace hgnn
