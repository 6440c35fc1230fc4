// The definitions of parquet.hpp.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#ifdef HGNN_WITH_PARQUET
#include <duckdb.h>
#endif

#include "hgnn/core/parallel.hpp"
#include "hgnn/core/types.hpp"
#include "hgnn/formats/detail/owned_column.hpp"
#include "hgnn/formats/detail/sql.hpp"
#include "hgnn/formats/file.hpp"
#include "hgnn/formats/parquet.hpp"
#include "hgnn/graph/id_table.hpp"

namespace hgnn {

#ifdef HGNN_WITH_PARQUET

namespace detail {

/// A database in memory. It neither fetches extensions nor spills to the disk.
class DuckDatabase {
public:
    using Result = std::shared_ptr<duckdb_result>;

    explicit DuckDatabase(std::string name) : name_(std::move(name)) {
        duckdb_config config = nullptr;
        duckdb_create_config(&config);
        duckdb_set_config(config, "autoinstall_known_extensions", "false");
        duckdb_set_config(config, "autoload_known_extensions", "false");
        duckdb_set_config(config, "temp_directory", "");
        duckdb_set_config(config, "threads", concat(thread_count()).c_str());
        const bool open = duckdb_open_ext(nullptr, &database_, config, nullptr) == DuckDBSuccess &&
                          duckdb_connect(database_, &connection_) == DuckDBSuccess;
        duckdb_destroy_config(&config);
        require<FileError>(open, name_, ": DuckDB does not start");
    }
    DuckDatabase(const DuckDatabase&) = delete;
    DuckDatabase& operator=(const DuckDatabase&) = delete;
    ~DuckDatabase() {
        duckdb_disconnect(&connection_);
        duckdb_close(&database_);
    }

    [[nodiscard]] duckdb_connection connection() const { return connection_; }
    [[nodiscard]] const std::string& name() const { return name_; }

    template <class Exception = DataError>
    [[nodiscard]] Result run(const std::string& sql) const {
        Result result(new duckdb_result{}, [](duckdb_result* own) {
            duckdb_destroy_result(own);
            delete own;
        });
        if (duckdb_query(connection_, sql.c_str(), result.get()) != DuckDBSuccess) {
            const std::string message = duckdb_result_error(result.get());
            fail<Exception>(name_, ": ", message.substr(0, message.find('\n')));
        }
        return result;
    }

    void write(const std::string& sql) const { static_cast<void>(run<FileError>(sql)); }

private:
    std::string name_;
    duckdb_database database_ = nullptr;
    duckdb_connection connection_ = nullptr;
};

class ParquetFile {
public:
    explicit ParquetFile(const std::filesystem::path& file) : database_(file.string()) {
        require<FileError>(std::filesystem::is_regular_file(file), "cannot read ", file.string(),
                           ": there is no such file");
        std::string pattern;  // that only this name matches
        for (const char c : std::filesystem::absolute(file).string()) {
            pattern += c == '*' || c == '?' || c == '[' ? concat('[', c, ']') : std::string(1, c);
        }
        from_ = concat(" FROM read_parquet(", sql_text(pattern),
                       names_partition(file.parent_path())
                           ? ", hive_partitioning = true, hive_types_autocast = false)"
                           : ", hive_partitioning = false)");
        const auto described = database_.run("SELECT *" + from_ + " LIMIT 0");
        for (idx_t column = 0; column < duckdb_column_count(described.get()); ++column) {
            header.emplace_back(duckdb_column_name(described.get(), column));
            types_.push_back(duckdb_column_type(described.get(), column));
        }
        rows = static_cast<std::size_t>(
            duckdb_value_int64(database_.run("SELECT count(*)" + from_).get(), 0, 0));
    }

    /// Before any column is read. DuckDB then passes over the other row groups.
    void keep_rows(Index first, Index last) {
        from_.pop_back();
        from_ += concat(", file_row_number = true) WHERE file_row_number >= ", first,
                        " AND file_row_number < ", last);
        rows = static_cast<std::size_t>(last - first);
    }

    TypedColumn column(std::size_t place) {
        if (!columns_.contains(place)) {
            auto own = std::make_unique<OwnedColumn>(rows);
            convert(sql_name(header.at(place)), types_[place], *own);
            columns_[place] = std::move(own);
        }
        return columns_.at(place)->column;
    }

