// The report's chart of the loss by epoch.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "hgnn/report/svg.hpp"
#include "hgnn/train/loop.hpp"

namespace hgnn::detail {

/// Epochs from 1 to the last, and losses from 0 to a tick at or above the largest.
class LossAxes {
public:
    static constexpr SvgBox view{{0, 0}, {440, 290}};
    static constexpr SvgBox plot{{62, 12}, {424, 246}};

    explicit LossAxes(std::span<const EpochRecord> history) : epochs_(std::ssize(history)) {
        double largest = 0;
        for (const EpochRecord& record : history) {
            const double train = record.train_loss;
            const std::optional<double>& validation = record.validation_loss;
            require<NumericError>(std::isfinite(train) && std::isfinite(validation.value_or(0)),
                                  "a loss in the report is not finite");
            largest = std::max({largest, train, validation.value_or(0)});
        }
        largest = largest > 0 ? largest : 1;
        loss_step_ = tick_step(largest);
        loss_ticks_ = std::ceil(largest / loss_step_);
    }

    [[nodiscard]] SvgPoint at(Index epoch, double loss) const {
        const double along =
            epochs_ > 1 ? static_cast<double>(epoch - 1) / static_cast<double>(epochs_ - 1) : 0.5;
        return {plot.low.x + plot.size().x * along,
                plot.high.y - plot.size().y * loss / loss_step_ / loss_ticks_};
    }

    [[nodiscard]] Markup markup() const {
        Markup axes = upright_text({8, plot.centre().y}, "loss", "muted");
        axes += svg_text({plot.centre().x, view.high.y - 10}, "epoch", "muted");
        for (int tick = 0; tick <= loss_ticks_; ++tick) {
            const double y = at(1, tick * loss_step_).y;
            axes += svg_line({{plot.low.x, y}, {plot.high.x, y}}, "grid");
            axes += svg_text({plot.low.x - 6, y}, concat(tick * loss_step_), "end muted");
        }
        const Index step =
            std::max<Index>(1, std::llround(tick_step(static_cast<double>(epochs_))));
        for (Index epoch = 1; epoch <= epochs_; epoch = (epoch / step + 1) * step) {
            axes += svg_text(at(epoch, 0) + SvgPoint{0, 14}, concat(epoch), "muted");
        }
        return axes;
    }

private:
    Index epochs_;
    double loss_step_ = 1;
    double loss_ticks_ = 1;
};

/// The history must not be empty. A best epoch of 0 marks none.
inline Markup learning_curves(std::span<const EpochRecord> history, Index best_epoch) {
    const LossAxes axes(history);
    std::vector<SvgPoint> train;
    std::vector<SvgPoint> validation;
    for (Index epoch = 1; const EpochRecord& record : history) {
        train.push_back(axes.at(epoch, record.train_loss));
        if (record.validation_loss) {
            validation.push_back(axes.at(epoch, *record.validation_loss));
        }
        ++epoch;
    }
    Markup chart = axes.markup();
    Markup legend;
    const auto add_line = [&](const std::vector<SvgPoint>& points, const char* style,
                              const std::string& name) {
        if (points.empty()) {
            return;
        }
        chart += svg_line(points, style);
        if (points.size() == 1) {
            chart += element(
                "circle", {{"cx", points[0].x}, {"cy", points[0].y}, {"r", 3}, {"class", style}});
        }
        legend += legend_line(name, style);
    };
    add_line(train, "curve c0", "training");
    add_line(validation, "curve c1", "validation");
    if (best_epoch > 0) {
        const double x = axes.at(best_epoch, 0).x;
        add_line({{x, LossAxes::plot.low.y}, {x, LossAxes::plot.high.y}}, "best",
                 concat(validation.empty() ? "kept epoch " : "best epoch ", best_epoch, ": ",
                        describe(history[best_epoch - 1])));
    }
    return element("div", {}, drawing(LossAxes::view, "The loss by epoch", chart),
                   element("ul", {{"class", "legend"}}, legend));
}

}  // namespace hgnn::detail
