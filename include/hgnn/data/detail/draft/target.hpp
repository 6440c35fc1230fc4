// The column to predict, and the columns that would give it away.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/data/detail/draft/column_use.hpp"
#include "hgnn/data/detail/draft/find_tables.hpp"

namespace hgnn::detail {

struct Target {
    const TableProfile* table = nullptr;
    std::size_t column = 0;

    [[nodiscard]] const ColumnProfile& labels() const { return table->columns[column]; }
};

/// `name` is TABLE.COLUMN, where the table may go by the name of its file.
inline Target find_target(const std::string& name, const std::vector<TableProfile>& tables,
                          const Notes& reasons) {
    Target target;
    std::vector<std::string> names;
    for (const TableProfile& table : tables) {
        names.push_back(table.name);
        for (const std::string& prefix : {table.name, table.source.files[0].filename().string()}) {
            if ((target.table == nullptr || target.column == target.table->columns.size()) &&
                same_letters(name.substr(0, prefix.size() + 1), prefix + ".")) {
                target = {&table, table.column(name.substr(prefix.size() + 1))};
            }
        }
    }
    if (target.table == nullptr) {
        fail("`target` must be TABLE.COLUMN, got ", excerpt(name), "; the tables are ", join(names),
             files_left_out(reasons));
    }
    names.clear();
    std::ranges::transform(target.table->columns, std::back_inserter(names), &ColumnProfile::name);
    require(target.column < names.size(), "`target` is ", excerpt(name), ", but the columns of ",
            target.table->name, " are ", join(names));
    require(!target.table->in_key(target.column), "`target` is ", excerpt(name),
            ", which identifies the rows; name a column to predict");
    return target;
}

/// The reference by which each row of a table is about its own thing of another table, if any.
inline const Reference* one_to_one(const TableProfile& table) {
    const auto found = std::ranges::find_if(table.references, [&](const Reference& reference) {
        return reference.columns == table.key ||
               (table.key.empty() && reference.columns.size() == 1 &&
                table.columns[reference.columns[0]].is_unique());
    });
    return found != table.references.end() ? &*found : nullptr;
}

/// For each row of a table that is about the same things as the target's, the number of its label.
inline std::vector<Vertex> labels_of_rows(const TableProfile& table, const Target& target) {
    if (&table == target.table) {
        return target.labels().cells;
    }
    const auto subject = [](const TableProfile& of) {
        const Reference* reference = one_to_one(of);
        return reference != nullptr ? *reference : Reference{of.key, of.name};
    };
    const Reference own = subject(table);
    const Reference labelled = subject(*target.table);
    if (own.type != labelled.type || own.columns.size() != 1 || labelled.columns.size() != 1) {
        return {};
    }
    const ColumnProfile& ids = table.columns[own.columns[0]];
    const ColumnProfile& labelled_ids = target.table->columns[labelled.columns[0]];
    std::vector<Vertex> label_of(ids.distinct(), ColumnProfile::blank);
    for (Index row = 0; row < target.table->rows; ++row) {
        if (const Vertex id = labelled_ids.cells[row]; id != ColumnProfile::blank) {
            if (const auto same = ids.values.find(labelled_ids.values[id])) {
                label_of[*same] = target.labels().cells[row];
            }
        }
    }
    std::vector<Vertex> labels = ids.cells;
    for (Vertex& label : labels) {
        label = label == ColumnProfile::blank ? label : label_of[label];
    }
    return labels;
}

/// Marks the target, the columns that have its name, and those that are it under other names. Then
/// removes the references that these make. If the target is `later` than all rows that its examples
/// see, a table with times may keep a column of its name, which holds past values.
inline void hide_target(std::vector<TableProfile>& tables, const Target& target, bool later,
                        Notes& reasons) {
    for (TableProfile& table : tables) {
        const std::vector<Vertex> labels = labels_of_rows(table, target);
        for (std::size_t at = 0; at < table.columns.size(); ++at) {
            ColumnProfile& column = table.columns[at];
            const bool named = table.source.format.header && !(later && table.has_time()) &&
                               same_letters(column.name, target.labels().name) &&
                               !table.in_key(at) && !names_edge_end(column.name);
            const bool copied = mirrors(column, labels);
            column.shows_target = &column == &target.labels() || named || copied ||
                                  (!table.in_key(at) && marks_one_class(column, labels));
            if (column.shows_target && &column != &target.labels()) {
                const char* how = copied ? "is the target under other names"
                                         : "is blank or zero for just one side of the target";
                reasons.remark(table.name, ".", column.name, " is left out: it ",
                               named ? "has the target's name" : how,
                               R"(. If it is known before the answer, add it to the "features")");
            }
        }
    }
    for (TableProfile& table : tables) {
        std::erase_if(table.references, [&](const Reference& reference) {
            const bool leaks = std::ranges::any_of(
                reference.columns, [&](auto at) { return table.columns[at].shows_target; });
            if (leaks) {
                reasons.remark(table.name, ".", join(table.names(reference.columns), "+"),
                               " gives no edge to ", reference.type,
                               ": that would show the model its answers");
                for (const TableProfile& other : tables) {
                    if (&other != &table && std::ranges::count(other.references, reference.type,
                                                               &Reference::type) > 0) {
                        reasons.remark(other.name, " also refers to ", reference.type,
                                       "; remove that edge if it settles the target");
                    }
                }
            }
            return leaks;
        });
    }
}

}  // namespace hgnn::detail