    std::vector<std::string> header;
    std::size_t rows = 0;

private:
    void convert(const std::string& name, duckdb_type type, OwnedColumn& own) const {
        if (type >= DUCKDB_TYPE_TINYINT && type <= DUCKDB_TYPE_UINTEGER) {
            own.column.values = own.integers = read<std::int64_t>(name + "::BIGINT", own);
        } else if (type == DUCKDB_TYPE_FLOAT) {
            own.column.values = own.floats = read<float>(name, own);
        } else if (type == DUCKDB_TYPE_DOUBLE) {
            own.column.values = own.doubles = read<double>(name, own);
        } else if (type == DUCKDB_TYPE_DATE || type == DUCKDB_TYPE_TIMESTAMP ||
                   type == DUCKDB_TYPE_TIMESTAMP_TZ ||
                   (type >= DUCKDB_TYPE_TIMESTAMP_S && type <= DUCKDB_TYPE_TIMESTAMP_NS)) {
            // Without the extension for zones, one with a zone becomes the time of UTC.
            own.doubles =
                read<double>(concat("epoch_us(", name, "::TIMESTAMP) / 1e6::DOUBLE"), own);
            own.column.values = TypedColumn::Dates{own.doubles, type == DUCKDB_TYPE_TIMESTAMP_TZ};
        } else {
            const std::string text =
                type == DUCKDB_TYPE_BLOB ? concat("lower(hex(", name, "))") : name + "::VARCHAR";
            const auto bytes = [](const duckdb_string_t& cell) {
                // NOLINTNEXTLINE(cppcoreguidelines-pro-type-union-access)
                const auto& [inlined, pointer] = std::tie(cell.value.inlined, cell.value.pointer);
                return std::string_view(
                    inlined.length <= sizeof(inlined.inlined) ? inlined.inlined : pointer.ptr,
                    inlined.length);
            };
            for_each_value<duckdb_string_t>(
                type == DUCKDB_TYPE_DECIMAL
                    ? concat("regexp_replace(", text, R"(, '\.0*$|(\.[0-9]*[1-9])0+$', '\1'))")
                    : text,
                own, bytes, [&](const duckdb_string_t& cell) { own.add_text(bytes(cell)); });
            own.use_texts();
        }
    }

    template <class Value>
    std::vector<Value> read(const std::string& expression, OwnedColumn& own) const {
        std::vector<Value> all;
        const auto bytes = [](const Value& value) {
            return std::string_view(reinterpret_cast<const char*>(&value), sizeof value);
        };
        for_each_value<Value>(expression, own, bytes, [&](Value value) { all.push_back(value); });
        return all;
    }

    /// Visits the distinct values, and gives `own` their codes. If few repeat, it visits each row's
    /// instead.
    template <class Value>
    void for_each_value(const std::string& expression, OwnedColumn& own, const auto& bytes,
                        const auto& visit) const {
        const auto result = database_.run("SELECT " + expression + from_);
        const auto most = static_cast<Index>(std::min<std::size_t>(rows / 4, 1U << 18U));
        IdTable distinct;
        own.codes.reserve(rows);
        for_each<Value>(*result, own, [&](const Value& value) {
            if (distinct.size() <= most) {
                const Vertex last = own.codes.empty() ? -1 : own.codes.back();
                own.codes.push_back(last >= 0 && distinct[last] == bytes(value)
                                        ? last
                                        : distinct.add(bytes(value)));
            }
        });
        if (distinct.size() > most) {
            own.codes = {};
            for_each<Value>(*result, own, visit);
            return;
        }
        own.column.codes = own.codes;
        own.column.categories = false;
        for_each<Value>(*result, own,
                        [&, row = std::size_t{0}, next = 0](const Value& value) mutable {
                            if (own.codes[row++] == next) {
                                visit(value);
                                ++next;
                            }
                        });
    }

    /// A NULL is visited as zeros, and marked in `own`.
    template <class Value>
    void for_each(const duckdb_result& result, OwnedColumn& own, auto visit) const {
        std::size_t row = 0;
        for (idx_t n = 0; n < duckdb_result_chunk_count(result); ++n) {
            const std::shared_ptr<std::remove_pointer_t<duckdb_data_chunk>> chunk(
                duckdb_result_get_chunk(result, n),
                [](duckdb_data_chunk done) { duckdb_destroy_data_chunk(&done); });
            duckdb_vector vector = duckdb_data_chunk_get_vector(chunk.get(), 0);
            const auto* values = static_cast<const Value*>(duckdb_vector_get_data(vector));
            const std::uint64_t* valid = duckdb_vector_get_validity(vector);
            const idx_t size = duckdb_data_chunk_get_size(chunk.get());
            require<DataError>(row + size <= rows, database_.name(), " changed while it was read");
            for (idx_t at = 0; at < size; ++at, ++row) {
                const bool null = valid != nullptr && (valid[at / 64] >> (at % 64) & 1U) == 0;
                if (null) {
                    own.set_missing(row);
                }
                visit(null ? Value{} : values[at]);
            }
        }
        require<DataError>(row == rows, database_.name(), " changed while it was read");
    }

