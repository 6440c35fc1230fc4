// The report's drawing of a schema: vertex types on a ring, and edge types as curves between them.
#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <span>
#include <string>
#include <vector>

#include "hgnn/graph/schema.hpp"
#include "hgnn/report/svg.hpp"

namespace hgnn::detail {

/// A cubic Bezier curve, for t from 0 to 1.
struct SvgCurve {
    SvgPoint start, first_control, second_control, end;

    [[nodiscard]] SvgPoint at(double t) const {
        const double s = 1 - t;
        return start * (s * s * s) + first_control * (3 * s * s * t) +
               second_control * (3 * s * t * t) + end * (t * t * t);
    }
};

class SchemaDrawing {
public:
    /// There must be a vertex type, and a count for every type.
    SchemaDrawing(const Schema& schema, std::span<const Index> vertex_counts,
                  std::span<const Index> edge_counts, std::string_view target_type) {
        for (Index type = 0; type < schema.vertex_type_count(); ++type) {
            const std::string& name = schema.vertex_types()[type];
            const Label label{fitted(name, 100), grouped(vertex_counts[type])};
            const SvgBox box = SvgBox::around(on_ring(type, schema), label.size()).padded(7);
            place(label, box, name == target_type ? "type target" : "type", name);
        }
        for (Index type = 0; type < schema.edge_type_count(); ++type) {
            const EdgeType& edges = schema.edge_types()[type];
            const SvgCurve curve = curve_of(type, schema);
            add_arrow(curve, edges);
            add_label(curve, type, edges.name, edge_counts[type]);
        }
    }

    [[nodiscard]] Markup markup() const {
        return drawing(view_.padded(8), "The vertex types and edge types",
                       element("g", {}, arrows_, labels_));
    }

private:
    struct Label {
        std::string name{};
        std::string count{};

        [[nodiscard]] SvgPoint size() const {
            return {std::max(text_width(name), text_width(count)) + 6, count.empty() ? 16. : 30.};
        }
    };

    /// A ring of up to four types has none at its sides, where loops would need a wide screen.
    static SvgPoint on_ring(Index type, const Schema& schema) {
        const auto count = static_cast<double>(schema.vertex_type_count());
        const double turns = (static_cast<double>(type) - (count == 4 ? 0.5 : 0)) / count;
        const double radius = count == 1 ? 1 : std::max(count == 4 ? 185. : 150., 42 * count);
        const double angle = 2 * std::numbers::pi * turns;
        return SvgPoint{std::sin(angle), -std::cos(angle)} * radius;
    }

    static SvgPoint unit(SvgPoint vector) { return vector * (1 / std::hypot(vector.x, vector.y)); }
    static SvgPoint normal(SvgPoint vector) { return unit({-vector.y, vector.x}); }

    /// Edge types with the same ends fan out, and the loops of one type nest outside the ring.
    [[nodiscard]] SvgCurve curve_of(Index type, const Schema& schema) const {
        const auto& all = schema.edge_types();
        const auto ends = std::minmax(all[type].from, all[type].to);
        const auto parallel = [&](const EdgeType& other) {
            return std::minmax(other.from, other.to) == ends;
        };
        const auto earlier =
            static_cast<double>(std::count_if(all.begin(), all.begin() + type, parallel));
        const SvgPoint from = boxes_[all[type].from].centre();
        const SvgPoint to = boxes_[all[type].to].centre();
        if (ends.first == ends.second) {
            const SvgPoint out = unit({schema.vertex_type_count() > 4 ? from.x : 0, from.y});
            const SvgPoint top = from + out * ((1 + 0.7 * std::abs(out.x)) * (100 + 60 * earlier));
            const SvgPoint side = normal(out) * (105 + 100 * earlier);
            // Each loop has its own feet, or one's arrowhead would seem to be on the others too.
            const SvgPoint foot = normal(out) * std::min(11 * earlier, 22.);
            return {from - foot, top - side, top + side, to + foot};
        }
        const auto count = static_cast<double>(std::ranges::count_if(all, parallel));
        const SvgPoint across = normal(boxes_[ends.second].centre() - boxes_[ends.first].centre());
        const SvgPoint bend = across * ((earlier - (count - 1) / 2) * std::min(90., 360 / count));
        return {from, from + (to - from) * 0.2 + bend, to + (from - to) * 0.2 + bend, to};
    }

