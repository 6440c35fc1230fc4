// The columns by which the rows of a manifest's tables name vertices, and those that it reads at
// all.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/data/detail/cell_reader.hpp"
#include "hgnn/data/detail/shares/spread_tables.hpp"
#include "hgnn/formats/detail/mailboxes.hpp"

namespace hgnn::detail {

inline std::uint64_t id_hash(std::string_view id) { return Digest().add(id).value(); }

/// From 0 to 1, for a sample by ids or by the numbers of rows.
inline double fraction_of(std::uint64_t hash) { return static_cast<double>(hash >> 11U) * 0x1p-53; }

/// Calls visit(source, columns, features) for each entry, with the columns that it names itself.
inline void for_each_entry(const Manifest& manifest,
                           const std::function<void(const TableSource&, std::vector<std::string>,
                                                    const std::vector<FeatureSource>&)>& visit) {
    const auto with_features = [&](const auto& entry, std::vector<std::string> columns) {
        for (const FeatureSource& feature : entry.features) {
            columns.insert(columns.end(), {feature.column, feature.last, feature.known_column});
        }
        visit(entry.table, wanted_columns({columns, {entry.time_column}}), entry.features);
    };
    for (const VertexSource& entry : manifest.vertices) {
        with_features(entry, entry.id.columns);
    }
    for (const EdgeSource& entry : manifest.edges) {
        with_features(
            entry, wanted_columns(
                       {entry.ends[0].cells.columns, entry.ends[1].cells.columns, {entry.weight}}));
    }
    if (const auto& own = manifest.labels) {
        visit(own->rows.table,
              wanted_columns({own->rows.id.columns,
                              own->cells.columns,
                              {own->rows.type_column, own->time_column, own->horizon_column}}),
              {});
    }
    if (const auto& own = manifest.split) {
        visit(own->rows.table,
              wanted_columns({own->rows.id.columns,
                              {own->masks.begin(), own->masks.end()},
                              {own->rows.type_column, own->column}}),
              {});
    }
}

/// By column: whether the manifest reads it.
inline std::vector<char> used_columns(const Manifest& manifest, const SpreadTables::Facts& table) {
    std::vector<char> used(1);
    const auto use = [&](const std::string& first, const std::string& last) {
        const auto place = [&](const std::string& name) {
            return column_position(name, table.head.header, table.source.format.header,
                                   table.source.name());
        };
        for (std::size_t at = place(first), end = place(last); at <= end; ++at) {
            if (table.lacking.contains(at)) {
                fail<DataError>(table.lacking.at(at), " has no column '", table.head.header[at],
                                "'");
            }
            used.resize(std::max(used.size(), at + 1));
            used[at] = 1;
        }
    };
    for_each_entry(manifest, [&](const TableSource& source, std::vector<std::string> columns,
                                 const auto& features) {
        if (source.key() == table.source.key()) {
            std::erase(columns, Table::row_number);
            std::ranges::for_each(columns, [&](const std::string& name) { use(name, name); });
            for (const FeatureSource& range : features) {
                use(range.column, range.last.empty() ? range.column : range.last);
            }
        }
    });
    for (const ColumnName& name :
         manifest.question ? manifest.question->columns : std::vector<ColumnName>()) {
        const std::string& text = name.column.text;
        if (table.source.format.header
                ? std::ranges::any_of(table.head.header,
                                      [&](auto& own) { return same_letters(own, text); })
                : parse<std::uint16_t>(text).value_or(0) > 0) {
            use(text, text);
        }
    }
    return used;
}

struct TableKey {
    std::size_t table = 0;  ///< among the SpreadTables
    TableSource source{};
    Cells cells{};
    std::string type{};
    bool lists = false;  ///< the rows are those of the vertices themselves

    [[nodiscard]] bool is_single() const {
        return cells.delimiter.empty() && (cells.key || cells.columns.size() == 1);
    }
};

/// It refers to the tables. All members make the same calls.
class TableKeys {
public:
    TableKeys(const Manifest& manifest, SpreadTables& tables) : tables_(tables) {
        for (const VertexSource& entry : manifest.vertices) {
            keys_[number(entry.table, entry.id, entry.name)].lists = true;
        }
        for (const EdgeSource& entry : manifest.edges) {
            for (const EndSource& end : entry.ends) {
                number(entry.table, end.cells, end.type);
            }
        }
    }

