// Chooses which of the paths' summaries the window model reads. There may be thousands, and each
// costs time and adds noise.
//
// It is forward selection for least squares on a sample of the training examples: each step takes
// the summary that best explains what the ones before have left. Those next to the example are
// taken unless they repeat others, since they may matter only together. The rest must explain more
// than chance would.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "hgnn/inputs/window_channels.hpp"
#include "hgnn/nn/activation.hpp"
#include "hgnn/nn/fixed_norm.hpp"
#include "hgnn/ops/dense.hpp"
#include "hgnn/tasks/forecasts/forecast_training.hpp"

namespace hgnn::detail {

class ForwardSelection {
public:
    /// Examples x columns, and examples x targets. It refers to the first, whose columns it
    /// standardises.
    ForwardSelection(Matrix<float>& columns, Matrix<float> targets)
        : columns_(columns), rows_(static_cast<double>(columns.rows())) {
        variances_ = standardise(columns);
        parallel_rows(columns.rows(), columns.cols(),
                      [&](Index row) { soft_limit(columns.cols(), row_data(columns, row)); });
        left_ = (standardise(columns) > 1e-6).cast<double>();
        unexplained_ = static_cast<double>((standardise(targets) > 0).count());
        covariances_ = products(targets);
    }

    [[nodiscard]] double variance(Index column) const { return variances_[column]; }
    [[nodiscard]] std::vector<Index> chosen() const { return chosen_; }

    /// The square of the t statistic that a column would have, or -1 if the chosen ones nearly make
    /// it.
    [[nodiscard]] double worth(Index column) const {
        constexpr double least_left = 0.01;
        const double freedom = std::max(rows_ - static_cast<double>(chosen_.size()), 1.0);
        return left_[column] > least_left ? freedom * covariances_.col(column).squaredNorm() /
                                                left_[column] / std::max(unexplained_, 1e-6)
                                          : -1;
    }

    /// Takes up to `most` of the candidates, while the best is worth `least`.
    void take_best(const std::vector<Index>& candidates, std::size_t most, double least) {
        if (candidates.empty()) {
            return;
        }
        const Matrix<double> gram = products(columns_(Eigen::seqN(0, columns_.rows()), candidates));
        for (std::size_t taken = 0; taken < most; ++taken) {
            const auto best = std::ranges::max_element(candidates, {},
                                                       [&](Index column) { return worth(column); });
            if (worth(*best) < least) {
                return;
            }
            take(*best, gram.row(best - candidates.begin()));
        }
    }

private:
    using Row = Moments::Row;

    static Row standardise(Matrix<float>& matrix) {
        Moments moments(matrix.cols());
        for (Index row = 0; row < matrix.rows(); ++row) {
            moments.add<float>(matrix.middleRows(row, 1));
        }
        Row variances = (moments.mean_square() - moments.mean().square()).max(0);
        variances = (variances > 1e-9 * (1 + moments.mean_square())).select(variances, 0);
        const Eigen::Array<float, 1, Eigen::Dynamic> means = moments.mean().cast<float>();
        const Eigen::Array<float, 1, Eigen::Dynamic> scales =
            (variances > 0).select(variances.rsqrt(), 0).cast<float>();
        matrix = (matrix.array().rowwise() - means).rowwise() * scales;
        return variances;
    }

    /// The mean products of each of these columns with each of all.
    [[nodiscard]] Matrix<double> products(const Matrix<float>& some) const {
        Matrix<float> sums(some.cols(), columns_.cols());
        multiply<float>(sums, some, columns_, {.transpose_left = true});
        return sums.cast<double>() / rows_;
    }

    /// One step of Cholesky's factorisation.
    void take(Index column, Row factor) {
        for (const Row& earlier : factors_) {
            factor -= earlier[column] * earlier;
        }
        const double size = std::sqrt(left_[column]);
        factor /= size;
        for (Index target = 0; target < covariances_.rows(); ++target) {
            const double explained = covariances_(target, column) / size;
            covariances_.row(target).array() -= explained * factor;
            unexplained_ -= explained * explained;
        }
        left_ -= factor.square();
        left_[column] = 0;
        factors_.push_back(std::move(factor));
        chosen_.push_back(column);
    }

