// How hgnn train and hgnn evaluate print scores.
#pragma once

#include <cmath>
#include <iostream>
#include <string>

#include "cli/common.hpp"
#include "hgnn/run/score_summary.hpp"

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

inline void print_doubts(const Arguments& arguments, const hgnn::ScoreSheet& scores,
                         const std::string& prefix = "") {
    for (const std::string& doubt : scores.doubts) {
        std::cerr << "warning: " << prefix << arguments.with_flags(doubt) << '\n';
    }
}

}  // namespace cli