    [[nodiscard]] const SpreadTables& tables() const { return tables_; }
    [[nodiscard]] const TableKey& operator[](std::size_t key) const { return keys_[key]; }

    /// A key that is new is added.
    std::size_t number(const TableSource& source, const Cells& cells, const std::string& type) {
        const std::size_t table = tables_.find(source).value();
        const auto found = std::ranges::find_if(keys_, [&](const TableKey& key) {
            return key.table == table && key.type == type && key.cells.columns == cells.columns &&
                   key.cells.delimiter == cells.delimiter;
        });
        if (found != keys_.end()) {
            return found - keys_.begin();
        }
        keys_.push_back({table, source, cells, type});
        return keys_.size() - 1;
    }

    [[nodiscard]] std::vector<std::size_t> where(
        const std::function<bool(const TableKey&)>& holds) const {
        std::vector<std::size_t> found;
        for (std::size_t key = 0; key < keys_.size(); ++key) {
            found.insert(found.end(), holds(keys_[key]) ? 1 : 0, key);
        }
        return found;
    }

    [[nodiscard]] std::vector<std::size_t> naming(const std::string& type) const {
        return where([&](const TableKey& key) { return key.type == type; });
    }

    [[nodiscard]] std::optional<std::size_t> listing(const std::string& type) const {
        const auto found =
            where([&](const TableKey& key) { return key.lists && key.type == type; });
        return found.empty() ? std::nullopt : std::optional(found[0]);
    }

    /// Of a table that was opened with the key's columns.
    IdReader reader(std::size_t key, const Table& rows) {
        return {rows, keys_[key].cells, spelling_};
    }

    /// Calls visit(row, id) for this member's rows.
    void for_each_id(std::size_t key,
                     const std::invocable<const Table&, std::string_view> auto& visit) {
        const TableKey& own = keys_[key];
        tables_.scan(own.table, [&](const PackedTables& some) {
            Table rows = open_packed(some, own.source, own.cells.columns);
            for (IdReader ids = reader(key, rows); rows.next();) {
                for (const std::string_view id : ids.ids(own.type)) {
                    visit(rows, id);
                }
            }
        });
    }

    /// So many that the rows of one, in any table, are quickly sorted in memory.
    [[nodiscard]] Index buckets() const {
        constexpr Index bytes = 32 << 20;
        const Index members = tables_.team().size();
        return members * divide_up(tables_.bytes() + 1, members * bytes);
    }

    /// How many different ids these keys have.
    Index distinct(const std::vector<std::size_t>& keys) {
        if (keys.size() == 1 && keys_[keys[0]].cells.columns[0] == Table::row_number) {
            return tables_[keys_[keys[0]].table].rows;
        }
        std::string name;
        for (const std::size_t key : keys) {
            const TableKey& own = keys_[key];
            pack(name, own.table, own.cells.columns, own.cells.delimiter, own.source.format.missing,
                 spelling_.kept.contains(own.type));
        }
        const auto [known, fresh] = tables_.counted.try_emplace(name);
        if (fresh) {
            const Index count = buckets();
            Mailboxes hashes(tables_.team(), count);
            for (const std::size_t key : keys) {
                for_each_id(key, [&](const Table& /*row*/, std::string_view id) {
                    const std::uint64_t hash = id_hash(id);
                    hashes.send(static_cast<Index>(hash % count), hash);
                });
            }
            hashes.deliver();
            for (const Index box : own_boxes(tables_.team(), count)) {
                std::vector<std::uint64_t> all;
                hashes.read(box, [&](std::string_view& rest) { unpack(rest, all.emplace_back()); });
                std::ranges::sort(all);
                known->second += std::ranges::unique(all).begin() - all.begin();
            }
            known->second = total_of(tables_.team(), known->second);
        }
        return known->second;
    }

    /// Those that its table lists, or without one all that are named.
    Index vertex_count(const std::string& type) {
        const auto own = listing(type);
        return distinct(own ? std::vector{*own} : naming(type));
    }

    /// Whether each row has an id of its own.
    bool is_unique(std::size_t key) {
        return keys_[key].lists && distinct({key}) == tables_[keys_[key].table].rows;
    }

    void spell_as(IdSpelling spelling) { spelling_ = std::move(spelling); }

private:
    SpreadTables& tables_;
    IdSpelling spelling_;
    std::vector<TableKey> keys_;
};

}  // namespace hgnn::detail
