// A chart of lines and dots on two numeric axes.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/report/svg.hpp"

namespace hgnn::detail {

/// Points are given in the units of the axes, with y pointing up.
class Chart {
public:
    /// The axes cover `points`, which must not be empty. format_x, if given, names the ends of x.
    Chart(const std::vector<SvgPoint>& points, const std::string& x_name, const std::string& y_name,
          const std::function<std::string(double)>& format_x = {})
        : range_{points.at(0), points.at(0)} {
        for (const SvgPoint point : points) {
            range_.include(point);
        }
        const auto xs = ticks(range_.low.x, range_.high.x, !format_x);
        const auto ys = ticks(range_.low.y, range_.high.y, true);
        content_ = upright_text({8, plot.centre().y}, y_name, "muted");
        content_ += svg_text({plot.centre().x, view.high.y - 10}, x_name, "muted");
        for (const double y : ys) {
            content_ += svg_line({at({range_.low.x, y}), at({range_.high.x, y})}, "grid");
            content_ += svg_text(at({range_.low.x, y}) - SvgPoint{6, 0}, concat(y), "end muted");
        }
        for (const double x : xs) {
            const char* end = x == xs.front() ? "start muted" : "end muted";
            content_ += svg_text(at({x, range_.low.y}) + SvgPoint{0, 14},
                                 format_x ? format_x(x) : concat(x), format_x ? end : "muted");
        }
    }

    void line(const std::vector<SvgPoint>& points, const char* style, const std::string& name) {
        std::vector<SvgPoint> drawn;
        for (std::size_t n = 0; n < points.size(); ++n) {
            const SvgPoint next = at(points[n]);
            // Steps of less than a pixel would only make the page larger.
            if (drawn.empty() || n + 1 == points.size() ||
                std::hypot(next.x - drawn.back().x, next.y - drawn.back().y) >= 1) {
                drawn.push_back(next);
            }
        }
        content_ += svg_line(drawn, style);
        legend_ += legend_line(name, style);
    }

    void dot(SvgPoint point, const std::string& title) {
        content_ += element(
            "circle", {{"cx", at(point).x}, {"cy", at(point).y}, {"r", 2.5}, {"class", "dots c0"}},
            tooltip(title));
    }

    [[nodiscard]] Markup markup(const std::string& description) const {
        return element("div", {}, drawing(view, description, content_),
                       element("ul", {{"class", "legend"}}, legend_));
    }

private:
    static constexpr SvgBox view{{0, 0}, {460, 290}};
    static constexpr SvgBox plot{{76, 12}, {430, 246}};

    /// With `round`, widens the range to round numbers. Otherwise its ends are the ticks.
    static std::vector<double> ticks(double& low, double& high, bool round) {
        high = std::max(high, low + std::max(std::abs(low) * 1e-9, high > low ? 0.0 : 1.0));
        if (!round) {
            return {low, high};
        }
        const double step = tick_step(high - low);
        std::vector<double> all;
        for (auto n = std::llround(std::floor(low / step));
             n <= std::llround(std::ceil(high / step)); ++n) {
            all.push_back(static_cast<double>(n) * step);
        }
        low = all.front();
        high = all.back();
        return all;
    }

    [[nodiscard]] SvgPoint at(SvgPoint point) const {
        const SvgPoint offset = point - range_.low;
        return {plot.low.x + plot.size().x * offset.x / range_.size().x,
                plot.high.y - plot.size().y * offset.y / range_.size().y};
    }

    SvgBox range_;
    Markup content_;
    Markup legend_;
};

}  // namespace hgnn::detail
