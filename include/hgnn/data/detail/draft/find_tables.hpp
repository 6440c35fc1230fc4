// The tables of a folder or a database, with the keys that a database declares.
#pragma once

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/data/detail/draft/names.hpp"
#include "hgnn/data/detail/draft/profile.hpp"
#include "hgnn/tables/guess_layout.hpp"

namespace hgnn::detail {

/// Adds the foreign keys that lead to the primary key of a table.
inline void read_foreign_keys(TableProfile& table, const std::vector<TableProfile>& all,
                              Notes& reasons) {
    std::map<std::string, Records> keys;
    for (auto& record : look_up(&Catalogue::foreign_keys, table.source.files[0],
                                table.source.storage, table.name)) {
        keys[record[0]].push_back(std::move(record));
    }
    for (const auto& key : keys) {
        const Records& parts = key.second;
        const auto parent = std::ranges::find_if(
            all, [&](auto& other) { return same_letters(other.name, parts[0][2]); });
        Reference reference{{}, parent != all.end() ? parent->name : "", "the database says so"};
        for (std::size_t n = 0; parent != all.end() && n < parent->key.size(); ++n) {
            for (const auto& part : parts) {
                if (const std::size_t own = table.column(part[3]);
                    own < table.columns.size() &&
                    (part[4].empty() ? part[1] == shortest(n)
                                     : parent->column(part[4]) == parent->key[n])) {
                    reference.columns.push_back(own);
                }
            }
        }
        if (parent != all.end() && parts.size() == 1 && parent->key.size() == 1 &&
            reference.columns.empty()) {
            const std::string& id = parent->columns[parent->key[0]].name;
            if (const std::size_t own = table.column(concat(parts[0][3], leads_to, id));
                own < table.columns.size() && table.column(parts[0][3]) < own) {
                reference.columns = {own};
                table.columns[table.column(parts[0][3])].unfit =
                    concat("it only names the row of ", parent->name);
            }
        }
        if (reference.columns.size() == parts.size() && parts.size() == parent->key.size()) {
            table.references.push_back(std::move(reference));
        } else {
            reasons.remark(table.name, ".", parts[0][3], " gives no edge: it refers to ",
                           parts[0][2], ", but not to a primary key there");
        }
    }
}

/// A table that is partitioned by time must have the time in its primary key, though its id is
/// enough.
inline void drop_time_from_key(TableProfile& table, const std::vector<TableProfile>& all) {
    const bool referred_to = std::ranges::any_of(all, [&](const TableProfile& other) {
        return std::ranges::count(other.references, table.name, &Reference::type) > 0;
    });
    for (std::size_t n = 0; n < 2 && table.key.size() == 2 && !referred_to; ++n) {
        const ColumnProfile& id = table.columns[table.key[n]];
        const ColumnProfile& time = table.columns[table.key[1 - n]];
        if (is_id_name(id.name) && id.distinct() == table.rows && !table.refers_by(table.key[n]) &&
            time.distinct() > 1 &&
            time.share([](auto cell) { return parse_time(cell).has_value(); }) == 1) {
            table.key = {table.key[n]};
        }
    }
}

inline std::vector<TableProfile> tables_of_database(const std::filesystem::path& file,
                                                    Notes& reasons,
                                                    const Storage& storage = Storage()) {
    std::vector<TableProfile> tables;
    for (const auto& listed : look_up(&Catalogue::tables, file, storage)) {
        if (listed[1] != "1") {
            continue;
        }
        const TableSource source{{file}, {}, listed[0], storage};
        TableProfile& table = tables.emplace_back(
            profile_table(listed[0], source, Table(source, {}).header(), reasons));
        for (const auto& column : look_up(&Catalogue::primary_key, file, storage, table.name)) {
            if (table.column(column[0]) < table.columns.size()) {
                table.key.push_back(table.column(column[0]));
                table.key_reason = declared_key;
            }
        }
    }
    // A table without a primary key is named by the column that others refer to.
    for (const TableProfile& child : tables) {
        const auto keys = look_up(&Catalogue::foreign_keys, file, storage, child.name);
        for (const auto& key : keys) {
            const auto parent = std::ranges::find_if(
                tables, [&](auto& own) { return same_letters(own.name, key[2]); });
            if (parent != tables.end() && parent->key.empty() &&
                parent->column(key[4]) < parent->columns.size() &&
                std::ranges::count_if(keys, [&](auto& other) { return other[0] == key[0]; }) == 1) {
                parent->key = {parent->column(key[4])};
                parent->key_reason = "a foreign key leads to it";
            }
        }
    }
    for (TableProfile& table : tables) {
        read_foreign_keys(table, tables, reasons);
    }
    for (TableProfile& table : tables) {
        drop_time_from_key(table, tables);
    }
    storage.close_all();
    return tables;
}

/// The path without .gz.
inline std::filesystem::path unpacked_name(std::filesystem::path file) {
    return names_gzip(file) ? file.replace_extension() : file;
}

inline bool is_csv(const std::filesystem::path& file) {
    return is_any_of(unpacked_name(file).extension().string(), {".csv", ".tsv"});
}

inline bool may_be_table(const std::filesystem::path& file) {
    return is_csv(file) || names_parquet(file) ||
           is_any_of(unpacked_name(file).extension().string(),
                     {".txt", ".dat", ".tab", ".psv", ".sif"});
}

/// The folder that a file is in, above any of Parquet's partitions, which are named like month=5.
inline std::filesystem::path folder_of(const std::filesystem::path& file) {
    std::filesystem::path folder = file.parent_path();
    while (names_parquet(file) && names_partition(folder)) {
        folder = folder.parent_path();
    }
    return folder;
}

/// Whether it is a part of a table that is named as its folder, even if it is the only one.
inline bool is_part(const std::filesystem::path& file) {
    return file.filename().string().starts_with("part-") || folder_of(file) != file.parent_path() ||
           names_parquet(file.parent_path());
}

/// The table that a file would be a part of: orders for orders-2.csv and for orders/part-0.csv.
inline std::string whole_of(const std::filesystem::path& file) {
    const std::string stem = unpacked_name(file).stem().string();
    const std::string whole = stem.substr(0, stem.find_last_not_of("0123456789-_. ") + 1);
    const std::filesystem::path folder = folder_of(file).filename();
    return whole.empty() || is_part(file)
               ? (names_parquet(folder) ? folder.stem() : folder).string()
               : whole;
}

/// The files of a folder, and of the folders in it, that are named like tables.
inline std::vector<std::filesystem::path> table_files(const std::filesystem::path& folder,
                                                      Notes& reasons) {
    std::vector<std::filesystem::path> files;
    std::vector<std::string> others;
    for (std::filesystem::recursive_directory_iterator
             entry(folder, std::filesystem::directory_options::skip_permission_denied),
         end;
         entry != end; ++entry) {
        const std::filesystem::path& file = entry->path();
        const bool hidden = file.filename().string().starts_with('.');
        if (hidden || (entry.depth() > 0 && !names_partition(file))) {
            entry.disable_recursion_pending();
        }
        if (!hidden && !entry->is_directory() &&
            (entry.depth() > 1 ? names_parquet(file) : may_be_table(file))) {
            files.push_back(file);
        } else if (!hidden &&
                   (!entry->is_directory() || (entry.depth() > 0 && !names_partition(file)))) {
            others.push_back(file.lexically_relative(folder).string());
        }
    }
    if (constexpr std::size_t most_named = 20; !others.empty()) {
        std::ranges::sort(others);
        reasons.remark(
            "passed over, since they are not named like tables: ",
            join(std::span(others).first(std::min(others.size(), most_named))),
            others.size() > most_named ? concat(" and ", others.size() - most_named, " more") : "");
    }
    std::ranges::sort(files, {}, natural_order);
    return files;
}

/// Tries the other ways of quoting where the usual one fails, and then fails as that one did.
inline TableProfile profile_text(const std::string& name, const TableSource& source,
                                 const std::vector<std::string>& header, Notes& reasons) {
    std::optional<DataError> failure;
    for (const Quoting quoting : {Quoting::doubled, Quoting::backslashes, Quoting::none}) {
        TableSource tried = source;
        tried.format.quotes = quoting != Quoting::none;
        tried.format.escapes = quoting == Quoting::backslashes;
        try {
            return profile_table(name, tried, header, reasons);
        } catch (const DataError& error) {
            failure = failure.value_or(error);
        }
    }
    throw DataError(failure.value());
}

/// Files with one header, and names that differ only in a number, are the parts of one table. A
/// file that cannot be read is left out.
inline std::vector<TableProfile> tables_of_files(const std::vector<std::filesystem::path>& files,
                                                 Notes& reasons,
                                                 const Storage& storage = Storage()) {
    const auto attempt = [&](const std::filesystem::path& file, const auto& read) {
        try {
            read();
        } catch (const DataError& error) {
            reasons.remark(file.filename().string(),
                           " is left out, since it cannot be read: ", error.what());
        }
    };
    std::vector<std::pair<TextLayout, std::vector<std::filesystem::path>>> groups;
    for (const std::filesystem::path& file : files) {
        attempt(file, [&] {
            const TextLayout layout =
                names_parquet(file)
                    ? TextLayout{.columns = Table({{file}, {}, "", storage}, {}).header()}
                    : guess_layout(utf8_text(storage.read(file), file.string()), !is_csv(file));
            const auto group = std::ranges::find_if(groups, [&](const auto& other) {
                return other.first == layout && whole_of(other.second[0]) == whole_of(file) &&
                       folder_of(other.second[0]) == folder_of(file);
            });
            if (layout.columns.empty()) {
                reasons.remark(file.filename().string(), " is left out: it is empty");
            } else if (group == groups.end()) {
                groups.push_back({layout, {file}});
            } else {
                group->second.push_back(file);
            }
        });
    }
    std::vector<TableProfile> tables;
    for (const auto& group : groups) {
        const TextLayout& layout = group.first;
        const auto& parts = group.second;
        std::string name = unpacked_name(parts[0]).stem().string();
        name = parts.size() > 1 || is_part(parts[0]) ? whole_of(parts[0]) : name;
        while (name.empty() || std::ranges::count(tables, name, &TableProfile::name) > 0) {
            name += '_';
        }
        if (parts.size() > 1) {
            reasons.remark(name, " has ", parts.size(), " parts, going by their names and headers");
        }
        if (!layout.header) {
            reasons.remark(name, " has no header: its first row looks like the others");
        }
        attempt(parts[0], [&] {
            tables.push_back(profile_text(name,
                                          {parts, {layout.separator, layout.header}, "", storage},
                                          layout.columns, reasons));
        });
        storage.close_all();
    }
    return tables;
}

/// For the end of an error message.
inline std::string files_left_out(const Notes& reasons) {
    std::string text;
    for (const std::string& reason : reasons.all()) {
        text += reason.find(" cannot be read: ") != std::string::npos ? ". " + reason : "";
    }
    return text;
}

inline void require_tables(const std::filesystem::path& source,
                           const std::vector<TableProfile>& tables, const Notes& reasons) {
    require<DataError>(
        !tables.empty(), source.string(),
        " has no table; name a folder of .csv, .tsv or .parquet files, or a database",
        files_left_out(reasons));
}

inline bool is_database(const std::filesystem::path& file) {
    std::string start(sqlite_magic.size(), ' ');
    std::ifstream(file, std::ios::binary).read(start.data(), std::ssize(start));
    return start == sqlite_magic || is_postgres(file.string()) ||
           is_any_of(unpacked_name(file).extension().string(), {".sqlite", ".sqlite3", ".db"});
}

inline std::vector<TableProfile> tables_in_memory(const MemoryFiles& files, Notes& reasons) {
    std::vector<TableProfile> tables;
    for (const auto& file : files) {
        const TableSource source{{file.first}, {}, "", Storage(&files)};
        tables.push_back(profile_table(file.first, source, Table(source, {}).header(), reasons));
    }
    return tables;
}

inline std::vector<TableProfile> find_tables(const std::filesystem::path& source, Notes& reasons) {
    std::error_code error;
    require<FileError>(is_postgres(source.string()) || std::filesystem::exists(source, error),
                       "cannot read ", source.string(), ": there is no such file or folder");
    std::vector<TableProfile> tables;
    if (std::filesystem::is_directory(source, error)) {
        tables = tables_of_files(table_files(source, reasons), reasons);
        for (const auto& entry : std::filesystem::directory_iterator(source)) {
            const bool database =
                is_any_of(entry.path().extension().string(), {".sqlite", ".sqlite3", ".db"});
            require<DataError>(!database || !tables.empty(), source.string(),
                               " has no CSV file, but a database; name ", entry.path().string());
        }
    } else if (!is_database(source)) {
        tables = tables_of_files({source}, reasons);
    } else {
        tables = tables_of_database(source, reasons);
    }
    require_tables(source, tables, reasons);
    return tables;
}

}  // namespace hgnn::detail
