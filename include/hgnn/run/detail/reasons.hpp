// Why a model gave one answer, in terms of the user's own columns. The inputs that come from one
// column along one path are put at their mean in training, and the change in the answer is that
// column's effect. Effects need not add up, since columns can stand in for one another.
#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <iomanip>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "hgnn/core/ordering.hpp"
#include "hgnn/graph/feature_encoding.hpp"
#include "hgnn/run/answers.hpp"
#include "hgnn/train/objective.hpp"

namespace hgnn::detail {

/// What one of a model's inputs is. Those with one path, column and statistic are a group.
struct ChannelColumn {
    enum class Kind : std::uint8_t {
        number,
        category,  ///< the share that has `category`
        missing,   ///< the share whose cell is blank
        part       ///< of a vector or a code, which means nothing alone; `category` numbers it
    };

    std::string path{};  ///< empty for the example's own columns
    std::string column{};
    std::string category{};
    std::string statistic{};  ///< such as "mean" or "count"; empty for a value as it is
    double offset = 0;        ///< the value is offset + scale * input, before `log` is undone
    double scale = 1;
    bool log = false;   ///< see ColumnEncoding
    bool date = false;  ///< the value is in seconds since 1970
    Kind kind = Kind::number;
    std::optional<NumberScale> numbers{};  ///< for a numeric label, in place of the scaling above
    double unit = 1;                       ///< multiplies the value last
    std::string words{};  ///< its name for people, if it has a better one than its parts make
    std::optional<float> none{};  ///< the input that stands for no value
    std::string subject{};        ///< with `words`: the name of its group

    /// An input in the user's units.
    [[nodiscard]] double value(double input) const {
        const double x = offset + scale * input;
        if (numbers) {
            return numbers->value(input);
        }
        return unit * (log ? std::copysign(std::expm1(std::abs(x)), x) : x);
    }

