// A question, bound to a manifest's tables: whom it asks about, and its answers from their rows.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/data/detail/label_table.hpp"
#include "hgnn/data/detail/label_task.hpp"
#include "hgnn/data/detail/question/listed_column.hpp"
#include "hgnn/data/detail/question/question_tables.hpp"
#include "hgnn/data/detail/question/window_rows.hpp"
#include "hgnn/graph/asked.hpp"

namespace hgnn::detail {

class Answers final : public Asked {
public:
    /// `numeric` says whether a column's values are numbers, where a run has decided that.
    Answers(Question question, const Manifest& manifest, const Dataset<float>& data,
            const Timeline& timeline, const Loading& loading, std::optional<bool> numeric)
        : question_(std::move(question)), tables_(manifest) {
        find_entity();
        std::vector<KeyChain> to_entity;
        to_entity.reserve(question_.windows.size());
        for (const Window& window : question_.windows) {
            to_entity.push_back(
                tables_.chain(tables_.named(window.table), type_, window.table, window.via));
        }
        for (const ColumnName& name : question_.columns) {
            places_.push_back(find_column(name));
        }
        if (question_.top > 0) {
            listed_.emplace(tables_, places_[0].table, question_.columns[0].column);
        }
        for (const KeyChain& keys : to_entity) {
            note_passed(keys, false);
        }
        for (const Place& place : places_) {
            note_passed(place.keys, true);
        }
        tables_.read(data.graph, timeline, loading);
        find_existence(data.graph.vertex_count(type_), timeline);
        check(question_.target);
        if (question_.condition) {
            check(*question_.condition);
        }
        for (const Window& window : question_.windows) {
            windows_.emplace_back(window, std::ssize(known_),
                                  rows_of(window, to_entity[windows_.size()], timeline.dates));
        }
        own_times = question_.asks_for_column();
        find_classes(numeric);
        if (!own_times) {
            find_extent(loading.whole);
            listed_ ? list_choices(data, to_entity[0]) : list_past();
        }
        if (list && list->values && loading.whole != nullptr &&
            loading.whole->ids.contains(list->to)) {
            for (const std::string& value : loading.whole->ids.at(list->to)) {
                list->values->add(value);
            }
        }
    }
    Answers(const Answers&) = delete;
    Answers& operator=(const Answers&) = delete;
    ~Answers() override = default;

    [[nodiscard]] const std::string& type() const { return type_; }
    /// By name, of the target's tables of which the load was not told that.
    [[nodiscard]] const std::map<std::string, TimeRange>& extents() const { return extents_; }
    /// The target's window that ends last.
    [[nodiscard]] const Window& longest() const { return *longest_; }

    /// The data is taken to end at a multiple of this.
    [[nodiscard]] Time grain() const {
        return longest().seconds > 0 ? std::min(longest().seconds, seconds_in_day) : seconds_in_day;
    }

    [[nodiscard]] bool asks(const Example& example) const override {
        return exists(known_[example.vertex], example.time) &&
               (!question_.condition || truth(*question_.condition, example).value_or(false));
    }

    [[nodiscard]] std::optional<double> answer(const Example& example) const override {
        if (question_.target.kind != Condition::Kind::value) {
            const auto own = truth(question_.target, example);
            return own ? std::optional(*own ? 1.0 : 0.0) : std::nullopt;
        }
        return as_answer(operand(question_.target, example));
    }

    [[nodiscard]] std::vector<double> last_answers(const Example& example) const override {
        std::vector<double> all;
        for (int back = 1; back <= 4 && !own_times; ++back) {
            const Time time = shifted(example.time, -1.0 * back * longest().end, longest());
            if (const auto own = answer({example.vertex, time})) {
                all.push_back(*own);
            }
        }
        return all;
    }

    [[nodiscard]] std::vector<Vertex> targets(const Example& example) const override {
        std::vector<Vertex> all;
        for (const WindowRows::Row& row : windows_.at(0).within(example)) {
            all.push_back(target_of(row.row));
        }
        std::erase(all, -1);
        std::ranges::sort(all);
        all.erase(std::ranges::unique(all).begin(), all.end());
        return all;
    }

private:
    friend class ChangedPopulation;

