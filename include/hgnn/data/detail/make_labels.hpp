// From the cells of a label table to the labels of vertices, or of examples.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/data/detail/label_table.hpp"
#include "hgnn/data/detail/label_task.hpp"

namespace hgnn::detail {

class LabelMaker {
public:
    /// If the rows have times, only those before `known_before` decide between classes and numbers.
    LabelMaker(const LabelSource& source, LabelCells cells, Time known_before, bool earlier_rules,
               Notes& notes)
        : source_(source), cells_(std::move(cells)), notes_(notes), earlier_rules_(earlier_rules) {
        numeric_ = source.regression ? *source.regression : guess_task(known_before);
        Index texts = 0;
        for (Index n = 0; n < cells_.values.size(); ++n) {
            const std::string_view cell = cells_.values[n];
            texts += is_missing_number(cell) || is_yes(cell) || is_no(cell) ||
                             is_whole_number(without_zero_fraction(cell))
                         ? 0
                         : 1;
        }
        whole_ = !earlier_rules && texts == 0;
    }

    /// The labels of all `count` vertices of the type.
    Labels of_vertices(Index count) { return labels(cells_.vertices, count, "a vertex"); }

    /// Sets the examples and their labels.
    void add_examples(const IdTable& ids, Timeline& timeline) {
        std::vector<Index> order;
        Tally timeless;
        for (Index row = 0; row < cells_.rows(); ++row) {
            if (has_label(row) && std::isfinite(cells_.times[row])) {
                order.push_back(row);
            } else if (has_label(row) && source_.time_column.empty()) {
                timeless.add(cells_.places[row]);
            }
        }
        timeless.report(cells_.origin, "labels skipped since their vertex has no time", notes_);
        const std::vector<Vertex> rank = ranks_by_id(ids);
        std::ranges::sort(order, {}, [&](Index row) {
            return std::pair(cells_.times[row], rank[cells_.vertices[row]]);
        });
        std::vector<Vertex> example_of(cells_.rows(), -1);
        std::vector<Example>& examples = timeline.examples;
        for (const Index row : order) {
            const Example example{cells_.vertices[row], cells_.times[row]};
            if (examples.empty() || examples.back() != example) {
                examples.push_back(example);
            }
            example_of[row] = static_cast<Vertex>(examples.size() - 1);
            if (!source_.horizon_column.empty()) {
                const Time known = cells_.horizons.empty() ? cells_.answered[row]
                                                           : example.time + cells_.horizons[row];
                timeline.answered.resize(examples.size(), example.time);
                timeline.answered.back() = std::max(timeline.answered.back(), known);
                const Time end =
                    dated(known) != known ? std::ceil(known) : known;  // of a day, in full
                timeline.horizon =
                    std::max(timeline.horizon.value_or(0), known != never ? end - example.time : 0);
            }
        }
        timeline.labels = labels(example_of, std::ssize(examples), "an example");
    }

private:
    struct Repeats {
        Tally same;
        Tally conflicting;
    };

    bool guess_task(Time known_before) {
        if (source_.means_classes() || cells_.categories) {
            return false;
        }
        TaskGuesser guesser(cells_.numbers);
        for (Index row = 0; row < cells_.rows(); ++row) {
            if (cells_.count(row) > 0 &&
                (cells_.times.empty() || cells_.times[row] < known_before)) {
                guesser.add(cells_.value(row, 0));
            }
        }
        const std::string& column = source_.cells.columns[0];
        const TaskGuess guess = std::move(guesser).guess(column);
        if (!guess.reason.empty()) {
            notes_.remark(cells_.origin.name, ": the column '", column, "' is read as ",
                          guess.regression ? "numbers to predict (regression)" : "classes",
                          ", since ", guess.reason, R"(; to change that, give the labels "task": )",
                          guess.regression ? R"("classification")" : R"("regression")");
        }
        return guess.regression;
    }

    [[nodiscard]] bool has_label(Index row) const {
        return cells_.count(row) > 0 &&
               (cells_.count(row) > 1 || !is_no_label(cells_.value(row, 0)));
    }

    /// Among words, NA and None may be classes. A class that the manifest lists always is one.
    [[nodiscard]] bool is_no_label(std::string_view cell) const {
        const bool by_program = !earlier_rules_ && is_any_of(cell, {"NaN", "null", "#N/A", "\\N"});
        return is_missing_number(cell) && source_.classes.empty() && !cells_.flags &&
               (numeric_ || whole_ || by_program);
    }

    /// 1.0 is the class 1, unless it stands among such as 1.5.
    [[nodiscard]] std::string_view class_name(std::string_view cell) const {
        return whole_ ? without_zero_fraction(cell) : cell;
    }

    [[nodiscard]] static std::vector<Vertex> ranks_by_id(const IdTable& ids) {
        std::vector<Vertex> order(ids.size());
        std::iota(order.begin(), order.end(), 0);
        std::ranges::sort(order, {}, [&](Vertex vertex) { return ids[vertex]; });
        std::vector<Vertex> rank(order.size());
        for (Vertex n = 0; n < std::ssize(order); ++n) {
            rank[order[n]] = n;
        }
        return rank;
    }

