// Box plots, one below another on a common axis.
#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "hgnn/report/svg.hpp"

namespace solve {

/// Each box spans the quartiles, with a line at the median and whiskers to the extremes. No list of
/// values is empty, and no value is negative.
inline hgnn::html::Markup box_plot(const std::string& title, const std::vector<std::string>& names,
                                   std::vector<std::vector<double>> values) {
    using namespace hgnn::html;
    constexpr double left = 210;
    constexpr double width = 420;
    constexpr double pitch = 28;
    double largest = 0;
    for (auto& list : values) {
        std::ranges::sort(list);
        largest = std::max(largest, list.back());
    }
    largest = largest > 0 ? largest : 1;
    const double step = tick_step(largest);
    const double ticks = std::ceil(largest / step);
    const auto x = [&](double value) { return left + width * value / (step * ticks); };
    const double height = pitch * static_cast<double>(names.size());
    Markup chart;
    for (int tick = 0; tick <= ticks; ++tick) {
        chart += svg_line({{x(tick * step), 0}, {x(tick * step), height}}, "grid");
        chart += svg_text({x(tick * step), height + 12}, concat(tick * step), "muted");
    }
    for (std::size_t n = 0; n < names.size(); ++n) {
        const auto at = [&](double share) {
            const double place = share * static_cast<double>(values[n].size() - 1);
            return x(std::lerp(values[n][static_cast<std::size_t>(std::floor(place))],
                               values[n][static_cast<std::size_t>(std::ceil(place))],
                               place - std::floor(place)));
        };
        const double y = pitch * (static_cast<double>(n) + 0.5);
        chart += svg_text({left - 10, y}, fitted(names[n], left - 10), "end");
        chart += svg_line({{at(0), y}, {at(1), y}}, "edge");
        chart += svg_box({{at(0.25), y - 8}, {at(0.75), y + 8}}, "cell");
        chart += svg_line({{at(0.5), y - 10}, {at(0.5), y + 10}}, "curve c9");
    }
    return element("section", {}, element("h2", {}, title),
                   drawing({{0, 0}, {left + width + 30, height + 24}}, title, chart));
}

}  // namespace solve