    [[nodiscard]] bool exists(Time known, Time time) const {
        return known < time || (own_times && dated(known) == time);
    }

    void note_passed(const KeyChain& keys, bool with_last) {
        for (std::size_t n = 0; n + (with_last ? 0 : 1) < keys.size(); ++n) {
            passed_types.insert(tables_[keys[n].first].foreign[keys[n].second].type);
        }
    }

    /// A column, and the keys that lead to its table from the rows that it is asked of.
    struct Place {
        KeyChain keys;
        std::size_t table;
        std::size_t column;
    };

    void find_entity() {
        named_by_ = tables_.named(question_.entity.table);
        entity_key_ = &tables_.key_named(question_.entity);
        tables_[named_by_].needed = entity_key_->needed = true;
        type_ = entity_key_->type;
    }

    Place find_column(const ColumnName& name) {
        const std::size_t own =
            name.window >= 0 ? tables_.named(question_.windows[name.window].table) : named_by_;
        const std::size_t number = name.table.text.empty() ? own : tables_.named(name.table);
        const KeyChain keys =
            number == own ? KeyChain() : tables_.chain(own, tables_[number].name, name.table);
        std::vector<QuestionColumn>& columns = tables_[number].columns;
        tables_[number].needed = true;
        auto found = std::ranges::find_if(columns, [&](const QuestionColumn& known) {
            return known.name.text == name.column.text;
        });
        if (found == columns.end()) {
            found = columns.insert(found, {name.column});
        }
        return {keys, number, static_cast<std::size_t>(found - columns.begin())};
    }

    /// A vertex exists from the first row that names it.
    void find_existence(Index count, const Timeline& timeline) {
        const QuestionTable& table = tables_[named_by_];
        const auto own = timeline.vertex_times.find(type_);
        known_.assign(count, never);
        row_of_entity_.assign(count, -1);
        const auto read = std::ranges::find(question_.columns, -1, &ColumnName::window);
        for (std::size_t row = 0; row < entity_key_->vertices.size(); ++row) {
            if (const Vertex vertex = entity_key_->vertices[row]; vertex >= 0) {
                if (row_of_entity_[vertex] < 0) {
                    row_of_entity_[vertex] = static_cast<Vertex>(row);
                } else if (read != question_.columns.end() && entity_key_ != &table.own) {
                    fail_at(read->column, table.name, " has several rows for one ", type_,
                            ", so this has no one value");
                }
                known_[vertex] = std::min(
                    known_[vertex],
                    std::max(table.times.empty() ? always : table.times[row],
                             own != timeline.vertex_times.end() ? own->second[vertex] : always));
            }
        }
    }

    [[nodiscard]] const QuestionColumn& column_at(int number) const {
        return tables_[places_[number].table].columns[places_[number].column];
    }

    [[nodiscard]] Operand cell(int number, Vertex row) const {
        const Place& place = places_[number];
        if (!place.keys.empty() && row >= 0) {
            row = tables_.follow(place.keys, row);
            row = row >= 0 ? tables_[place.table].row_of_vertex[row] : -1;
        }
        return column_at(number)[row];
    }

    [[nodiscard]] Operand operand(const Condition& part, const Example& example) const {
        return part.window >= 0 ? windows_[part.window].value(windows_[part.window].within(example))
                                : cell(part.column, row_of_entity_[example.vertex]);
    }

    [[nodiscard]] std::optional<bool> truth(const Condition& condition,
                                            const Example& example) const {
        return holds(condition, [&](const Condition& part) { return operand(part, example); });
    }

    void require_numbers(int number, const Word& where) const {
        if (number >= 0 && !column_at(number).first_text.empty()) {
            fail_at(where, "it needs numbers, but ", column_at(number).name.text, " has ",
                    column_at(number).first_text);
        }
    }