    /// owners[row] is the one of `count` things that a row labels, or -1.
    Labels labels(const std::vector<Vertex>& owners, Index count, std::string_view thing) {
        Tally unlabelled;
        for (Index row = 0; row < cells_.rows(); ++row) {
            if (!has_label(row)) {
                unlabelled.add(cells_.places[row]);
            }
        }
        unlabelled.remark(cells_.origin,
                          source_.classes.empty() ? "rows without a label"
                                                  : "rows without any of the listed classes",
                          notes_);
        Repeats repeats;
        const auto report = [&] {
            repeats.same.report(cells_.origin, "rows that repeat a label, merged", notes_);
            repeats.conflicting.report(
                cells_.origin,
                concat("rows that give ", thing, " other labels, where the first stands",
                       numeric_ ? "" : R"( unless "multi_label" is true)"),
                notes_);
        };
        if (numeric_) {
            std::vector<double> values = numbers(owners, count, repeats);
            report();
            return Labels::of_numbers(source_.rows.type, std::move(values));
        }
        const LabelRows rows = classes(owners, count, repeats);
        report();
        constexpr std::size_t enough_to_tell = 40;
        if (!source_.regression && !source_.means_classes() && !earlier_rules_ &&
            rows.pairs.size() >= enough_to_tell &&
            4 * rows.classes.size() > 3 * rows.pairs.size()) {
            fail<DataError>(
                cells_.origin.name, ": nearly every label is a class of its own, such as ",
                excerpt(rows.classes[0]),
                R"(. If they are amounts, write them as plain numbers or state the table's "decimal" mark; if not, give the labels "task": "classification")");
        }
        note_suspect_classes(source_, cells_.flags, rows, notes_);
        return Labels::of_classes(source_.rows.type, count, rows.classes, rows.pairs,
                                  {.multi_label = rows.multi_label});
    }

    std::vector<double> numbers(const std::vector<Vertex>& owners, Index count, Repeats& repeats) {
        std::vector<double> values(count, std::numeric_limits<double>::quiet_NaN());
        for (Index row = 0; row < cells_.rows(); ++row) {
            if (owners[row] < 0 || !has_label(row)) {
                continue;
            }
            const Index place = cells_.places[row];
            const auto number = cells_.numbers.read(cells_.value(row, 0), place);
            if (!number) {
                fail<DataError>(cells_.origin.places(place), ": the label ",
                                excerpt(cells_.value(row, 0)),
                                R"( is not a plain number. Correct it, list it under "missing", )"
                                R"(or give the labels "task": "classification")");
            }
            if (double& value = values[owners[row]]; std::isnan(value)) {
                value = *number;
            } else {
                (value == *number ? repeats.same : repeats.conflicting).add(place);
            }
        }
        cells_.numbers.finish();
        return values;
    }

    LabelRows classes(const std::vector<Vertex>& owners, Index count, Repeats& repeats) const {
        IdTable names;
        for (const std::string& name : source_.classes) {
            names.add(class_name(name));
        }
        LabelRows rows;
        std::vector<Index> first_pair(count, -1);
        std::vector<Vertex> own;
        for (Index row = 0; row < cells_.rows(); ++row) {
            const Vertex owner = owners[row];
            if (owner < 0 || !has_label(row)) {
                continue;
            }
            own.clear();
            for (Index n = 0; n < cells_.count(row); ++n) {
                own.push_back(names.add(class_name(cells_.value(row, n))));
            }
            if (names.size() > most_classes) {
                fail<LimitError>(cells_.origin.places(cells_.places[row]), ": more than ",
                                 most_classes, " classes");
            }
            std::ranges::sort(own);
            own.erase(std::ranges::unique(own).begin(), own.end());
            if (Index& first = first_pair[owner]; first < 0 || source_.several_rows) {
                first = first < 0 ? std::ssize(rows.pairs) : first;
                for (const Vertex label : own) {
                    rows.pairs.push_back({owner, label});
                    rows.multi_label = rows.multi_label || label != rows.pairs[first].column;
                }
            } else {
                const auto begin = rows.pairs.begin() + first;
                const auto end = std::find_if(begin, rows.pairs.end(),
                                              [&](auto& pair) { return pair.row != owner; });
                const bool same =
                    std::equal(begin, end, own.begin(), own.end(),
                               [](auto& pair, Vertex label) { return pair.column == label; });
                (same ? repeats.same : repeats.conflicting).add(cells_.places[row]);
            }
        }
        number_classes(source_, names, rows);
        return rows;
    }

    const LabelSource& source_;
    LabelCells cells_;
    Notes& notes_;
    bool earlier_rules_;
    bool numeric_ = false;
    bool whole_ = false;  // all are whole numbers, yes or no
};

}  // namespace hgnn::detail
