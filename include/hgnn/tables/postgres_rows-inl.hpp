// The definition of postgres_rows.hpp.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#ifdef HGNN_WITH_POSTGRES
#include <libpq-fe.h>
#endif

#include "hgnn/core/types.hpp"
#include "hgnn/graph/id_spelling.hpp"
#include "hgnn/tables/postgres_rows.hpp"

namespace hgnn::detail {

#ifdef HGNN_WITH_POSTGRES

/// A connection in one transaction, which can only read.
class PostgresSnapshot {
public:
    using Result = std::unique_ptr<PGresult, void (*)(PGresult*)>;

    explicit PostgresSnapshot(const std::string& name) {
        const std::string address = address_known_as(name);
        const std::array<const char*, 5> keys = {"connect_timeout", "fallback_application_name",
                                                 "dbname", "client_encoding", nullptr};
        const std::array<const char*, 5> values = {"10", "hgnn", address.c_str(), "UTF8", nullptr};
        // What libpq says of an address that it cannot read, or reads wrongly, quotes the password.
        PQconninfoOption* parsed = PQconninfoParse(address.c_str(), nullptr);
        PQconninfoFree(parsed);
        const std::string start = address.substr(0, query_start(address));
        const std::size_t host = start.find('@');
        require<FileError>(
            parsed != nullptr &&
                (address == name || host == start.npos ||
                 (host == start.rfind('@') && host < start.find('/', start.find("//") + 2))),
            name,
            " is no address of PostgreSQL. Write signs such as @, / and % in a password as %40, "
            "%2F and %25");
        connection_.reset(PQconnectdbParams(keys.data(), values.data(), 1));
        require<FileError>(PQstatus(connection_.get()) == CONNECTION_OK, "cannot connect to ", name,
                           ": ", first_line());
        PQsetNoticeProcessor(connection_.get(), [](void*, const char*) {}, nullptr);
        // Rows come in the order in which they are stored, and values as a file would have them.
        command(
            "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET LOCAL synchronize_seqscans = "
            "off; "
            "SET LOCAL enable_indexonlyscan = off; SET LOCAL DateStyle = ISO; SET LOCAL TimeZone = "
            "UTC; SET LOCAL extra_float_digits = 3; "
            "SET LOCAL bytea_output = hex; SET LOCAL standard_conforming_strings = on",
            name);
    }

    void command(const std::string& sql, const std::string& name) const {
        static_cast<void>(run(sql, name));
    }

    [[nodiscard]] Result run(const std::string& sql, const std::string& name) const {
        Result result(PQexec(connection_.get(), sql.c_str()), PQclear);
        const ExecStatusType status = PQresultStatus(result.get());
        require<DataError>(status == PGRES_TUPLES_OK || status == PGRES_COMMAND_OK, name, ": ",
                           first_line());
        return result;
    }

    std::string new_cursor() { return concat("rows_", ++cursors_); }

private:
    [[nodiscard]] std::string first_line() const {
        const std::string message = PQerrorMessage(connection_.get());
        return message.substr(0, message.find('\n'));
    }

    std::unique_ptr<PGconn, void (*)(PGconn*)> connection_{nullptr, PQfinish};
    int cursors_ = 0;
};

class PostgresRows : public Rows {
public:
    PostgresRows(const SqlQuery& query, const Storage& storage) : Rows(query.name), query_(query) {
        std::shared_ptr<void>& kept = storage.kept_open(query.database);
        kept = database_ = kept ? std::static_pointer_cast<PostgresSnapshot>(kept)
                                : std::make_shared<PostgresSnapshot>(query.database.string());
        const auto described =
            database_->run(concat("SELECT * FROM (", query.text, ") q LIMIT 0"), name());
        std::vector<std::string> names;
        for (int column = 0; column < PQnfields(described.get()); ++column) {
            names.emplace_back(PQfname(described.get(), column));
            types_.push_back(PQftype(described.get(), column));
        }
        written_.resize(names.size());
        views_.resize(names.size());
        set_checked_header(names);
    }

