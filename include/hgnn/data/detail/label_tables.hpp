// Reads the label and split tables that a manifest names.
#pragma once

#include <algorithm>
#include <array>
#include <map>
#include <numeric>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/data/detail/edge_table.hpp"
#include "hgnn/graph/labels.hpp"

namespace hgnn::detail {

inline constexpr Index most_classes = 10'000;

/// Labels before the graph is built, since a label table may add vertices to it.
struct LabelRows {
    std::vector<std::string> classes;
    std::vector<Relation<>::Entry> pairs;
    bool multi_label = false;
};

inline bool is_yes(std::string_view cell) {
    return is_any_of(cell, {"1", "1.0", "true", "t", "yes", "y", "x"});
}
inline bool is_no(std::string_view cell) {
    return is_any_of(cell, {"", "0", "0.0", "false", "f", "no", "n"});
}

/// Whether the labels are one column of yes or no per class, as most of their cells suggest.
inline bool has_flag_columns(const LabelSource& source, const std::vector<std::string>& wanted) {
    if (source.cells.columns.size() == 1) {
        return false;
    }
    Table table(source.table.file, wanted, source.table.format);
    CellReader cells(table, source.cells);
    Index balance = 0;
    while (table.next()) {
        for (const std::string_view cell : cells.values()) {
            balance += is_yes(cell) || is_no(cell) ? 1 : -1;
        }
    }
    return balance > 0;
}

inline std::vector<std::string_view> flagged_columns(const Table& table,
                                                     const LabelSource& source) {
    std::vector<std::string_view> names;
    for (const std::string& name : source.cells.columns) {
        const std::string_view cell = table[table.column(name)];
        if (is_yes(cell)) {
            names.emplace_back(name);
        } else if (!is_no(cell)) {
            table.fail("expected 0 or 1 in the column '", name, "', found ", excerpt(cell));
        }
    }
    return names;
}

/// Numbers the classes in the order in which the manifest lists them, or else alphabetically.
inline LabelRows number_classes(const LabelSource& source, const IdTable& names,
                                const std::map<Vertex, std::set<Vertex>>& classes_of) {
    LabelRows rows;
    std::vector<Vertex> order(names.size());
    std::iota(order.begin(), order.end(), 0);
    if (source.classes.empty()) {
        std::ranges::sort(order, {}, [&](Vertex n) { return names[n]; });
    }
    std::vector<Vertex> number(order.size());
    for (const Vertex n : order) {
        number[n] = static_cast<Vertex>(rows.classes.size());
        rows.classes.emplace_back(names[n]);
    }
    for (const auto& [vertex, classes] : classes_of) {
        rows.multi_label = rows.multi_label || classes.size() > 1;
        for (const Vertex label : classes) {
            rows.pairs.push_back({vertex, number[label]});
        }
    }
    return rows;
}

/// Classes that are probably not what the user meant.
inline void note_suspect_classes(const LabelSource& source, bool flags, const LabelRows& rows,
                                 std::vector<std::string>& notes) {
    const auto note = [&](const auto&... what) {
        notes.push_back(concat(source.table.file.string(), ": ", what...));
    };
    std::set<std::string_view> used;
    for (const auto& pair : rows.pairs) {
        used.insert(rows.classes[pair.column]);
    }
    for (const std::string& name :
         flags&& source.classes.empty() ? source.cells.columns : source.classes) {
        if (!used.contains(name)) {
            note("no vertex has the class ", excerpt(name));
        }
    }
    for (const std::string& name : rows.classes) {
        if (is_missing_number(name)) {
            note(excerpt(name),
                 R"( is read as a class; if it means no label, list it under "missing")");
        }
    }
    if (source.cells.delimiter.empty() && std::ranges::any_of(rows.classes, [](auto& name) {
            return name.find('|') != std::string::npos;
        })) {
        note(R"(some classes hold '|'; to split them, give the labels "delimiter": "|")");
    }
    if (const auto twins = spelling_twins(rows.classes)) {
        note("these are read as different classes: ", *twins);
    }
}

inline LabelRows read_label_table(const LabelSource& source, GraphBuilder& builder,
                                  std::vector<std::string>& notes) {
    std::vector<std::string> wanted = source.cells.columns;
    wanted.push_back(source.id);
    const bool flags = has_flag_columns(source, wanted);
    Table table(source.table.file, wanted, source.table.format);
    const std::size_t id = table.column(source.id);
    CellReader cells(table, source.cells);
    IdTable names;
    for (const std::string& name : source.classes) {
        names.add(name);
    }
    std::map<Vertex, std::set<Vertex>> classes_of;
    Tally blank_id;
    Tally unlabelled;
    Tally repeated;
    Tally conflicting;
    while (table.next()) {
        if (table[id].empty()) {
            blank_id.add(table.line());
            continue;
        }
        const Vertex vertex = builder.add_vertex(source.type, table[id]);
        std::set<Vertex> classes;
        for (const std::string_view name :
             flags ? flagged_columns(table, source) : cells.values()) {
            if (source.classes.empty() || names.find(name)) {
                classes.insert(names.add(name));
            }
        }
        require<LimitError>(names.size() <= most_classes, table.name(), ":", table.line(),
                            ": more than ", most_classes, " classes");
        if (classes.empty()) {
            unlabelled.add(table.line());
        } else if (!classes_of.contains(vertex) || source.several_rows) {
            classes_of[vertex].merge(classes);
        } else {
            (classes_of[vertex] == classes ? repeated : conflicting).add(table.line());
        }
    }
    table.report(notes);
    blank_id.report(table.name(), "labels skipped for a blank id", notes);
    unlabelled.report(
        table.name(),
        source.classes.empty() ? "rows without a label" : "rows without any of the listed classes",
        notes);
    repeated.report(table.name(), "rows that repeat a label, merged", notes);
    conflicting.report(
        table.name(),
        R"(rows that give a vertex other labels, where the first stands unless "multi_label" is true)",
        notes);
    LabelRows rows = number_classes(source, names, classes_of);
    note_suspect_classes(source, flags, rows, notes);
    return rows;
}

inline Split read_split_table(const SplitSource& source, const HeteroGraph& graph,
                              const Labels& labels, std::vector<std::string>& notes) {
    Split split;
    const std::array<std::pair<std::string_view, std::vector<Vertex>*>, 8> parts = {
        {{"train", &split.train},
         {"training", &split.train},
         {"validation", &split.validation},
         {"valid", &split.validation},
         {"val", &split.validation},
         {"dev", &split.validation},
         {"test", &split.test},
         {"testing", &split.test}}};
    Table table(source.table.file, {source.id, source.column}, source.table.format);
    const std::size_t id = table.column(source.id);
    const std::size_t column = table.column(source.column);
    const IdTable& ids = graph.ids(graph.schema().vertex_type(labels.type()));
    std::map<Vertex, std::vector<Vertex>*> part_of;
    Tally unlabelled;
    Tally repeated;
    Tally conflicting;
    while (table.next()) {
        if (table[column].empty()) {
            continue;  // counted below, with the labelled vertices that are in no part
        }
        const auto* part = std::find_if(
            parts.data(), parts.data() + parts.size(),
            [&](const auto& known) { return same_letters(known.first, table[column]); });
        if (part == parts.data() + parts.size()) {
            table.fail("expected train, validation or test, found ", excerpt(table[column]));
        }
        if (const auto vertex = ids.find(table[id]); !vertex || labels.of(*vertex).empty()) {
            unlabelled.add(table.line());
        } else if (const auto [first, fresh] = part_of.emplace(*vertex, part->second); !fresh) {
            (first->second == part->second ? repeated : conflicting).add(table.line());
        }
    }
    for (const auto& [vertex, part] : part_of) {
        part->push_back(vertex);
    }
    table.report(notes);
    unlabelled.report(table.name(), "rows of the split skipped for naming no labelled vertex",
                      notes);
    repeated.report(table.name(), "rows that repeat a vertex of the split, merged", notes);
    conflicting.report(table.name(),
                       "rows that put a vertex in a second part, where the first stands", notes);
    if (const std::size_t left = labels.labelled().size() - part_of.size(); left > 0) {
        notes.push_back(
            concat(table.name(), ": labelled vertices in no part of the split: ", left));
    }
    return split;
}

}  // namespace hgnn::detail
