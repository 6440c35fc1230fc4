// Reads the label table that a manifest names.
#pragma once

#include <algorithm>
#include <numeric>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/data/detail/loading.hpp"
#include "hgnn/data/detail/parse_times.hpp"
#include "hgnn/data/detail/spelling_twins.hpp"
#include "hgnn/data/detail/tally.hpp"
#include "hgnn/graph/labels.hpp"
#include "hgnn/tables/text_column.hpp"

namespace hgnn::detail {

inline constexpr Index most_classes = 10'000;

/// The rows of a label table that name a vertex. They are read before the graph is built, since
/// they may add vertices to it.
struct LabelCells {
    TableOrigin origin;
    NumberReader numbers;
    bool flags = false;       ///< the classes are columns of yes or no
    bool categories = false;  ///< the table says that they are no amounts
    std::vector<Vertex> vertices{};
    std::vector<Index> places{};
    std::vector<Time> times{};  ///< empty if the rows have none
    TextColumn values{};
    std::vector<Index> ends{0};  ///< of each row's values
    /// From a column of horizons: when each label was known, or else how long after its time.
    std::vector<Time> answered{};
    std::vector<Time> horizons{};

    [[nodiscard]] Index rows() const { return std::ssize(vertices); }
    [[nodiscard]] Index count(Index row) const { return ends[row + 1] - ends[row]; }
    [[nodiscard]] std::string_view value(Index row, Index n) const { return values[ends[row] + n]; }
};

struct LabelRows {
    std::vector<std::string> classes;
    std::vector<Relation<>::Entry> pairs;
    bool multi_label = false;
};

/// Goes through the rows that are about one vertex type.
class TypedRowReader {
public:
    TypedRowReader(const TypedRows& source, const std::vector<std::string>& columns,
                   IdSpelling& spelling)
        : source_(source),
          table_(source.table, wanted_columns({columns, source.id.columns, {source.type_column}})),
          ids_(table_, source.id, spelling),
          type_column_(source.type_column.empty() ? 0 : table_.column(source.type_column)) {}

    bool next() {
        while (table_.next()) {
            if (source_.type_column.empty() || table_[type_column_] == source_.type) {
                id_ = ids_.id(source_.type);
                return true;
            }
        }
        return false;
    }

    [[nodiscard]] std::string_view id() const { return id_; }
    [[nodiscard]] const Table& table() const { return table_; }

private:
    const TypedRows& source_;
    Table table_;
    IdReader ids_;
    std::size_t type_column_;
    std::string_view id_;
};

/// Whether the labels are one column of yes or no per class, as most of their cells suggest.
inline bool has_flag_columns(const LabelSource& source, IdSpelling& spelling) {
    if (source.cells.columns.size() == 1) {
        return false;
    }
    TypedRowReader rows(source.rows, source.cells.columns, spelling);
    CellReader cells(rows.table(), source.cells);
    Index balance = 0;
    while (rows.next()) {
        for (const std::string_view cell : cells.values()) {
            balance += is_yes(cell) || is_no(cell) ? 1 : -1;
        }
    }
    return balance > 0;
}

inline bool is_flagged(const Table& table, const std::string& column) {
    const std::string_view cell = table[table.column(column)];
    if (!is_yes(cell) && !is_no(cell)) {
        table.fail("expected 0 or 1 in the column '", column, "', found ", excerpt(cell));
    }
    return is_yes(cell);
}

inline std::vector<std::string_view> flagged_columns(const Table& table,
                                                     const LabelSource& source) {
    std::vector<std::string_view> names;
    for (const std::string& name : source.cells.columns) {
        if (is_flagged(table, name)) {
            names.emplace_back(name);
        }
    }
    return names;
}

/// Numbers the classes in the order in which the manifest lists them, or else alphabetically.
inline void number_classes(const LabelSource& source, const IdTable& names, LabelRows& rows) {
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
    for (auto& pair : rows.pairs) {
        pair.column = number[pair.column];
    }
}

/// Classes that are probably not what the user meant.
inline void note_suspect_classes(const LabelSource& source, bool flags, const LabelRows& rows,
                                 Notes& notes) {
    const std::string table = source.rows.table.name() + ": ";
    std::vector<Index> members(rows.classes.size());
    for (const auto& pair : rows.pairs) {
        ++members[pair.column];
    }
    // Among classes that are large, one of a single row is usually another one misspelt.
    if (const auto single = std::ranges::find(members, 1);
        single != members.end() && rows.pairs.size() >= 10 * members.size()) {
        notes.remark(table, "only one row has the class ",
                     excerpt(rows.classes[single - members.begin()]));
    }
    for (const std::string& name :
         flags&& source.classes.empty() ? source.cells.columns : source.classes) {
        if (const auto found = std::ranges::find(rows.classes, name);
            found == rows.classes.end() || members[found - rows.classes.begin()] == 0) {
            notes.remark(table, "no vertex has the class ", excerpt(name));
        }
    }
    for (const std::string& name : rows.classes) {
        if (is_missing_number(name)) {
            notes.add(table, excerpt(name),
                      R"( is read as a class; if it means no label, list it under "missing")");
        }
    }
    if (source.cells.delimiter.empty() && std::ranges::any_of(rows.classes, [](auto& name) {
            return name.find('|') != std::string::npos;
        })) {
        notes.remark(table,
                     R"(some classes hold '|'; to split them, give the labels "delimiter": "|")");
    }
    if (const auto twins = spelling_twins(rows.classes)) {
        notes.add(table, "these are read as different classes: ", *twins);
    }
}

/// Reads the column that a "horizon" names. Its first cell says whether it holds durations or
/// times.
class HorizonColumn {
public:
    HorizonColumn(const Table& table, const LabelSource& source, Clocks& clocks)
        : table_(table),
          source_(source),
          clocks_(clocks),
          times_(table, source.horizon_column, source.rows.table.format, clocks) {}

