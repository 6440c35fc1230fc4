// A manifest's entries as the tables that a question names, and the cells of them that it reads.
#pragma once

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/data/detail/cell_reader.hpp"
#include "hgnn/data/detail/loading.hpp"
#include "hgnn/data/detail/manifest.hpp"
#include "hgnn/data/detail/question/question.hpp"
#include "hgnn/data/detail/time_column.hpp"
#include "hgnn/graph/hetero_graph.hpp"
#include "hgnn/tables/by_code.hpp"

namespace hgnn::detail {

/// A file's name without its endings.
inline std::string table_name_of(const TableSource& source) {
    std::filesystem::path file = source.files.at(0).filename();
    file = names_gzip(file) ? file.stem() : file;
    return source.table.empty() ? file.stem().string() : source.table;
}

struct QuestionColumn {
    Word name{};
    IdTable values{};
    std::vector<double> numbers{};  ///< by value, or NaN
    std::vector<Vertex> cells{};    ///< by row, or -1 for a blank
    std::string first_text{};       ///< the first cell that is no number, and its place

    [[nodiscard]] Operand operator[](Vertex row) const {
        const Vertex cell = row < 0 ? -1 : cells[row];
        if (cell < 0) {
            return {};
        }
        return {std::isnan(numbers[cell]) ? std::nullopt : std::optional(numbers[cell]),
                values[cell]};
    }
};

struct QuestionTable {
    struct Key {
        Cells cells{};
        std::string type{};
        bool needed = false;
        std::vector<Vertex> vertices{};  ///< by row, or -1
    };

    std::string name{};
    TableSource source{};
    Key own{};  ///< without a type if its rows are edges
    std::vector<Key> foreign{};
    std::string time_column{};
    std::vector<FeatureSource> features{};

    std::vector<QuestionColumn> columns{};
    std::vector<Time> times{};  ///< by row: when it was known
    std::vector<Vertex> row_of_vertex{};
    bool needed = false;

    /// Whether a model may read the column as soon as it sees the row.
    [[nodiscard]] bool comes_with_row(std::string_view column) const {
        const auto in_key = [&](const Key& key) {
            return std::ranges::any_of(key.cells.columns,
                                       [&](auto& part) { return same_letters(part, column); });
        };
        return in_key(own) || std::ranges::any_of(foreign, in_key) ||
               same_letters(column, time_column) ||
               std::ranges::any_of(features, [&](const FeatureSource& feature) {
                   return same_letters(feature.column, column) && feature.known_column.empty() &&
                          (feature.known_after ? feature.known_after->value == 0
                                               : feature.kind != ColumnKind::date);
               });
    }
};

/// Foreign keys to follow, each as its table and its place there.
using KeyChain = std::vector<std::pair<std::size_t, std::size_t>>;

class QuestionTables {
public:
    explicit QuestionTables(const Manifest& manifest) {
        for (const VertexSource& entry : manifest.vertices) {
            if (entry.type_column.empty()) {
                tables_.push_back(
                    {entry.name, entry.table, {entry.id, entry.name}, {}, "", entry.features});
            }
        }
        for (const EdgeSource& entry : manifest.edges) {
            if (!entry.has_type_columns()) {
                add_keys(entry);
            }
        }
    }

    [[nodiscard]] QuestionTable& operator[](std::size_t table) { return tables_[table]; }
    [[nodiscard]] const QuestionTable& operator[](std::size_t table) const {
        return tables_[table];
    }

    /// A table goes by the name of its entry, or of its file.
    [[nodiscard]] std::size_t named(const Word& word) const {
        std::vector<std::string> names;
        for (const bool by_file : {false, true}) {
            for (const QuestionTable& table : tables_) {
                names.push_back(by_file ? table_name_of(table.source) : table.name);
            }
        }
        return place_of_name(word, names, "there is no such table") % tables_.size();
    }

    [[nodiscard]] std::optional<std::size_t> listing(std::string_view type) const {
        const auto found = std::ranges::find_if(
            tables_, [&](const QuestionTable& own) { return own.own.type == type; });
        return found != tables_.end() ? std::optional<std::size_t>(found - tables_.begin())
                                      : std::nullopt;
    }

    /// The key that names a question's entities: their table's own, or another's foreign key.
    QuestionTable::Key& key_named(const ColumnName& name) {
        QuestionTable& table = tables_[named(name.table)];
        std::vector<std::string> names;
        std::vector<QuestionTable::Key*> keys;
        const auto offer = [&](QuestionTable::Key& own) {
            names.insert(names.end(), own.cells.columns.begin(), own.cells.columns.end());
            keys.resize(names.size(), &own);
        };
        offer(table.own);
        std::ranges::for_each(table.foreign, offer);
        return *keys[place_of_name(name.column, names, "it is no key of " + table.name)];
    }

