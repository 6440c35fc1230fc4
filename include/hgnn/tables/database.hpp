// The tables and keys of a database, in SQLite or PostgreSQL.
#pragma once

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "hgnn/tables/postgres_rows.hpp"
#include "hgnn/tables/sqlite_rows.hpp"

namespace hgnn::detail {

inline std::unique_ptr<Rows> query_rows(const SqlQuery& query, const Storage& storage) {
    return is_postgres(query.database.string()) ? postgres_rows(query, storage)
                                                : sqlite_rows(query, storage);
}

inline std::vector<std::vector<std::string>> query_records(const std::filesystem::path& database,
                                                           const std::string& sql,
                                                           const Storage& storage) {
    const auto rows = query_rows({database, sql, database.string()}, storage);
    for (std::size_t column = 0; column < rows->header().size(); ++column) {
        rows->need(column);
    }
    std::vector<std::vector<std::string>> records;
    while (rows->next()) {
        records.emplace_back(rows->cells().begin(), rows->cells().end());
    }
    return records;
}

/// What one kind of database is asked about itself. In each query, ? stands for a table's name.
struct Catalogue {
    std::string_view tables;       ///< the name, and 1 unless it is a view
    std::string_view primary_key;  ///< its columns, in order
    /// A row for each column of each foreign key: the key, the column's place in it, the parent
    /// table, the column, and the parent's column, which is blank for its primary key.
    std::string_view foreign_keys;
    /// For each foreign key of one column: that, the parent table, the column there, the parent's
    /// primary key, and 1 if the parent has a collation.
    std::string_view single_keys;
};

inline constexpr Catalogue sqlite_catalogue{
    "SELECT name, type = 'table' FROM pragma_table_list WHERE schema = 'main' AND substr(name, 1, "
    "7) <> 'sqlite_' ORDER BY name",
    "SELECT name FROM pragma_table_info(?) WHERE pk > 0 ORDER BY pk",
    R"(SELECT id, seq, "table", "from", "to" FROM pragma_foreign_key_list(?))",
    R"(SELECT f."from", f."table", coalesce(f."to", k.name), k.name, m.sql LIKE '%collate%'
       FROM pragma_foreign_key_list(?) f
       JOIN sqlite_master m ON m.type = 'table' AND m.name = f."table" COLLATE NOCASE
       LEFT JOIN pragma_table_info(f."table") k ON k.pk > 0
       GROUP BY f.id HAVING count(*) = 1 AND coalesce(f."to", k.name) NOT NULL)"};

/// The tables are those of the connection's search path. A partitioned table is one.
inline constexpr Catalogue postgres_catalogue{
    R"(SELECT relname, (relkind IN ('r', 'p') AND NOT relispartition AND has_table_privilege(oid, 'SELECT'))::int FROM pg_class
       WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND pg_table_is_visible(oid)
       AND relnamespace <> 'pg_catalog'::regnamespace ORDER BY relname)",
    R"(SELECT a.attname FROM pg_constraint c, unnest(c.conkey) WITH ORDINALITY k(own, place), pg_attribute a
       WHERE c.conrelid = quote_ident(?)::regclass AND c.contype = 'p'
       AND (a.attrelid, a.attnum) = (c.conrelid, k.own) ORDER BY k.place)",
    R"(SELECT c.conname, k.place - 1, p.relname, a.attname, b.attname
       FROM pg_constraint c, unnest(c.conkey, c.confkey) WITH ORDINALITY k(own, other, place),
       pg_class p, pg_attribute a, pg_attribute b
       WHERE c.conrelid = quote_ident(?)::regclass AND c.contype = 'f' AND p.oid = c.confrelid
       AND NOT p.relispartition AND pg_table_is_visible(p.oid)
       AND (a.attrelid, a.attnum) = (c.conrelid, k.own) AND (b.attrelid, b.attnum) = (p.oid, k.other)
       ORDER BY c.conname, k.place)",
    R"(SELECT a.attname, p.relname, b.attname, k.attname, 0
       FROM pg_constraint c, pg_constraint d, pg_class p, pg_attribute a, pg_attribute b, pg_attribute k
       WHERE c.conrelid = quote_ident(?)::regclass AND c.contype = 'f' AND cardinality(c.conkey) = 1
       AND p.oid = c.confrelid AND NOT p.relispartition AND pg_table_is_visible(p.oid)
       AND has_table_privilege(p.oid, 'SELECT')
       AND d.conrelid = p.oid AND d.contype = 'p' AND cardinality(d.conkey) = 1
       AND (a.attrelid, a.attnum) = (c.conrelid, c.conkey[1])
       AND (b.attrelid, b.attnum) = (p.oid, c.confkey[1]) AND (k.attrelid, k.attnum) = (p.oid, d.conkey[1])
       ORDER BY c.conname)"};

