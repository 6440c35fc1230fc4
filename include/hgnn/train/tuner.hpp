// Lets the validation examples decide between settings. A validation set is noisy, so what stands
// stays unless another choice is clearly better.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/train/loop.hpp"

namespace hgnn::detail {

/// The mean gain must be over `margin` of the usual loss. With the loss of each example, and not
/// just their mean, it must also be over so many standard `errors`.
inline bool clearly_lower(std::span<const double> losses, std::span<const double> usual,
                          double margin, double errors = 2) {
    if (losses.empty() || losses.size() != usual.size()) {
        return false;
    }
    const Eigen::ArrayXd before = Eigen::ArrayXd::Map(usual.data(), std::ssize(usual));
    const Eigen::ArrayXd gains = before - Eigen::ArrayXd::Map(losses.data(), before.size());
    const auto count = static_cast<double>(gains.size());
    const double error =
        std::sqrt((gains - gains.mean()).square().sum() / std::max(count - 1, 1.0) / count);
    return gains.mean() > std::max(errors * error, margin * std::abs(before.mean()));
}

/// Tries one change at a time, and keeps those that help.
template <std::copyable Choice>
class Tuner {
public:
    /// It trains, and returns the validation losses, or none for a choice that cannot be tried.
    using Losses = std::function<std::vector<double>(const Choice&)>;

    Tuner(Choice usual, Losses losses)
        : losses_(std::move(losses)), best_(std::move(usual)), lowest_(losses_(best_)) {}

    [[nodiscard]] const Choice& best() const { return best_; }

    /// Tries the best choice so far, after change(choice).
    void attempt(const std::function<void(Choice&)>& change, double margin = 0) {
        Choice other = best_;
        change(other);
        if (std::vector<double> own = losses_(other); clearly_lower(own, lowest_, margin)) {
            best_ = std::move(other);
            lowest_ = std::move(own);
        }
    }

private:
    Losses losses_;
    Choice best_;
    std::vector<double> lowest_;
};

/// The options of a training that only serves a decision. It reports as `stage`, with `note` if
/// given.
inline FitOptions brief_fit(FitOptions fit, Index epochs, const char* stage,
                            const std::string& note = "") {
    fit.epochs = epochs;
    fit.progress = [inner = fit.progress, stage, note](const Progress& progress) {
        report(inner, {stage, progress.done, progress.total, note.empty() ? progress.note : note});
        return true;
    };
    return fit;
}

}  // namespace hgnn::detail