    DuckDatabase database_;
    std::string from_;
    std::vector<duckdb_type> types_;
    std::map<std::size_t, std::unique_ptr<OwnedColumn>> columns_;
};

inline void append_cell(duckdb_appender appender, const TypedColumn& column, std::size_t row) {
    if (const auto* texts = std::get_if<TypedColumn::Texts>(&column.values)) {
        duckdb_append_varchar_length(appender, texts->bytes.data() + texts->offsets[row],
                                     texts->offsets[row + 1] - texts->offsets[row]);
    } else if (const auto* numbers = std::get_if<std::span<const double>>(&column.values)) {
        duckdb_append_double(appender, (*numbers)[row]);
    } else {
        duckdb_append_int64(appender, std::get<std::span<const std::int64_t>>(column.values)[row]);
    }
}

}  // namespace detail

HGNN_INLINE ColumnTable read_parquet(const std::filesystem::path& file) {
    const auto own = std::make_shared<detail::ParquetFile>(file);
    return {own->header, own->rows, [own](std::size_t place) { return own->column(place); }};
}

HGNN_INLINE ColumnTable read_parquet(const std::filesystem::path& file, Index first, Index last) {
    const auto own = std::make_shared<detail::ParquetFile>(file);
    detail::require(first >= 0 && first <= last && std::cmp_less_equal(last, own->rows),
                    file.string(), " has no rows from ", first, " up to ", last);
    own->keep_rows(first, last);
    return {own->header, own->rows, [own](std::size_t place) { return own->column(place); }};
}

HGNN_INLINE void write_parquet(const std::filesystem::path& file, const ColumnTable& table) {
    using namespace detail;
    const DuckDatabase database(concat("cannot write ", file.string()));
    std::vector<TypedColumn> columns;
    std::vector<std::string> declared;
    std::vector<std::string> named;
    for (const std::string& name : table.header) {
        const auto& values = columns.emplace_back(table.column(columns.size())).values;
        const bool text = std::holds_alternative<TypedColumn::Texts>(values);
        const bool real = std::holds_alternative<std::span<const double>>(values);
        require(text || real || std::holds_alternative<std::span<const std::int64_t>>(values),
                "the column '", name, "' is not of texts, 64-bit integers or doubles");
        declared.push_back(
            concat('c', columns.size(), text ? " VARCHAR" : (real ? " DOUBLE" : " BIGINT")));
        named.push_back(concat('c', columns.size(), " AS ", sql_name(name)));
    }
    database.write(concat("CREATE TABLE t(", join(declared), ")"));
    duckdb_appender appender = nullptr;
    bool whole =
        duckdb_appender_create(database.connection(), nullptr, "t", &appender) == DuckDBSuccess;
    for (std::size_t row = 0; whole && row < table.rows; ++row) {
        for (const TypedColumn& column : columns) {
            append_cell(appender, column, row);
        }
        whole = duckdb_appender_end_row(appender) == DuckDBSuccess;
    }
    whole = duckdb_appender_close(appender) == DuckDBSuccess && whole;
    duckdb_appender_destroy(&appender);
    require<FileError>(whole, database.name(), ": DuckDB does not take its rows");
    require_writable(file);
    const FileLock draft(std::filesystem::absolute(file) += ".part", true);
    database.write(concat("COPY (SELECT ", join(named), " FROM t) TO ",
                          sql_text(draft.path().string()),
                          " (FORMAT PARQUET, USE_TMP_FILE false)"));
    replace_file(draft.path(), file);
}

#else

namespace detail {

[[noreturn]] inline void lack_parquet(const std::filesystem::path& file) {
    fail<FileError>(file.string(),
                    ": this program was built without Parquet; link hgnn::parquet, or use CSV");
}

}  // namespace detail

HGNN_INLINE ColumnTable read_parquet(const std::filesystem::path& file) {
    detail::lack_parquet(file);
}

HGNN_INLINE ColumnTable read_parquet(const std::filesystem::path& file, Index /*first*/,
                                     Index /*last*/) {
    detail::lack_parquet(file);
}

HGNN_INLINE void write_parquet(const std::filesystem::path& file, const ColumnTable& /*table*/) {
    detail::lack_parquet(file);
}

#endif

}  // namespace hgnn