    /// The column whose cells a part takes as they are, or -1 for a number that is computed.
    [[nodiscard]] int column_of(const Condition& part) const {
        if (part.window < 0) {
            return part.column;
        }
        const Window& window = question_.windows[part.window];
        return window.function >= Window::Function::first ? window.column : -1;
    }

    /// Refuses comparisons that could never be made.
    void check(const Condition& condition) const {
        for (const Condition& part : condition.parts) {
            check(part);
        }
        for (const Constant& constant : condition.constants) {
            if (constant.kind == Constant::Kind::number) {
                require_numbers(column_of(condition), constant.word);
            } else if (constant.kind == Constant::Kind::text && column_of(condition) < 0) {
                fail_at(constant.word, "a number cannot be compared with text");
            }
        }
    }

    [[nodiscard]] std::vector<WindowRows::Row> rows_of(const Window& window, const KeyChain& keys,
                                                       bool dates) const {
        using Function = Window::Function;
        const QuestionTable& table = tables_[keys[0].first];
        if (table.times.empty() && !table.foreign[keys[0].second].vertices.empty()) {
            fail_at(window.table, "its rows have no time, so none is in a window");
        }
        if (window.has_unit != dates) {
            fail_at(window.name,
                    dates ? "the times are dates, so the window needs a unit, such as days"
                          : "the times are plain numbers, so the window takes no unit");
        }
        const bool numbers = window.function >= Function::sum && window.function < Function::first;
        require_numbers(numbers ? window.column : -1, window.name);
        require_numbers(window.factor, window.name);
        if (window.filter) {
            check(*window.filter);
        }
        std::vector<WindowRows::Row> all;
        for (Vertex row = 0; row < std::ssize(table.times); ++row) {
            const Vertex entity = tables_.follow(keys, row);
            const Operand own = window.column >= 0 ? cell(window.column, row) : Operand{1.0};
            const Operand factor = window.factor >= 0 ? cell(window.factor, row) : Operand{1.0};
            if (entity >= 0 && std::isfinite(table.times[row]) &&
                (numbers ? own.number && factor.number : !own.null()) &&
                (!window.filter || holds(*window.filter, [&](const Condition& part) {
                                       return cell(part.column, row);
                                   }) == true)) {
                all.push_back({entity, row, table.times[row],
                               own.number.value_or(std::nan("")) * factor.number.value_or(1),
                               own.text});
            }
        }
        return all;
    }

    void find_classes(std::optional<bool> numeric) {
        const int number = column_of(question_.target);
        if (question_.target.kind != Condition::Kind::value) {
            class_names = {"false", "true"};
        }
        if (number < 0 || !class_names.empty()) {
            return;
        }
        const QuestionColumn& own = column_at(number);
        const QuestionTable& table = tables_[places_[number].table];
        if (own_times && table.comes_with_row(own.name.text)) {
            fail_at(own.name,
                    "a model would read its own answers, since the manifest makes it a feature or "
                    "a key");
        }
        TaskGuesser guesser(
            {{{table.name}}, table.source.format.separator == ";", table.source.format.decimal});
        for (const Vertex value : own.cells) {
            guesser.add(value >= 0 ? own.values[value] : "");
        }
        if (numeric ? *numeric : std::move(guesser).guess(own.name.text).regression) {
            require_numbers(number, own.name);
            return;
        }
        if (own.values.size() > most_classes) {
            fail_at(own.name, "its ", own.values.size(), " values are more than the ", most_classes,
                    " classes that there may be");
        }
        for (Index n = 0; n < own.values.size(); ++n) {
            class_names.emplace_back(own.values[n]);
        }
        std::ranges::sort(class_names);
    }

    [[nodiscard]] std::optional<double> as_answer(const Operand& own) const {
        if (class_names.empty() || own.null()) {
            return own.number;
        }
        return static_cast<double>(std::ranges::lower_bound(class_names, own.text) -
                                   class_names.begin());
    }

