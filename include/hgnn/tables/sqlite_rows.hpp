// The rows of a query to an SQLite database, in a program that has libsqlite3 (hgnn::sqlite).
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/formats/detail/storage.hpp"
#include "hgnn/tables/rows.hpp"

#ifdef HGNN_WITH_SQLITE
#include <sqlite3.h>
#endif

namespace hgnn::detail {

inline constexpr std::string_view sqlite_magic{"SQLite format 3\0", 16};

/// A name as SQL takes it, whatever it holds.
inline std::string sql_name(std::string_view name) {
    std::string quoted = "\"";
    for (const char c : name) {
        quoted.append(c == '"' ? 2 : 1, c);
    }
    return quoted + '"';
}

struct SqlQuery {
    std::filesystem::path database{};
    std::string text{};
    std::string name{};  ///< of the result, for messages
    char decimal = 0;    ///< the mark with which to write real numbers; 0 is a point
};

#ifdef HGNN_WITH_SQLITE

/// The database is opened for reading alone. NULL is a blank, a whole REAL is written as an integer
/// so that it joins one, and a BLOB in hexadecimal.
class SqliteRows : public Rows {
public:
    SqliteRows(const SqlQuery& query, const Storage& storage)
        : Rows(query.name), decimal_(query.decimal) {
        open(query.database, storage);
        sqlite3_stmt* statement = nullptr;
        check(sqlite3_prepare_v2(database_.get(), query.text.c_str(), -1, &statement, nullptr));
        statement_.reset(statement);
        std::vector<std::string> names(sqlite3_column_count(statement));
        for (int column = 0; std::string & column_name : names) {
            column_name = checked(sqlite3_column_name(statement, column++), 0);
        }
        written_.resize(names.size());
        views_.resize(names.size());
        set_header(std::move(names));
    }

    bool next() override {
        const int status = done_ ? SQLITE_DONE : sqlite3_step(statement_.get());
        done_ = status == SQLITE_DONE;
        if (status != SQLITE_ROW) {
            check(done_ ? SQLITE_OK : status);
            return false;
        }
        for (const int column : needed_) {
            views_[column] = cell(column);
            bytes_ += views_[column].size();
        }
        bytes_ += views_.size();
        require<LimitError>(bytes_ <= largest_file, name(), " has more than ", largest_file,
                            " bytes, which is the limit");
        set_row(views_, line() + 1);
        return true;
    }

    void need(std::size_t column) override {
        require<DataError>(column < views_.size(), name(), " has ", views_.size(),
                           " columns, but column ", column + 1, " is needed");
        if (std::ranges::find(needed_, static_cast<int>(column)) == needed_.end()) {
            needed_.push_back(static_cast<int>(column));
        }
    }

private:
    void open(const std::filesystem::path& path, const Storage& storage) {
        const bool in_place =
            storage.on_disk(path) && !same_letters(path.extension().string(), ".gz");
        require<FileError>(storage.exists(path), "cannot read ", path.string(),
                           ": there is no such file");
        sqlite3* database = nullptr;
        // An absolute path cannot be taken for a URI.
        const int status = sqlite3_open_v2(
            in_place ? std::filesystem::absolute(path).string().c_str() : ":memory:", &database,
            SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX, nullptr);
        database_.reset(database);
        check(status);
        if (!in_place) {
            image_ = storage.read(path);
            // Bytes 18 and 19 ask for a write-ahead log, which a database in memory cannot have.
            if (image_.starts_with(sqlite_magic) && image_.size() > 20) {
                image_[18] = image_[19] = 1;
            }
            check(sqlite3_deserialize(
                database, "main", reinterpret_cast<unsigned char*>(image_.data()),
                std::ssize(image_), std::ssize(image_), SQLITE_DESERIALIZE_READONLY));
        }
        constexpr int patience_ms = 5000;  // for a writer that holds the lock
        sqlite3_busy_timeout(database, patience_ms);
        check(sqlite3_exec(database, "PRAGMA trusted_schema = OFF", nullptr, nullptr, nullptr));
    }

    void check(int status) const {
        if (status != SQLITE_OK) {
            fail<DataError>(name(), ": ", sqlite3_errmsg(database_.get()));
        }
    }

    std::string_view cell(int column) {
        std::string& text = written_[column];
        const int type = sqlite3_column_type(statement_.get(), column);
        if (type == SQLITE_FLOAT) {
            return text = real_cell(sqlite3_column_double(statement_.get(), column), decimal_);
        }
        const void* data = type == SQLITE_BLOB ? sqlite3_column_blob(statement_.get(), column)
                                               : sqlite3_column_text(statement_.get(), column);
        const std::string_view bytes(static_cast<const char*>(data),
                                     sqlite3_column_bytes(statement_.get(), column));
        if (type != SQLITE_BLOB) {
            return checked(bytes, line() + 1);
        }
        constexpr std::string_view digits = "0123456789abcdef";
        text.clear();
        for (const char byte : bytes) {
            text += digits[static_cast<unsigned char>(byte) / 16];
            text += digits[static_cast<unsigned char>(byte) % 16];
        }
        return text;
    }

    char decimal_;
    std::string image_;
    std::unique_ptr<sqlite3, int (*)(sqlite3*)> database_{nullptr, sqlite3_close};
    std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement_{nullptr, sqlite3_finalize};
    std::vector<int> needed_;
    std::vector<std::string> written_;
    std::vector<std::string_view> views_;
    std::uintmax_t bytes_ = 0;
    bool done_ = false;  // a further step would start the query again
};

inline std::unique_ptr<Rows> query_rows(const SqlQuery& query, const Storage& storage) {
    return std::make_unique<SqliteRows>(query, storage);
}

#else

inline std::unique_ptr<Rows> query_rows(const SqlQuery& query, const Storage& /*storage*/) {
    fail<FileError>("cannot read ", query.database.string(),
                    ": this program was built without SQLite; link hgnn::sqlite, or export the "
                    "tables as CSV");
}

#endif

/// The names of a database's tables and views.
inline std::vector<std::string> database_tables(const std::filesystem::path& database,
                                                const Storage& storage) {
    const auto rows = query_rows({database,
                                  "SELECT name FROM sqlite_master WHERE type IN ('table', 'view') "
                                  "AND substr(name, 1, 7) <> 'sqlite_' ORDER BY name",
                                  database.string()},
                                 storage);
    std::vector<std::string> names;
    for (rows->need(0); rows->next();) {
        names.emplace_back(rows->cells()[0]);
    }
    return names;
}

}  // namespace hgnn::detail