    /// Such as "mean(buys: city=Oslo)".
    [[nodiscard]] std::string name() const {
        if (!words.empty()) {
            return words;
        }
        const std::string own = column + (category.empty() ? "" : '=' + category);
        const std::string whole = path + (path.empty() || own.empty() ? "" : ": ") + own;
        return statistic.empty() ? whole : statistic + '(' + whole + ')';
    }
};

/// The `width` inputs that these columns give, for the caller to add the path and the statistic to.
/// Those that follow the columns' own are the parts of one vector, which is called `unnamed`. If
/// `width` is too small for the columns, they were projected, and all inputs are such parts.
inline std::vector<ChannelColumn> channel_columns(const std::vector<ColumnEncoding>& columns,
                                                  Index width,
                                                  const std::string& unnamed = "vector") {
    using Kind = ChannelColumn::Kind;
    std::vector<ChannelColumn> all;
    const auto add_parts = [&](const std::string& name, Index count) {
        for (Index n = 0; n < count; ++n) {
            all.push_back({.column = name, .category = detail::concat('#', n), .kind = Kind::part});
        }
    };
    for (const ColumnEncoding& column : columns) {
        if (column.categorical && column.code_width == 0) {
            for (Index n = 0; n < column.width(); ++n) {
                all.push_back({.column = column.name,
                               .category = n < std::ssize(column.categories) ? column.categories[n]
                                                                             : "(other)",
                               .kind = Kind::category});
            }
        } else if (column.categorical || !column.means.empty()) {
            add_parts(column.name,
                      column.categorical ? column.code_width : std::ssize(column.means));
        } else {
            all.push_back({.column = column.name,
                           .offset = column.mean,
                           .scale = column.deviation,
                           .log = column.log,
                           .date = column.date});
        }
        if (!column.categorical && column.marks_missing) {
            all.push_back({.column = column.name, .category = "(missing)", .kind = Kind::missing});
        }
    }
    if (std::ssize(all) > width) {
        all.clear();
    }
    add_parts(unnamed, width - std::ssize(all));
    return all;
}

inline std::string value_text(const ChannelColumn& column, double value) {
    if (column.kind != ChannelColumn::Kind::number) {
        return concat(std::lround(100 * value), '%');
    }
    if (column.date && std::abs(value) < 1e11) {
        // Single precision can put midnight a little early.
        const std::chrono::year_month_day day{std::chrono::sys_days(
            std::chrono::days(std::lround(std::floor(value / 86400 + 0.01))))};
        return concat(static_cast<int>(day.year()), '-', std::setfill('0'), std::setw(2),
                      static_cast<unsigned>(day.month()), '-', std::setw(2),
                      static_cast<unsigned>(day.day()));
    }
    const double noise = 1e-6 * (std::abs(column.offset) + column.scale);
    return std::abs(value) >= 1e4
               ? concat(std::fixed, std::setprecision(0), value)
               : concat(std::setprecision(4), std::abs(value) < noise ? 0 : value);
}

/// Shows a group by its number, or by the category that most exceeds its usual share.
inline void describe_reason(const Matrix<float>& row, const Matrix<float>& usual,
                            std::span<const ChannelColumn> columns, bool empty, Reason& reason) {
    using Kind = ChannelColumn::Kind;
    Index shown = reason.inputs.front();
    for (const Index n : reason.inputs) {
        if ((columns[n].kind == Kind::missing && row(0, n) > 0.5) ||
            (columns[n].kind == Kind::category && row(0, n) > 0 &&
             (row(0, shown) <= 0 || row(0, n) - usual(0, n) > row(0, shown) - usual(0, shown)))) {
            shown = n;
        }
    }
    ChannelColumn column = columns[shown];
    empty = empty || row(0, shown) == column.none;
    if (empty || column.kind == Kind::part) {
        column.category.clear();
        reason.text = column.name() + (empty ? " has nothing to go on" : "");
        return;
    }
    const double own = column.value(row(0, shown));
    const double mean = column.value(usual(0, shown));
    reason.category = column.category;
    reason.value = own;
    reason.usual = mean;
    if (column.none.value_or(0) != 0) {  // the mean takes in what stands for "never"
        reason.text = concat(column.name(), " is ", value_text(column, own));
        return;
    }
    reason.text = column.kind != Kind::number && column.statistic.empty() && own == 1
                      ? concat(column.name(), ", as for ", value_text(column, mean), " in training")
                      : concat(column.name(), " is ", value_text(column, own), ", usually ",
                               value_text(column, mean));
}

/// The groups of inputs that move the answer, by the size of their effect. `row` and `usual` are
/// 1 x inputs, and answer(rows) returns a number for each row of a
/// matrix.
inline std::vector<Reason> find_reasons(
    const Matrix<float>& row, const Matrix<float>& usual, std::span<const ChannelColumn> columns,
    const std::function<std::vector<double>(const Matrix<float>&)>& answer) {
    constexpr Index at_once = 256;
    detail::require_shape(row, 1, std::ssize(columns), "the row of inputs");
    detail::require_shape(usual, 1, std::ssize(columns), "the usual row");
    std::vector<Reason> reasons;
    std::map<std::tuple<std::string, std::string, std::string>, std::size_t> places;
    std::map<std::pair<std::string, std::string>, bool> reached;  // by path and statistic
    for (Index n = 0; const ChannelColumn& column : columns) {
        const auto [place, added] =
            places.try_emplace({column.path, column.column, column.statistic}, reasons.size());
        if (added) {
            reasons.push_back({column.path, column.column, "", column.statistic});
        }
        bool& any = reached[{column.path, column.statistic}];
        any = any || row(0, n) != 0 || column.path.empty() || column.column.empty() ||
              column.statistic.starts_with("count");
        reasons[place->second].inputs.push_back(n++);
    }
    const double whole = answer(row).at(0);
    for (Index first = 0; first < std::ssize(reasons); first += at_once) {
        Matrix<float> rows = row.replicate(std::min(at_once, std::ssize(reasons) - first), 1);
        for (Index r = 0; r < rows.rows(); ++r) {
            for (const Index n : reasons[first + r].inputs) {
                rows(r, n) = usual(0, n);
            }
        }
        const std::vector<double> answers = answer(rows);
        for (Index r = 0; r < rows.rows(); ++r) {
            reasons[first + r].effect = whole - answers.at(r);
        }
    }
    std::erase_if(reasons, [](const Reason& reason) { return reason.effect == 0; });
    for (Reason& reason : reasons) {
        detail::describe_reason(row, usual, columns, !reached.at({reason.path, reason.statistic}),
                                reason);
    }
    detail::sort_descending(reasons, [](const Reason& reason) { return std::abs(reason.effect); });
    return reasons;
}

/// What reasons explain, for each row of outputs: the number, or the probability of the class
/// `chosen`.
inline std::vector<double> explained_answers(const Objective& objective,
                                             const Matrix<float>& outputs, Index chosen) {
    // In double precision, a probability near 1 still moves.
    const Matrix<double> probabilities =
        class_probabilities<double>(outputs.cast<double>(), objective.multi_label);
    std::vector<double> answers(outputs.rows());
    for (Index n = 0; n < outputs.rows(); ++n) {
        answers[n] = objective.numbers ? objective.numbers->answer<float>(outputs, n).expected
                                       : probabilities(n, chosen);
    }
    return answers;
}

/// The class that reasons explain: the first of the prediction's, if it has any.
inline Index explained_class(const std::vector<std::string>& class_names,
                             const Prediction<float>& prediction) {
    return prediction.labels.empty()
               ? 0
               : std::ranges::find(class_names, prediction.labels.front()) - class_names.begin();
}

}  // namespace hgnn::detail
