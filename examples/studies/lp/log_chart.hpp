// Curves on two logarithmic axes.
#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <string>
#include <vector>

#include "hgnn/report/svg.hpp"

namespace examples {

struct Curve {
    std::string name;
    std::string style;
    std::map<hgnn::Index, double> violations{};  ///< by iteration
};

/// Iterations from 1 to 10,000, and violations from 0.01 to 100, to which others are clamped.
inline hgnn::html::Markup log_chart(const std::vector<Curve>& curves) {
    using namespace hgnn::html;
    constexpr SvgBox plot{{70, 12}, {600, 330}};
    constexpr int decades = 4;
    const auto at = [&](double iteration, double violation) {
        return SvgPoint{plot.low.x + plot.size().x * std::log10(iteration) / decades,
                        plot.low.y + plot.size().y *
                                         (2 - std::log10(std::clamp(violation, 0.01, 100.0))) /
                                         decades};
    };
    Markup chart = upright_text({10, plot.centre().y}, "largest violation", "muted");
    chart += svg_text({plot.centre().x, plot.high.y + 36}, "iteration", "muted");
    for (int tick = 0; tick <= decades; ++tick) {
        const double violation = std::pow(10, 2 - tick);
        const SvgPoint point = at(std::pow(10, tick), violation);
        chart += svg_line({{plot.low.x, point.y}, {plot.high.x, point.y}}, "grid");
        chart += svg_text({plot.low.x - 6, point.y}, concat(violation), "end muted");
        chart += svg_text({point.x, plot.high.y + 14}, concat(std::pow(10, tick)), "muted");
    }
    Markup legend;
    for (const Curve& curve : curves) {
        std::vector<SvgPoint> points;
        points.reserve(curve.violations.size());
        for (const auto& [iteration, violation] : curve.violations) {
            points.push_back(at(static_cast<double>(iteration), violation));
        }
        chart += svg_line(points, curve.style.c_str());
        legend += legend_line(curve.name, curve.style.c_str());
    }
    return element("section", {}, drawing({{0, 0}, {630, 380}}, "Violation by iteration", chart),
                   element("ul", {{"class", "legend"}}, legend));
}

}  // namespace examples
