// The means in Table 2 of Lee, Ji and Tay, ICASSP 2021.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>

namespace reproduce {

inline constexpr std::array<std::string_view, 4> paper_methods = {"just", "gat", "han", "regather"};

struct PaperRow {
    std::string_view dataset;
    int percent;
    std::array<double, 4> macro_f1;  // in the order of paper_methods
    std::array<double, 4> micro_f1;
};

inline constexpr std::array<PaperRow, 12> paper_rows = {{
    {"dblp", 20, {84.41, 88.25, 87.15, 89.04}, {84.41, 88.23, 87.15, 89.04}},
    {"dblp", 40, {84.52, 89.22, 88.51, 90.87}, {84.53, 89.20, 88.53, 90.85}},
    {"dblp", 60, {85.06, 89.40, 89.21, 92.25}, {85.09, 89.41, 89.25, 92.25}},
    {"dblp", 80, {85.28, 89.54, 90.13, 92.66}, {85.29, 89.53, 90.16, 92.62}},
    {"movie", 20, {35.88, 40.64, 39.36, 46.87}, {38.19, 49.67, 48.35, 55.07}},
    {"movie", 40, {39.12, 45.87, 49.62, 54.68}, {42.74, 54.08, 56.88, 60.93}},
    {"movie", 60, {40.18, 47.07, 53.22, 57.94}, {44.11, 56.63, 60.09, 65.29}},
    {"movie", 80, {41.07, 48.68, 54.40, 58.44}, {45.11, 58.81, 62.84, 66.50}},
    {"foursquare", 20, {32.53, 46.74, 56.11, 49.47}, {40.17, 52.12, 61.48, 56.29}},
    {"foursquare", 40, {38.09, 59.49, 64.33, 61.13}, {44.13, 63.94, 68.80, 66.45}},
    {"foursquare", 60, {41.65, 67.76, 66.73, 68.55}, {47.08, 71.36, 70.29, 72.77}},
    {"foursquare", 80, {46.49, 68.24, 66.39, 69.19}, {51.76, 72.00, 71.04, 73.68}},
}};

/// The width of the JUST features that the paper states.
inline int paper_width(std::string_view dataset) {
    return dataset == "dblp" || dataset == "movie" ? 334 : 128;
}

/// Macro- and micro-F1, where the paper has that cell.
inline std::optional<std::array<double, 2>> paper_figures(std::string_view dataset, int percent,
                                                          std::string_view method) {
    const auto column = std::ranges::find(paper_methods, method) - paper_methods.begin();
    for (const PaperRow& row : paper_rows) {
        if (row.dataset == dataset && row.percent == percent &&
            column < std::ssize(paper_methods)) {
            return {{row.macro_f1.at(column), row.micro_f1.at(column)}};
        }
    }
    return std::nullopt;
}

}  // namespace reproduce
