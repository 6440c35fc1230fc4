// Reads the table that puts the labelled vertices into the parts of a split.
#pragma once

#include <array>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/data/detail/joins.hpp"
#include "hgnn/data/detail/label_table.hpp"
#include "hgnn/data/detail/time_split.hpp"

namespace hgnn::detail {

/// 0, 1 or 2 for train, validation or test.
inline std::optional<int> split_part_named(std::string_view cell) {
    if (is_any_of(cell, {"train", "training"})) {
        return 0;
    }
    if (is_any_of(cell, {"validation", "valid", "val", "dev"})) {
        return 1;
    }
    return is_any_of(cell, {"test", "testing"}) ? std::optional(2) : std::nullopt;
}

/// The part of the current row, if it is in any.
inline std::optional<int> split_part(const Table& table, const SplitSource& source) {
    if (!source.column.empty()) {
        const std::string_view cell = table[table.column(source.column)];
        const auto part = split_part_named(cell);
        if (!part && !cell.empty()) {
            table.fail("expected train, validation or test, found ", excerpt(cell));
        }
        return part;
    }
    std::optional<int> part;
    for (int n = 0; n < std::ssize(source.masks); ++n) {
        if (!source.masks[n].empty() && is_flagged(table, source.masks[n])) {
            if (part) {
                table.fail("both '", source.masks[*part], "' and '", source.masks[n],
                           "' are true, but a vertex is in one part of the split");
            }
            part = n;
        }
    }
    return part;
}

inline Split read_split_table(const SplitSource& source, const HeteroGraph& graph,
                              const Labels& labels, Loading& loading) {
    const auto& [train, validation, test] = source.masks;
    TypedRowReader rows(source.rows, {source.column, train, validation, test}, loading.spelling);
    const Table& table = rows.table();
    const IdTable& ids = graph.ids(graph.schema().vertex_type(labels.type()));
    std::map<Vertex, int> part_of;
    Join join{labels.type(), {table.name()}, {"the labels"}};
    Tally unlabelled;
    Tally repeated;
    Tally conflicting;
    while (rows.next()) {
        const auto part = split_part(table, source);
        if (!part) {
            continue;  // counted below, with the labelled vertices that are in no part
        }
        const auto vertex = ids.find(rows.id());
        if (!vertex || !labels.has(*vertex)) {
            unlabelled.add(table.line());
            join.left.add(rows.id(), false);
        } else if (const auto [first, fresh] = part_of.emplace(*vertex, *part); fresh) {
            join.left.add(rows.id(), true);
        } else {
            (first->second == *part ? repeated : conflicting).add(table.line());
        }
    }
    join.matched = std::ssize(part_of);
    for (const Vertex vertex : labels.labelled()) {
        join.right.add(ids[vertex], part_of.contains(vertex));
    }
    if (!source.rows.allow_unmatched) {
        join.check();  // a prediction can do without the split
    }
    Split split;
    for (const auto& [vertex, part] : part_of) {
        std::array{&split.train, &split.validation, &split.test}[part]->push_back(vertex);
    }
    Notes& notes = loading.notes;
    table.report(notes);
    unlabelled.report(table, "rows of the split skipped for naming no labelled vertex", notes);
    repeated.report(table, "rows that repeat a vertex of the split, merged", notes);
    conflicting.report(table, "rows that put a vertex in a second part, where the first stands",
                       notes);
    if (const std::size_t left = labels.labelled().size() - part_of.size(); left > 0) {
        notes.add(table.name(), ": labelled vertices in no part of the split: ", left);
    }
    return split;
}

/// Labels that only tell which vertices have an example.
inline Labels labelled_vertices(const HeteroGraph& graph, const Timeline& timeline) {
    const std::string& type = timeline.labels.type();
    std::vector<double> marks(type.empty() ? 0 : graph.vertex_count(type),
                              std::numeric_limits<double>::quiet_NaN());
    for (const Example& example : timeline.examples) {
        marks[example.vertex] = 1;
    }
    return Labels::of_numbers(type, std::move(marks));
}

/// Splits examples with times, by the manifest's table or else by time.
inline void split_examples(const Manifest& manifest, const HeteroGraph& graph, Loading& loading,
                           Timeline& timeline, bool to_train, Notes& notes) {
    if (manifest.split) {
        const Labels labelled = labelled_vertices(graph, timeline);
        split_as_vertices(read_split_table(*manifest.split, graph, labelled, loading),
                          labelled.rows(), manifest.split->rows.table.name(), timeline);
    } else {
        split_by_time(manifest, to_train, timeline, notes);
    }
    if (to_train && !manifest.earlier_rules) {
        leave_out_unripe(manifest, timeline, notes);
    }
}

}  // namespace hgnn::detail
