// How hgnn train and hgnn evaluate print scores.
#pragma once

#include <cmath>
#include <iostream>
#include <string>

#include "cli/common.hpp"
#include "hgnn/run/score_summary.hpp"
#include "hgnn/train/doubts.hpp"

namespace cli {

/// One line. Means of several trials show their deviation.
void print_figures(const std::string& heading, const auto& figures) {
    std::cout << heading;
    for (const auto& figure : figures) {
        if (!figure.value) {
            continue;
        }
        const int decimals = figure.unit.empty() && std::abs(*figure.value) < 10 ? 4 : 2;
        std::cout << ", " << figure.name << ' '
                  << hgnn::tools::with_decimals(*figure.value, decimals);
        if constexpr (requires { figure.deviation; }) {
            if (figure.deviation > 0) {
                std::cout << " +/- " << hgnn::tools::with_decimals(figure.deviation, decimals);
            }
        }
    }
    std::cout << '\n';
}

void print_doubts(const Arguments& arguments, const auto& scores, const std::string& prefix = "") {
    for (const std::string& doubt : hgnn::doubts(scores)) {
        std::cerr << "warning: " << prefix << arguments.with_flags(doubt) << '\n';
    }
}

inline std::string trivial_heading(const hgnn::Scores& scores) {
    return scores.kind == hgnn::ScoreKind::numbers ? "trivial predictor: the median"
                                                   : "trivial predictor: the class shares";
}

inline std::string trivial_heading(const hgnn::LinkScores& /*scores*/) {
    return "trivial predictor: popularity";
}

/// How much was scored. `examples` is what the task calls them.
inline std::string counted(const hgnn::Scores& scores, std::string_view examples) {
    return hgnn::tools::concat(scores.vertices, ' ', examples);
}
inline std::string counted(const hgnn::LinkScores& scores, std::string_view /*examples*/) {
    return hgnn::tools::concat(scores.links, " answers to ", scores.queries, " queries");
}

}  // namespace cli