    /// The one shortest chain of keys from a table to a type, with the key `via` if that is given.
    KeyChain chain(std::size_t from, const std::string& type, const Word& where,
                   const Word& via = {}) {
        constexpr int longest = 5;
        std::vector<KeyChain> open(1);
        std::vector<KeyChain> found;
        for (int length = 1; length <= longest && found.empty(); ++length) {
            for (const KeyChain& start : std::exchange(open, {})) {
                const auto table = start.empty() ? from : listing(key(start.back()).type);
                for (std::size_t n = 0; table && n < tables_[*table].foreign.size(); ++n) {
                    KeyChain& own = open.emplace_back(start);
                    own.emplace_back(*table, n);
                    const auto is_via = [&](auto link) {
                        return via.text.empty() ||
                               same_letters(key(link).cells.columns[0], via.text);
                    };
                    if (key(own.back()).type == type && std::ranges::any_of(own, is_via)) {
                        found.push_back(own);
                    }
                }
            }
        }
        if (found.size() != 1) {
            refuse(from, type, found, via.text.empty() ? where : via);
        }
        for (const auto& [table, place] : found[0]) {
            tables_[table].needed = tables_[table].foreign[place].needed = true;
        }
        return found[0];
    }

    /// The vertex that a row leads to, or -1.
    [[nodiscard]] Vertex follow(const KeyChain& keys, Vertex row) const {
        for (std::size_t n = 0; n < keys.size() && row >= 0; ++n) {
            const QuestionTable& table = tables_[keys[n].first];
            row = n > 0 ? table.row_of_vertex[row] : row;
            row = row >= 0 ? table.foreign[keys[n].second].vertices[row] : -1;
        }
        return row;
    }

    /// Reads what is needed.
    void read(const HeteroGraph& graph, const Timeline& timeline, const Loading& loading) {
        IdSpelling spelling = loading.spelling;
        for (QuestionTable& table : tables_) {
            if (!table.needed) {
                continue;
            }
            try {
                read(table, graph, spelling, loading.clocks.of_slice ? loading.clocks : Clocks());
            } catch (const Absent&) {
                const Table opened(table.source, {});
                for (const QuestionColumn& column : table.columns) {
                    place_of_name(column.name, opened.header(), table.name + " has no such column");
                }
                throw;
            }
            add_times(table, timeline);
        }
    }

private:
    [[nodiscard]] const QuestionTable::Key& key(std::pair<std::size_t, std::size_t> link) const {
        return tables_[link.first].foreign[link.second];
    }

    void add_keys(const EdgeSource& entry) {
        auto table = std::ranges::find_if(
            tables_, [&](const QuestionTable& own) { return own.source.overlaps(entry.table); });
        if (table == tables_.end()) {
            table = tables_.insert(table, {entry.name, entry.table});
        }
        if (table->time_column.empty() && !entry.time_column.empty()) {
            table->time_column = entry.time_column;
            table->source = entry.table;
        }
        table->features.insert(table->features.end(), entry.features.begin(), entry.features.end());
        for (const EndSource& end : entry.ends) {
            const auto same = [&](const QuestionTable::Key& own) {
                return own.type == end.type && own.cells.columns == end.cells.columns;
            };
            if (end.cells.delimiter.empty() && (end.cells.key || end.cells.columns.size() == 1) &&
                !same(table->own) && std::ranges::none_of(table->foreign, same)) {
                table->foreign.push_back({end.cells, end.type});
            }
        }
    }

    [[noreturn]] void refuse(std::size_t from, const std::string& type,
                             const std::vector<KeyChain>& found, const Word& where) const {
        if (found.empty()) {
            fail_at(where, "no chain of keys leads from ", tables_[from].name, " to ", type);
        }
        const auto [one, other] = std::ranges::mismatch(found[0], found[1]);
        fail_at(where, "several keys lead from ", tables_[from].name, " to ", type,
                "; choose one, as with VIA ", key(*one).cells.columns[0], " or VIA ",
                key(*other).cells.columns[0]);
    }

