// The rows of a query to an SQLite database, in a program that has libsqlite3 (hgnn::sqlite).
#pragma once

#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/formats/detail/sql.hpp"
#include "hgnn/formats/detail/storage.hpp"
#include "hgnn/tables/rows.hpp"

#ifdef HGNN_WITH_SQLITE
#include <sqlite3.h>
#endif

namespace hgnn::detail {

inline constexpr std::string_view sqlite_magic{"SQLite format 3\0", 16};

#ifdef HGNN_WITH_SQLITE

/// A database that is open for reading alone, in one transaction. So all queries see one state of
/// it.
class Snapshot {
public:
    Snapshot(const std::filesystem::path& path, const Storage& storage, const std::string& name) {
        const bool in_place =
            storage.on_disk(path) && !same_letters(path.extension().string(), ".gz");
        require<FileError>(storage.exists(path), "cannot read ", path.string(),
                           ": there is no such file");
        const auto [uri, mode] =
            in_place ? way_to_open(path) : std::pair(std::string(":memory:"), SQLITE_OPEN_READONLY);
        sqlite3* database = nullptr;
        const int status = sqlite3_open_v2(uri.c_str(), &database,
                                           mode | SQLITE_OPEN_NOMUTEX | SQLITE_OPEN_URI, nullptr);
        database_.reset(database);
        check(status, name);
        if (!in_place) {
            image_ = storage.read(path);
            // Bytes 18 and 19 ask for a write-ahead log, which a database in memory cannot have.
            if (image_.starts_with(sqlite_magic) && image_.size() > 20) {
                image_[18] = image_[19] = 1;
            }
            check(sqlite3_deserialize(
                      database, "main", reinterpret_cast<unsigned char*>(image_.data()),
                      std::ssize(image_), std::ssize(image_), SQLITE_DESERIALIZE_READONLY),
                  name);
        }
        constexpr int patience_ms = 5000;  // for a writer that holds the lock
        sqlite3_busy_timeout(database, patience_ms);
        check(sqlite3_exec(database, "PRAGMA query_only = ON; BEGIN", nullptr, nullptr, nullptr),
              name);
    }

    [[nodiscard]] sqlite3* get() const { return database_.get(); }

    void check(int status, const std::string& name) const {
        if (status != SQLITE_OK) {
            fail<DataError>(name, ": ", sqlite3_errmsg(get()));
        }
    }

private:
    /// A reader of a database with a write-ahead log makes files beside it, which only a connection
    /// that may write removes
    /// again. Where there is no log, nobody has the database open, so in a folder that cannot be
    /// written it is read as it lies.
    static std::pair<std::string, int> way_to_open(const std::filesystem::path& path) {
        const std::filesystem::path file = std::filesystem::canonical(path);
        std::string uri = "file:";
        for (const char c : file.string()) {
            uri += c == '%' || c == '?' || c == '#' ? concat('%', std::hex, int{c})
                                                    : std::string(1, c);
        }
        const bool at_rest = std::ifstream(file, std::ios::binary).seekg(18).get() == 2 &&
                             !std::filesystem::exists(file.string() + "-wal");
        if (at_rest && access(file.parent_path().c_str(), W_OK) != 0) {
            return {uri + "?immutable=1", SQLITE_OPEN_READONLY};
        }
        return {uri, at_rest ? SQLITE_OPEN_READWRITE : SQLITE_OPEN_READONLY};
    }

    std::string image_;
    std::unique_ptr<sqlite3, int (*)(sqlite3*)> database_{nullptr, sqlite3_close};
};

/// NULL is a blank, a whole REAL is written as an integer
/// so that it joins one, and a BLOB in hexadecimal.
class SqliteRows : public Rows {
public:
    SqliteRows(const SqlQuery& query, const Storage& storage)
        : Rows(query.name), decimal_(query.decimal) {
        std::shared_ptr<void>& kept = storage.kept_open(query.database);
        kept = database_ = kept ? std::static_pointer_cast<Snapshot>(kept)
                                : std::make_shared<Snapshot>(query.database, storage, name());
        sqlite3_stmt* statement = nullptr;
        check(sqlite3_prepare_v2(database_->get(), query.text.c_str(), -1, &statement, nullptr));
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
        require_column(column);
        if (std::ranges::find(needed_, static_cast<int>(column)) == needed_.end()) {
            needed_.push_back(static_cast<int>(column));
        }
    }

private:
    void check(int status) const { database_->check(status, name()); }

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
    std::shared_ptr<Snapshot> database_;
    std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement_{nullptr, sqlite3_finalize};
    std::vector<int> needed_;
    std::vector<std::string> written_;
    std::vector<std::string_view> views_;
    std::uintmax_t bytes_ = 0;
    bool done_ = false;  // a further step would start the query again
};

inline std::unique_ptr<Rows> sqlite_rows(const SqlQuery& query, const Storage& storage) {
    return std::make_unique<SqliteRows>(query, storage);
}

#else

inline std::unique_ptr<Rows> sqlite_rows(const SqlQuery& query, const Storage& /*storage*/) {
    fail<FileError>("cannot read ", query.database.string(),
                    ": this program was built without SQLite; link hgnn::sqlite, or export the "
                    "tables as CSV");
}

#endif

}  // namespace hgnn::detail