/// Asks the database one of those, such as &Catalogue::tables.
inline std::vector<std::vector<std::string>> look_up(std::string_view Catalogue::* what,
                                                     const std::filesystem::path& database,
                                                     const Storage& storage,
                                                     std::string_view table = "") {
    std::string sql((is_postgres(database.string()) ? postgres_catalogue : sqlite_catalogue).*what);
    if (const std::size_t at = sql.find('?'); at != std::string::npos) {
        sql.replace(at, 1, sql_text(table));
    }
    return query_records(database, sql, storage);
}

/// Joins the name of a foreign key to that of the primary key that it stands for.
inline constexpr std::string_view leads_to = "->";

/// The query for a table's rows, in which its foreign keys join as the database joins them. A key
/// into a table with a collation is spelt as it is there. One that leads to another column than the
/// primary key gets a second column with that, such as "sku->id".
inline std::string table_query(const std::filesystem::path& database, const std::string& table,
                               const Storage& storage) {
    const auto keys = look_up(&Catalogue::single_keys, database, storage, table);
    const auto in_parent = [](const std::vector<std::string>& key, const std::string& column) {
        return concat("(SELECT p.", sql_name(column), " FROM ", sql_name(key[1]), " p WHERE p.",
                      sql_name(key[2]), " = c.", sql_name(key[0]), ")");
    };
    std::vector<std::string> columns;
    const auto all = query_rows(
        {database, "SELECT * FROM " + sql_name(table), concat(database.string(), "/", table)},
        storage);
    for (const std::string& name : all->header()) {
        const auto key = std::ranges::find_if(
            keys, [&](const auto& own) { return own[4] == "1" && same_letters(own[0], name); });
        const std::string own = "c." + sql_name(name);
        columns.push_back((key != keys.end()
                               ? concat("coalesce(", in_parent(*key, (*key)[2]), ", ", own, ")")
                               : own) +
                          " AS " + sql_name(name));
    }
    for (const auto& key : keys) {
        if (!key[3].empty() && !same_letters(key[2], key[3])) {
            columns.push_back(in_parent(key, key[3]) + " AS " +
                              sql_name(concat(key[0], leads_to, key[3])));
        }
    }
    return concat("SELECT ", keys.empty() ? "*" : join(columns), " FROM ", sql_name(table), " c");
}

/// The foreign keys of a table that may join a value in another case.
inline std::vector<std::string> collated_keys(const std::filesystem::path& database,
                                              const std::string& table, const Storage& storage) {
    std::vector<std::string> columns;
    for (const auto& key : look_up(&Catalogue::single_keys, database, storage, table)) {
        columns.insert(columns.end(), key[4] == "1" ? 1 : 0, key[0]);
    }
    return columns;
}

/// The names of a database's tables and views.
inline std::vector<std::string> database_tables(const std::filesystem::path& database,
                                                const Storage& storage) {
    std::vector<std::string> names;
    for (const auto& record : look_up(&Catalogue::tables, database, storage)) {
        names.push_back(record[0]);
    }
    return names;
}

}  // namespace hgnn::detail