    /// The cell's place among the column's values, or -1.
    static Vertex add_value(QuestionColumn& column, std::string_view cell, const Table& rows,
                            NumberReader& numbers) {
        const Vertex value = cell.empty() ? -1 : column.values.add(without_zero_fraction(cell));
        if (column.values.size() > std::ssize(column.numbers)) {
            const auto number =
                is_missing_number(cell) ? std::nullopt : numbers.read(cell, rows.line());
            column.numbers.push_back(number.value_or(std::nan("")));
            if (!number && !is_missing_number(cell) && column.first_text.empty()) {
                column.first_text = concat(excerpt(cell), " at ", rows.places()(rows.line()));
            }
        }
        return value;
    }

    static void read(QuestionTable& table, const HeteroGraph& graph, IdSpelling& spelling,
                     Clocks clocks) {
        std::vector<QuestionTable::Key*> keys;
        std::vector<std::string> wanted = wanted_columns({{table.time_column}});
        for (QuestionTable::Key& own : table.foreign) {
            keys.insert(keys.end(), own.needed || table.own.type.empty() ? 1 : 0, &own);
        }
        keys.insert(keys.end(), table.own.type.empty() ? 0 : 1, &table.own);
        for (const auto* own : keys) {
            wanted.insert(wanted.end(), own->cells.columns.begin(), own->cells.columns.end());
        }
        for (const QuestionColumn& column : table.columns) {
            wanted.push_back(column.name.text);
        }
        Table rows(table.source, wanted);
        TimeColumn times(rows, table.time_column, table.source.format, clocks);
        std::vector<std::pair<IdReader, const IdTable*>> ids;
        ids.reserve(keys.size());
        for (const auto* own : keys) {
            ids.emplace_back(IdReader(rows, own->cells, spelling),
                             &graph.ids(graph.schema().vertex_type(own->type)));
        }
        std::vector<std::pair<std::size_t, NumberReader>> cells;
        cells.reserve(table.columns.size());
        for (const QuestionColumn& column : table.columns) {
            cells.emplace_back(rows.column(column.name.text), rows.number_reader());
        }
        std::vector<std::size_t> key_columns;  // whose codes stand for the ids
        key_columns.reserve(keys.size());
        for (const auto* own : keys) {
            key_columns.push_back(own->cells.columns.size() == 1
                                      ? rows.column(own->cells.columns[0])
                                      : std::string::npos);
        }
        std::vector<ByCode<Vertex>> known(keys.size() + cells.size());
        while (rows.next()) {
            times.read();
            for (std::size_t n = 0; n < keys.size(); ++n) {
                std::vector<Vertex>& vertices = keys[n]->vertices;
                vertices.push_back(known[n](rows.code(key_columns[n]), [&] {
                    const std::string_view id = ids[n].first.id(keys[n]->type);
                    const auto near =
                        keys[n] == &table.own
                            ? ids[n].second->find_near(vertices.empty() ? -1 : vertices.back(), id)
                            : std::nullopt;
                    return near ? *near : ids[n].second->find(id).value_or(-1);
                }));
            }
            for (std::size_t n = 0; n < cells.size(); ++n) {
                table.columns[n].cells.push_back(
                    known[keys.size() + n](rows.code(cells[n].first), [&] {
                        return add_value(table.columns[n], rows[cells[n].first], rows,
                                         cells[n].second);
                    }));
            }
        }
        for (std::size_t n = 0; n < cells.size(); ++n) {
            if (table.columns[n].first_text.empty()) {
                cells[n].second.finish();
            }
        }
        Notes known_already;
        table.times = times.finish("", known_already);
        table.row_of_vertex.assign(table.own.type.empty() ? 0 : graph.vertex_count(table.own.type),
                                   -1);
        for (auto row = static_cast<Vertex>(table.own.vertices.size()); row-- > 0;) {
            if (table.own.vertices[row] >= 0) {
                table.row_of_vertex[table.own.vertices[row]] = row;
            }
        }
    }

    /// A row without a column of times has that of its vertex, or as an edge the later of its
    /// ends'.
    static void add_times(QuestionTable& table, const Timeline& timeline) {
        const auto take = [&](const QuestionTable::Key& own) {
            const auto times = timeline.vertex_times.find(own.type);
            for (std::size_t row = 0;
                 times != timeline.vertex_times.end() && row < own.vertices.size(); ++row) {
                table.times.resize(own.vertices.size(), always);
                table.times[row] =
                    std::max(table.times[row],
                             own.vertices[row] >= 0 ? times->second[own.vertices[row]] : never);
            }
        };
        if (!table.own.type.empty()) {
            take(table.own);
        } else if (table.time_column.empty()) {
            std::ranges::for_each(table.foreign, take);
        }
    }

    std::vector<QuestionTable> tables_;
};

}  // namespace hgnn::detail
