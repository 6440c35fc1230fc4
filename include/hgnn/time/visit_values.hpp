// The values that a path leads an example to.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "hgnn/time/past_walk.hpp"

namespace hgnn::detail {

/// The values of a visit: the features of its edge and of its end, with the numbers first. A date
/// becomes its age at the example's time.
class VisitValues {
public:
    struct Value {
        bool of_edge;
        Index feature;
        bool number;  // if not, it is a category or part of a vector, of which a mean says enough
        double date_mean;
        double date_deviation;  // 0 unless it is a date
        Index missing_mark;     // of a date, or -1
    };

    VisitValues(const HistoryShape& shape, const PastWalk& walk)
        : end_type_(walk.end_type()),
          edge_type_(walk.edge_type()),

          dates_(shape.dates) {
        if (edge_type_ >= 0) {
            add(shape.edge_features[edge_type_], true);
        }
        add(shape.vertex_features[end_type_], false);
        std::ranges::sort(values_, {}, [](const Value& value) {
            return std::tuple(!value.number, !value.of_edge, value.feature);
        });
        numbers_ = std::ranges::count(values_, true, &Value::number);
    }

    [[nodiscard]] const std::vector<Value>& all() const { return values_; }
    [[nodiscard]] Index width() const { return std::ssize(values_); }
    [[nodiscard]] Index numbers() const { return numbers_; }

    /// Fills a row of `out` for each visit.
    template <Real Scalar>
    void gather(const History<Scalar>& history, std::span<const Visit> visits, Time time,
                MatrixRef<Scalar> out) const {
        const RowValues<Scalar>& ends = history.vertices(end_type_);
        std::array<std::vector<Scalar>, 2> copies;
        const auto known = [&](const RowValues<Scalar>& all, Index row,
                               std::vector<Scalar>& copy) -> const Scalar* {
            if (all.late().empty()) {
                return all.features(row);
            }
            copy.resize(all.width());
            all.copy_known(row, history.as_of(time), copy.data());
            return copy.data();
        };
        for (Index row = 0; const Visit& visit : visits) {
            const Scalar* of_end = known(ends, visit.end, copies[0]);
            const Scalar* of_edge =
                edge_type_ >= 0 ? known(history.edges(edge_type_), visit.edge, copies[1]) : of_end;
            Scalar* cell = row_data(out, row++);
            for (const Value& value : values_) {
                const Scalar* features = value.of_edge ? of_edge : of_end;
                *cell = features[value.feature];
                if (value.date_deviation > 0 &&
                    (value.missing_mark < 0 || features[value.missing_mark] == 0)) {
                    *cell = static_cast<Scalar>((time - value.date_mean) / value.date_deviation -
                                                *cell);
                }
                ++cell;
            }
        }
    }

    /// What gather_aged has after the values.
    static constexpr Index added = 2;

    /// The values, and what attention or a mean could not tell otherwise: the logarithms of the
    /// visit's age in `pace`s, and of how many of its kind there are.
    template <Real Scalar>
    void gather_aged(const History<Scalar>& history, std::span<const Visit> visits, Time time,
                     double pace, double count, MatrixRef<Scalar> out) const {
        gather<Scalar>(history, visits, time, out);
        for (Index row = 0; const Visit& visit : visits) {
            const bool aged = visit.time != always && pace > 0;
            const double age = aged ? (history.as_of(time) - visit.time) / pace : 0;
            out(row, width()) = static_cast<Scalar>(std::log1p(age) / 2);
            out(row++, width() + 1) = static_cast<Scalar>(std::log1p(count) / 2);
        }
    }

private:
    void add(const FeatureLayout& layout, bool of_edge) {
        constexpr Index few = 8;  // so few features are followed as closely as numbers
        Index feature = 0;
        for (const ColumnEncoding& column : layout.columns) {
            for (Index n = 0; n < column.width(); ++n, ++feature) {
                values_.push_back({of_edge, feature, column.width() <= few, column.mean,
                                   dates_ && column.date && n == 0 ? column.deviation : 0,
                                   column.marks_missing ? feature + 1 : -1});
            }
        }
        for (const Index first = feature; feature < layout.width; ++feature) {
            values_.push_back({of_edge, feature, layout.width - first <= few, 0, 0, -1});
        }
    }

    Index end_type_;
    Index edge_type_;

    bool dates_;
    std::vector<Value> values_;
    Index numbers_ = 0;
};

}  // namespace hgnn::detail