    void read() {
        if (source_.horizon_column.empty()) {
            return;
        }
        const std::string_view cell = table_[table_.column(source_.horizon_column)];
        const auto duration = read_duration(std::string(cell));
        if (!durations_ && !is_missing_number(cell)) {
            const auto date = parse_date(cell, source_.rows.table.format.date_format);
            constexpr Time longest_horizon = 3e8;  // ten years
            durations_ = duration && (!date || *date < longest_horizon);
        }
        if (!durations_.value_or(false)) {
            times_.read();
        } else if (duration) {
            with_units_ = with_units_ && (duration->date || duration->value == 0);
        } else if (!is_missing_number(cell)) {
            table_.fail(excerpt(cell), " in the column '", source_.horizon_column,
                        R"(' is not a duration such as "30d")");
        }
        horizons_.push_back(duration ? duration->value : never);
    }

    void finish(LabelCells& rows, Notes& notes) {
        if (!durations_.value_or(false)) {
            rows.answered = times_.finish("whose labels count as never known", notes);
            return;
        }
        require<DataError>(with_units_ || !clocks_.dates(), table_.name(),
                           ": the times are dates, so the horizons in '", source_.horizon_column,
                           R"(' need a unit, as in "30d")");
        rows.horizons = std::move(horizons_);
    }

private:
    const Table& table_;
    const LabelSource& source_;
    const Clocks& clocks_;
    TimeColumn times_;
    std::optional<bool> durations_;
    bool with_units_ = true;
    std::vector<Time> horizons_;
};

inline LabelCells read_label_table(const LabelSource& source, Loading& loading) {
    const bool flags = has_flag_columns(source, loading.spelling);
    TypedRowReader reader(
        source.rows,
        wanted_columns({source.cells.columns, {source.time_column, source.horizon_column}}),
        loading.spelling);
    const Table& table = reader.table();
    const Index type = loading.builder.schema().vertex_type(source.rows.type);
    CellReader cells(table, source.cells);
    TimeColumn times(table, source.time_column, source.rows.table.format, loading.clocks);
    HorizonColumn horizons(table, source, loading.clocks);
    IdTable listed;
    for (const std::string& name : source.classes) {
        listed.add(without_zero_fraction(name));
    }
    LabelCells rows{table.origin(), table.number_reader(), flags,
                    table.type(table.column(source.cells.columns[0])) == CellType::category};
    Tally blank_id;
    while (reader.next()) {
        if (reader.id().empty()) {
            blank_id.add(table.line());
            continue;
        }
        rows.vertices.push_back(loading.builder.add_vertex(type, reader.id()));
        rows.places.push_back(table.line());
        times.read();
        horizons.read();
        for (const std::string_view name :
             flags ? flagged_columns(table, source) : cells.values()) {
            if (source.classes.empty() || listed.find(without_zero_fraction(name))) {
                rows.values.push_back(name);
            }
        }
        rows.ends.push_back(rows.values.size());
    }
    table.report(loading.notes);
    blank_id.report(table, "labels skipped for a blank id", loading.notes);
    rows.times = times.finish("which are no examples", loading.notes);
    std::ranges::transform(rows.times, rows.times.begin(), dated);
    horizons.finish(rows, loading.notes);
    return rows;
}

}  // namespace hgnn::detail
