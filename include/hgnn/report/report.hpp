// The report of a run: one HTML page with inline drawings, which runs no script and loads nothing.
#pragma once

#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/core/types.hpp"
#include "hgnn/report/html.hpp"
#include "hgnn/train/loop.hpp"
#include "hgnn/train/metrics.hpp"

namespace hgnn {

/// What a report shows. All text is UTF-8. A part that is empty is left out.
struct Report {
    std::string title{};
    std::vector<Figure> test{};
    std::vector<Figure> validation{};
    std::vector<std::pair<std::string, std::string>> settings{};
    std::vector<std::string> notes{};  ///< what loading merged or skipped
    html::Markup data{};               ///< the task's sections on what it was trained on
    std::vector<EpochRecord> history{};
    Index best_epoch = 0;
    std::vector<std::pair<std::string, double>> relation_weights{};
    html::Markup results{};  ///< the task's sections on the answers
    /// The trivial predictor's figures, and the warnings. They are shown with the scores at the
    /// top.
    std::vector<Figure> baseline{};
    std::vector<std::string> doubts{};
};

/// The page. The same report gives the same bytes, in any locale and on any number of threads.
std::string render_report(const Report& report);

}  // namespace hgnn

#ifndef HGNN_COMPILED
#include "hgnn/report/report-inl.hpp"
#endif