    /// The data ends with the first of the target's tables to end, at the last whole day or smaller
    /// unit.
    void find_extent(const WholeTables* whole) {
        Time end = never;
        const auto target = std::span(question_.windows).first(question_.target_windows);
        longest_ = &*std::ranges::max_element(
            target, {}, [](const Window& window) { return shifted(0, window.end, window); });
        for (const Window& window : target) {
            const QuestionTable& table = tables_[tables_.named(window.table)];
            const TimeRange range = whole != nullptr && whole->times.contains(table.source.name())
                                        ? whole->times.at(table.source.name())
                                        : extents_[table.source.name()] = extent_of(table.times);
            first_time = std::max(first_time, range.last != always ? dated(range.first) : always);
            end = std::min(end, window.has_unit || range.last != std::floor(range.last)
                                    ? std::nextafter(range.last, never)
                                    : range.last + 1);
        }
        last_time = first_time != always && end > first_time
                        ? shifted(std::floor(end / grain()) * grain(), -longest().end, longest())
                        : always;
    }

    [[nodiscard]] Vertex target_of(Vertex row) const {
        const Place& place = places_[0];
        if (!place.keys.empty()) {
            row = tables_.follow(place.keys, row);
            row = row >= 0 ? tables_[place.table].row_of_vertex[row] : -1;
        }
        return listed_ && row >= 0 ? listed_->target(column_at(0), row) : -1;
    }

    /// Whether the first window's columns, from this one on, are known with their rows. One that
    /// the manifest does not give a model may have been filled in later.
    [[nodiscard]] bool is_readable(std::size_t first) const {
        for (std::size_t n = first; n < places_.size(); ++n) {
            if (question_.columns[n].window == 0 &&
                !tables_[places_[n].table].comes_with_row(question_.columns[n].column.text)) {
                return false;
            }
        }
        return true;
    }

    /// Where the filter may read the future, a model sees the rows without it.
    void list_choices(const Dataset<float>& data, const KeyChain& keys) {
        const QuestionTable& table = tables_[keys[0].first];
        const bool filtered = is_readable(1);
        AskedList& own = list.emplace(listed_.value().describe(column_at(0)));
        own.top = question_.top;
        own.name = filtered ? longest().rows : longest().table.text;
        std::vector<bool> passes(table.times.size(), !filtered);
        for (const WindowRows::Row& row : windows_[0].all()) {
            passes[row.row] = true;
        }
        const std::vector<Vertex> places = feature_rows(table, data, own.features);
        for (Vertex row = 0; row < std::ssize(passes); ++row) {
            const Choice choice{tables_.follow(keys, row), target_of(row), table.times[row],
                                places.empty() ? -1 : places[row]};
            if (passes[row] && choice.from >= 0 && choice.to >= 0 && std::isfinite(choice.time)) {
                own.past.push_back(choice);
            }
        }
    }

    void list_past() {
        if (!is_readable(0)) {
            return;
        }
        const Window& window = question_.windows[0];
        const bool alone = question_.target.kind == Condition::Kind::value;
        rows = window.rows;
        if (window.function >= Window::Function::sum) {
            column = column_at(window.column).name.text +
                     (window.factor >= 0 ? " * " + column_at(window.factor).name.text : "");
        }
        past_classes = alone && !class_names.empty();
        adds_up = alone && window.function <= Window::Function::sum;
        for (const WindowRows::Row& row : windows_[0].all()) {
            const bool counts = window.function < Window::Function::sum || std::isnan(row.number);
            past.push_back({row.entity, row.time});
            past_values.push_back(past_classes ? as_answer({std::nullopt, row.text}).value_or(0)
                                               : (counts ? 1 : row.number));
        }
    }

    Question question_;
    QuestionTables tables_;
    std::string type_;
    std::size_t named_by_ = 0;

    QuestionTable::Key* entity_key_ = nullptr;
    std::vector<Place> places_;  // of the question's columns
    std::vector<Time> known_;    // by vertex
    std::vector<Vertex> row_of_entity_;
    std::vector<WindowRows> windows_;
    const Window* longest_ = nullptr;
    std::optional<ListedColumn> listed_;
    std::map<std::string, TimeRange> extents_;
};

}  // namespace hgnn::detail
