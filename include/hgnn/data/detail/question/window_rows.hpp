// The rows that a question's window reads, by entity and time, and the value of its function on
// them.
#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <concepts>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/data/detail/cell_reader.hpp"
#include "hgnn/data/detail/question/question.hpp"
#include "hgnn/graph/timeline.hpp"

namespace hgnn::detail {

/// So many of a window's units after `time`. A month later is the same day, or the last of a
/// shorter month.
inline Time shifted(Time time, double count, const Window& window) {
    if (window.seconds > 0) {
        return time + count * window.seconds;
    }
    namespace chrono = std::chrono;
    constexpr double most_months = 120'000;
    const double days = std::floor(time / seconds_in_day);
    auto date = chrono::year_month_day(chrono::sys_days(chrono::days(static_cast<int>(days)))) +
                chrono::months(static_cast<int>(std::clamp(count, -most_months, most_months)));
    date = date.ok() ? date : chrono::year_month_day(date.year() / date.month() / chrono::last);
    return time + (static_cast<double>(chrono::sys_days(date).time_since_epoch().count()) - days) *
                      seconds_in_day;
}

/// Whether the operand is below (0), at (1) or above (2) the constant, if the two can be compared.
inline std::optional<int> order_of(const Operand& operand, const Constant& constant) {
    const auto order = [](const auto& own, const auto& other) {
        return own < other ? 0 : (own == other ? 1 : 2);
    };
    if (constant.kind == Constant::Kind::text && !operand.text.empty()) {
        return order(operand.text, without_zero_fraction(constant.word.text));
    }
    if (constant.kind == Constant::Kind::truth && !operand.text.empty()) {
        return is_yes(operand.text) || is_no(operand.text)
                   ? std::optional(order(is_yes(operand.text) ? 1.0 : 0.0, constant.number))
                   : std::nullopt;
    }
    return operand.number && constant.kind != Constant::Kind::text
               ? std::optional(order(*operand.number, constant.number))
               : std::nullopt;
}

/// As in SQL, what depends on a NULL is neither true nor false. operand_of(part) gives its column's
/// or window's.
template <std::invocable<const Condition&> OperandOf>
std::optional<bool> holds(const Condition& condition, const OperandOf& operand_of) {
    using Kind = Condition::Kind;
    if (condition.kind == Kind::is_null) {
        return operand_of(condition).null();
    }
    if (condition.kind == Kind::negation) {
        const auto inner = holds(condition.parts[0], operand_of);
        return inner ? std::optional(!*inner) : std::nullopt;
    }
    const bool decisive = condition.kind != Kind::all;
    bool open = false;
    for (const Condition& part : condition.parts) {
        const auto own = holds(part, operand_of);
        if (own == decisive) {
            return decisive;
        }
        open = open || !own;
    }
    const Operand operand = condition.constants.empty() ? Operand() : operand_of(condition);
    for (const Constant& constant : condition.constants) {
        const auto order = order_of(operand, constant);
        if (order && condition.orders[*order]) {
            return true;
        }
        open = open || !order;
    }
    return open ? std::nullopt : std::optional(!decisive);
}

class WindowRows {
public:
    struct Row {
        Vertex entity;
        Vertex row;  ///< in its table, which orders those of one time
        Time time;
        double number;  ///< NaN if its cell is none
        std::string_view text;
    };

    /// It refers to the window, and to the rows' texts.
    WindowRows(const Window& window, Index entities, const std::vector<Row>& rows)
        : window_(&window), offsets_(entities + 1), rows_(rows.size()) {
        for (const Row& row : rows) {
            ++offsets_[row.entity + 1];
        }
        std::partial_sum(offsets_.begin(), offsets_.end(), offsets_.begin());
        std::vector<Index> next = offsets_;
        for (const Row& row : rows) {
            rows_[next[row.entity]++] = row;
        }
        for (Index entity = 0; entity < entities; ++entity) {
            std::ranges::sort(rows_.begin() + offsets_[entity],
                              rows_.begin() + offsets_[entity + 1], {},
                              [](const Row& row) { return std::pair(row.time, row.row); });
        }
    }

    [[nodiscard]] const std::vector<Row>& all() const { return rows_; }

    [[nodiscard]] std::span<const Row> of(Vertex entity) const {
        return {rows_.begin() + offsets_[entity], rows_.begin() + offsets_[entity + 1]};
    }

    /// Those of an entity's rows that are in the window of this time.
    [[nodiscard]] std::span<const Row> within(std::span<const Row> rows, Time time) const {
        const auto bound = [&](int units) {
            return std::ranges::lower_bound(rows, shifted(time, units, *window_), {}, &Row::time);
        };
        return {bound(window_->start), bound(window_->end)};
    }
    [[nodiscard]] std::span<const Row> within(const Example& example) const {
        return within(of(example.vertex), example.time);
    }

    /// On the rows that are within it. That of a list is its length.
    [[nodiscard]] Operand value(std::span<const Row> rows) const {
        using Function = Window::Function;
        const Function function = window_->function;
        if (function == Function::count) {
            return {static_cast<double>(rows.size())};
        }
        if (function == Function::count_distinct || function == Function::list_distinct) {
            std::vector<std::string_view> texts(rows.size());
            std::ranges::transform(rows, texts.begin(), &Row::text);
            std::ranges::sort(texts);
            return {static_cast<double>(texts.size() - std::ranges::unique(texts).size())};
        }
        if (rows.empty()) {
            return function == Function::sum ? Operand{0.0} : Operand();
        }
        if (function == Function::first || function == Function::last) {
            const Row& row = function == Function::first ? rows.front() : rows.back();
            return {std::isnan(row.number) ? std::nullopt : std::optional(row.number), row.text};
        }
        if (function == Function::min || function == Function::max) {
            const auto [least, most] = std::ranges::minmax(rows, {}, &Row::number);
            return {function == Function::min ? least.number : most.number};
        }
        double sum = 0;
        for (const Row& row : rows) {
            sum += row.number;
        }
        return {function == Function::sum ? sum : sum / static_cast<double>(rows.size())};
    }

private:
    const Window* window_;
    std::vector<Index> offsets_;
    std::vector<Row> rows_;
};

}  // namespace hgnn::detail