    const Matrix<float>& columns_;
    double rows_;
    Row variances_;
    Row left_;  // of each column's variance
    Matrix<double> covariances_;
    double unexplained_ = 0;
    std::vector<Row> factors_;
    std::vector<Index> chosen_;
};

/// A number, or the classes, of which many share a few columns.
inline Matrix<float> linear_targets(const LabelTargets& targets, Index rows) {
    constexpr Index most = 8;
    const Index classes = targets.classes.cols();
    Matrix<float> all = Matrix<float>::Zero(rows, classes <= 2 ? 1 : std::min(classes, most));
    for (Index row = 0; row < rows; ++row) {
        all(row, 0) = classes == 0 ? static_cast<float>(targets.outputs[row]) : 0;
        for (const Vertex label :
             classes == 0 ? std::span<const Vertex>() : targets.classes.row(row)) {
            all(row, label % all.cols()) += (label / all.cols()) % 2 == 0 ? 1.0F : -1.0F;
        }
    }
    return all;
}

/// The places among `chosen` of the first few ages next to the example. A chance often rises and
/// falls with those, as when a visit is due.
inline std::vector<Index> ages_to_ramp(const WindowChannels& all,
                                       const std::vector<Index>& chosen) {
    using Kind = WindowSummary::Kind;
    constexpr std::size_t most = 3;
    std::vector<Index> places;
    for (Index place = 0; place < std::ssize(chosen) && places.size() < most; ++place) {
        const WindowSummary& summary = all.summaries()[chosen[place]];
        if (summary.core && (summary.kind == Kind::age ||
                             (summary.kind == Kind::since && summary.occasions == 1))) {
            places.push_back(place);
        }
    }
    return places;
}

/// Gives a row for each example. In a team, one member gets them and the others get none.
using Summarise = std::function<Matrix<float>(const WindowChannels&, std::span<const Example>)>;

inline void choose_summaries(ForecastTraining& training, const Timeline& timeline,
                             const Summarise& summarise, WindowOptions& options) {
    constexpr Index most_examples = 12'000;
    constexpr Index most_cells = 24'000'000;
    constexpr double least_variance = 0.005;
    constexpr Index most_near = 128;
    constexpr std::size_t shortlist = 192;
    constexpr std::size_t most_others = 48;
    constexpr double beyond_chance = 6;  // of the square of a t statistic
    const WindowChannels all(training.shape(), {});
    const std::vector<Vertex>& train = timeline.split.train;
    const Index count = std::min(
        {std::ssize(train), most_examples, std::max<Index>(most_cells / all.width(), 500)});
    std::vector<Vertex> rows(count);
    std::vector<Example> examples(count);
    for (Index n = 0; n < count; ++n) {
        rows[n] = train[n * std::ssize(train) / count];
        examples[n] = timeline.examples[rows[n]];
    }
    Matrix<float> columns = summarise(all, examples);
    if (columns.rows() == 0) {
        return;
    }
    ForwardSelection selection(
        columns, linear_targets(training.task().objective.targets(timeline.labels, rows), count));

    std::vector<Index> near;
    std::vector<Index> others;
    for (Index n = 0; n < all.width(); ++n) {
        (all.summaries()[n].core && selection.variance(n) > least_variance ? near : others)
            .push_back(n);
    }
    selection.take_best(near, std::clamp<Index>(count / 8, 8, most_near), 0);
    sort_descending(others, [&](Index n) { return selection.worth(n); });
    others.resize(std::min(others.size(), shortlist));
    selection.take_best(others, most_others, beyond_chance);

    std::vector<Index> chosen = selection.chosen();
    for (Index n = 0; n < all.width(); ++n) {
        if (all.summaries()[n].past_answer && std::ranges::count(chosen, n) == 0) {
            chosen.push_back(n);
        }
    }
    std::ranges::sort(chosen);
    options.summaries = chosen.empty() ? std::vector<Index>{0} : chosen;
    options.ramped = ages_to_ramp(all, chosen);
}

}  // namespace hgnn::detail