    void add_arrow(const SvgCurve& curve, const EdgeType& edges) {
        constexpr int steps = 400;
        const auto leaves_box = [&](Index type, double from, double step) {
            double t = from;
            while (boxes_[type].padded(2).contains(curve.at(t)) && std::abs(t - from) < 0.4) {
                t += step;
            }
            return t;
        };
        const double first = leaves_box(edges.from, 0, 1.0 / steps);
        const double last = leaves_box(edges.to, 1, -1.0 / steps);
        std::vector<SvgPoint> points;
        for (int n = 0; n <= 40; ++n) {
            points.push_back(curve.at(first + (last - first) * n / 40));
            view_.include(points.back());
        }
        arrows_ += svg_line(points, "edge");
        add_head(points.back(), points[points.size() - 2]);
        if (edges.symmetric) {
            add_head(points[0], points[1]);
        }
    }

    void add_head(SvgPoint tip, SvgPoint before) {
        const SvgPoint base = tip + unit(before - tip) * 10;
        const SvgPoint side = normal(before - tip) * 4;
        arrows_ += svg_line({base + side, tip, base - side}, "head");
    }

    /// Takes the free place nearest the middle of the curve. Where the name has none, the number
    /// of the edge type's row in the table stands for it.
    void add_label(const SvgCurve& curve, Index type, const std::string& name, Index count) {
        const std::string title = name + ": " + grouped(count);
        const Label number{concat('#', type + 1)};
        for (const Label& label : {Label{fitted(name, 100), grouped(count)}, number}) {
            for (const double t : {0.5, 0.43, 0.57, 0.36, 0.64, 0.29, 0.71, 0.22, 0.78}) {
                const SvgBox box = SvgBox::around(curve.at(t), label.size());
                // The margin keeps labels apart, and arrowheads in sight.
                const auto is_hit = [&](const SvgBox& other) {
                    return box.padded(6).overlaps(other);
                };
                if (std::ranges::none_of(boxes_, is_hit)) {
                    place(label, box, "label", title);
                    return;
                }
            }
        }
        place(number, SvgBox::around(curve.at(0.5), number.size()), "label", title);
    }

    void place(const Label& label, const SvgBox& box, const char* style, std::string_view title) {
        const SvgPoint half_line{0, label.count.empty() ? 0. : 7.};
        labels_ += element("g", {}, tooltip(title), svg_box(box, style),
                           svg_text(box.centre() - half_line, label.name),
                           svg_text(box.centre() + half_line, label.count, "muted"));
        if (boxes_.empty()) {
            view_ = box;
        }
        view_.include(box.low);
        view_.include(box.high);
        boxes_.push_back(box);
    }

    std::vector<SvgBox> boxes_;  // of the vertex types, and then of the labels placed so far
    SvgBox view_;
    Markup arrows_;
    Markup labels_;
};

/// Every edge type, with the names that the drawing may have cut short.
inline Markup edge_type_table(const Schema& schema, std::span<const Index> edge_counts) {
    std::vector<Markup> rows;
    for (Index number = 0; const EdgeType& type : schema.edge_types()) {
        const std::string ends = schema.vertex_types()[type.from] +
                                 (type.symmetric ? " \u2194 " : " \u2192 ") +
                                 schema.vertex_types()[type.to];
        rows.push_back(table_row(number_cell(concat(number + 1)), text_cell(type.name),
                                 text_cell(ends), number_cell(grouped(edge_counts[number]))));
        ++number;
    }
    return rows.empty() ? Markup()
                        : folding_table(table_row(number_heading("#"), text_heading("Edge type"),
                                                  text_heading("Joins"), number_heading("Edges")),
                                        rows);
}

}  // namespace hgnn::detail