    bool next() override {
        if (cursor_.empty()) {
            open_cursor();
        }
        if (!some_ || (++row_ == at_once && PQntuples(some_.get()) == at_once)) {
            some_ = database_->run(concat("FETCH ", at_once, " FROM ", cursor_), name());
            row_ = 0;
        }
        if (row_ >= PQntuples(some_.get())) {
            return false;
        }
        for (int field = 0; const std::size_t column : needed_) {
            views_[column] =
                cell(column, {PQgetvalue(some_.get(), row_, field),
                              static_cast<std::size_t>(PQgetlength(some_.get(), row_, field))});
            ++field;
        }
        set_row(views_, line() + 1);
        return true;
    }

    void need(std::size_t column) override {
        require_column(column);
        if (std::ranges::find(needed_, column) == needed_.end()) {
            needed_.push_back(column);
        }
    }

private:
    /// The numbers of the built-in types never change.
    enum Type : std::uint16_t {
        boolean = 16,
        bytea = 17,
        float4 = 700,
        float8 = 701,
        money = 790,
        int2s = 1005,
        int4s = 1007,
        int8s = 1016,
        float4s = 1021,
        float8s = 1022,
        numerics = 1231,
        numeric = 1700
    };
    static constexpr int at_once = 20'000;

    void open_cursor() {
        std::vector<std::string> names;
        std::vector<std::string> chosen;
        names.reserve(views_.size());
        chosen.reserve(needed_.size());
        for (std::size_t column = 0; column < views_.size(); ++column) {
            names.push_back(concat('c', column));
        }
        for (const std::size_t column : needed_) {
            chosen.push_back(names[column] + (types_[column] == money ? "::numeric" : ""));
        }
        cursor_ = database_->new_cursor();
        database_->command(
            concat("DECLARE ", cursor_, " NO SCROLL CURSOR FOR SELECT ", join(chosen), " FROM (",
                   query_.text, ") q", names.empty() ? "" : concat('(', join(names), ')')),
            name());
    }

    /// NULL is a blank, and a whole number is written as an integer, so that it joins one.
    std::string_view cell(std::size_t column, std::string_view text) {
        std::string& own = written_[column];
        switch (text.empty() ? 0 : types_[column]) {
            case boolean:
                return text == "t" ? "true" : "false";
            case bytea:
                return text.substr(2);
            case float4:
            case float8:
            case money:
            case numeric:
                if (const auto number = parse<double>(text);
                    number && !is_whole_number(without_zero_fraction(text))) {
                    return own = std::isnan(*number) ? "" : real_cell(*number, query_.decimal);
                }
                return without_zero_fraction(text);
            case int2s:
            case int4s:
            case int8s:
            case float4s:
            case float8s:
            case numerics:
                return own = concat('[', text.substr(1, text.size() - 2), ']');
            default:
                return checked(text, line() + 1);
        }
    }

    SqlQuery query_;
    std::shared_ptr<PostgresSnapshot> database_;
    std::vector<Oid> types_;
    std::vector<std::size_t> needed_;
    std::string cursor_;
    PostgresSnapshot::Result some_{nullptr, PQclear};
    int row_ = 0;  // among those
    std::vector<std::string> written_;
    std::vector<std::string_view> views_;
};

HGNN_INLINE std::unique_ptr<Rows> postgres_rows(const SqlQuery& query, const Storage& storage) {
    return std::make_unique<PostgresRows>(query, storage);
}

#else

HGNN_INLINE std::unique_ptr<Rows> postgres_rows(const SqlQuery& query, const Storage& /*storage*/) {
    fail<FileError>("cannot read ", query.database.string(),
                    ": this program was built without PostgreSQL; link hgnn::postgres, or export "
                    "the tables as CSV");
}

#endif

}  // namespace hgnn::detail
