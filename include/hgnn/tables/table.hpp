// The table reader: hands out rows by column name, from text, a database or memory, in one part or
// several.
#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <filesystem>
#include <limits>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/core/notes.hpp"
#include "hgnn/core/pulse.hpp"
#include "hgnn/formats/parquet.hpp"
#include "hgnn/tables/column_rows.hpp"
#include "hgnn/tables/database.hpp"
#include "hgnn/tables/kept_table.hpp"
#include "hgnn/tables/packed_table.hpp"
#include "hgnn/tables/text_rows.hpp"

namespace hgnn::detail {

struct TableSource {
    std::vector<std::filesystem::path> files{};  ///< each may be a pattern
    TableFormat format{};
    std::string table{};  ///< if not empty, the files are databases with this table or view
    Storage storage = Storage();

    /// For messages.
    [[nodiscard]] std::string name() const {
        return concat(files.at(0).string(), files.size() > 1 ? " and its other parts" : "",
                      table.empty() ? "" : "/", table);
    }

    /// It is the same however the path of the first file is spelt.
    [[nodiscard]] std::string key() const {
        return concat(std::filesystem::absolute(files.at(0)).lexically_normal().string(), '\n',
                      files.size(), '\n', table);
    }

    /// Whether the two have rows in common, going by their names.
    [[nodiscard]] bool overlaps(const TableSource& other) const {
        const auto same = [](const auto& a, const auto& b) {
            return path_matches(a, b) || path_matches(b, a);
        };
        return same_letters(table, other.table) &&
               std::ranges::find_first_of(files, other.files, same) != files.end();
    }
};

/// What messages need of a table, which they may outlive.
struct TableOrigin {
    std::string name{};
    Places places{};
    bool has_lines = true;

    /// A place, for a message that has named the table.
    [[nodiscard]] std::string within(Index place) const {
        return places.parts.size() > 1 ? places(place)
                                       : concat(has_lines ? "line " : "row ", place);
    }
};

/// The position of a column. An exact match wins over one in another case. Without a header, a
/// column is named by its number.
inline std::size_t column_position(std::string_view wanted, const std::vector<std::string>& header,
                                   bool has_header, std::string_view table) {
    if (!has_header) {
        return column_number(wanted, table) - 1;
    }
    const bool exact = std::ranges::count(header, trim(wanted)) > 0;
    const auto matches = [&](std::string_view name) {
        return exact ? name == trim(wanted) : same_letters(name, trim(wanted));
    };
    const auto found = std::ranges::count_if(header, matches);
    if (found == 0) {
        detail::fail<Absent>(
            table, " has no column '", wanted, "'; its columns are ",
            first_cells(std::vector<std::string_view>(header.begin(), header.end())));
    }
    require<DataError>(found == 1, table, ": the header has more than one column named '", wanted,
                       "'");
    return std::ranges::find_if(header, matches) - header.begin();
}

/// The bytes of a file that is no table, which are kept as tables are.
inline std::shared_ptr<const std::string> read_beside_tables(const std::filesystem::path& file,
                                                             const Storage& storage) {
    const auto* kept = storage.read_kept;
    const auto bytes = kept != nullptr && kept->files.contains(file.string())
                           ? kept->files.at(file.string())
                           : std::make_shared<const std::string>(storage.read(file));
    if (storage.keep != nullptr) {
        storage.keep->files[file.string()] = bytes;
    }
    return bytes;
}

/// The columns have the positions that they have in the first part, and other parts are matched to
/// it by their headers. One part at a time is in memory.
class Table {
public:
    /// A column that every table has: the number of the row, from 1.
    static constexpr std::string_view row_number = "#row";

    Table(TableSource source, std::vector<std::string> wanted)
        : source_(std::move(source)), name_(source_.name()), wanted_(std::move(wanted)) {
        counts_rows_ = std::erase(wanted_, row_number) > 0;
        if (source_.storage.packed != nullptr) {
            open_packed(*source_.storage.packed);
        } else if (source_.storage.read_kept != nullptr) {
            open_kept(*source_.storage.read_kept);
        } else {
            open_first_part();
        }
        start();
        if (KeptTables* kept = source_.storage.keep) {
            keeper_ = &kept->tables[name_];
            if (!keeper_->loaded) {
                keeper_->loaded = std::make_shared<KeptTable::Loaded>(
                    KeptTable::Loaded{header_, semicolons_, collated_keys_});
            }
        }
    }

    Table(const std::filesystem::path& path, std::vector<std::string> wanted,
          const TableFormat& format = {})
        : Table(TableSource{{path}, format}, std::move(wanted)) {}

    Table(std::string bytes, const std::string& name, std::vector<std::string> wanted,
          const TableFormat& format)
        : source_{{}, format}, name_(name), wanted_(std::move(wanted)), places_{{name}} {
        rows_ = std::make_unique<TextRows>(std::move(bytes), name, wanted_, format);
        start();
    }

    /// The position of a wanted column.
    [[nodiscard]] std::size_t column(std::string_view wanted) const {
        return counts_rows_ && wanted == row_number ? row_column : position(wanted, header_, name_);
    }

    /// What the first part says of a wanted column. Ask before next().
    [[nodiscard]] CellType type(std::size_t column) const { return rows_->type(column); }

    /// All cells of a wanted column, if the table is one data frame that gives them as they are
    /// read. Otherwise null.
    [[nodiscard]] const ColumnCells* whole_column(std::size_t column) const {
        if (frame_ == nullptr || keeper_ != nullptr || files_.size() > 1 ||
            !source_.format.missing.empty()) {
            return nullptr;
        }
        return column == row_column ? &frame_->row_numbers() : frame_->column(column);
    }

    /// A number that the rows with the same cell in a wanted column share, or -1 if the table
    /// cannot tell.
    [[nodiscard]] Index code(std::size_t column) const {
        const ColumnCells* cells =
            frame_ != nullptr && files_.size() == 1 ? frame_->column(column) : nullptr;
        return cells != nullptr && cells->column().codes ? cells->place(rows_read_ - 1) : -1;
    }

    /// Before next(): takes a whole_column(), which the rows then leave blank unless it is wanted
    /// for something else too.
    ColumnCells take_column(std::size_t column) {
        ColumnCells cells = *whole_column(column);
        frame_->release(column);
        return cells;
    }

    /// The names of the columns from one wanted column to another, which become wanted too.
    std::vector<std::string> columns_between(std::string_view first, std::string_view last) {
        const std::size_t from = position(first, header_, name_);
        const std::size_t to = position(last, header_, name_);
        require<DataError>(from <= to, name_, ": the column '", first, "' comes after '", last,
                           "', so no range leads from it to there");
        std::vector<std::string> names;
        for (std::size_t at = from; at <= to; ++at) {
            names.push_back(source_.format.header ? header_[at] : concat(at + 1));
            require<DataError>(!names.back().empty(), name_, ": column ", at + 1,
                               ", in the range from '", first, "' to '", last, "', has no name");
            wanted_.push_back(names.back());
            rows_->need(at);
        }
        return names;
    }

    /// Moves to the next row. False at the end.
    bool next() {
        if (keeper_ != nullptr && calls_ == 0) {
            start_keeping();
        }
        if (++calls_ % 256 == 0) {
            ScopedPulse::beat();
        }
        if (rows_read_ == source_.storage.first_rows) {
            return false;
        }
        while (!rows_->next()) {
            if (!next_part()) {
                finish_keeping();
                return false;
            }
        }
        cells_ = rows_->cells();
        if (!moves_.empty()) {
            for (const auto& [own, in_part] : moves_) {
                moved_[own] = in_part < cells_.size() ? cells_[in_part] : "";
            }
            cells_ = moved_;
        }
        ++rows_read_;

        for (auto& [column, kept] : keeping_) {
            kept.cells.push_back(column < cells_.size() ? cells_[column] : "");
        }
        return true;
    }

    /// The trimmed cell of a wanted column, or a blank past the end of the row. Valid until next().
    [[nodiscard]] std::string_view operator[](std::size_t column) const {
        if (column >= cells_.size()) {
            return column == row_column ? row_text() : "";
        }
        const auto& missing = source_.format.missing;
        return missing.empty() || std::ranges::find(missing, cells_[column]) == missing.end()
                   ? cells_[column]
                   : "";
    }

    /// All cells of the current row, as they stand.
    [[nodiscard]] std::span<const std::string_view> cells() const { return cells_; }
    [[nodiscard]] std::size_t width() const { return cells_.size(); }
    /// That of the current row in the whole table, from 1.
    [[nodiscard]] Index number() const { return rows_->number(rows_read_); }
    [[nodiscard]] bool has_semicolons() const { return semicolons_; }

    [[nodiscard]] const std::string& name() const { return name_; }
    [[nodiscard]] const std::vector<std::string>& header() const { return header_; }
    [[nodiscard]] NumberReader number_reader() const {
        return {places_, semicolons_, source_.format.decimal};
    }

    /// Where the current row is, for places(). In a table of one part, it is the line.
    [[nodiscard]] Index line() const { return part_ * Places::lines_per_part + rows_->line(); }
    [[nodiscard]] const Places& places() const { return places_; }

    [[nodiscard]] TableOrigin origin() const { return {name_, places_, has_lines_}; }

    /// Adds what was passed over or guessed so far.
    void report(Notes& notes) const {
        for (const auto* list : {&earlier_notes_, &rows_->notes()}) {
            for (const std::string& note : *list) {
                notes.add(note);
            }
        }
    }

    /// Throws an error that names the file and the line of the current row.
    template <class Exception = DataError, class... Parts>
    [[noreturn]] void fail(const Parts&... cause) const {
        detail::fail<Exception>(places_(line()), ": ", cause...);
    }

private:
    static constexpr std::size_t row_column = std::numeric_limits<std::size_t>::max();

    [[nodiscard]] std::size_t position(std::string_view wanted,
                                       const std::vector<std::string>& header,
                                       std::string_view table) const {
        return column_position(wanted, header, source_.format.header, table);
    }

    [[nodiscard]] std::string_view row_text() const {
        char* text = row_text_.data();
        return {text, std::to_chars(text, text + row_text_.size(), number()).ptr};
    }

    void open_first_part() {
        for (const std::filesystem::path& pattern : source_.files) {
            for (std::filesystem::path& file : source_.storage.expand(pattern)) {
                require<DataError>(std::ranges::find(files_, file) == files_.end(), name_,
                                   ": the part ", file.string(), " is named twice");
                places_.parts.push_back(TableSource{{file}, {}, source_.table}.name());
                files_.push_back(std::move(file));
            }
        }
        while (!open_part()) {
            ++part_;
        }
    }

    void open_kept(const KeptTables& all) {
        const auto found = all.tables.find(name_);
        require<Absent>(found != all.tables.end(), name_, " was not read");
        rows_ = std::make_unique<KeptRows>(found->second, name_);
        places_.parts = {name_, concat("the new rows of ", name_)};
        has_lines_ = false;
    }

    void open_packed(const PackedTables& all) {
        const auto found = all.tables.find(source_.key());
        require<Absent>(found != all.tables.end(), "cannot read ", name_,
                        ": there is no such file");
        rows_ = std::make_unique<PackedRows>(found->second, name_);
        places_.parts = found->second.head.parts;
        has_lines_ = found->second.head.has_lines;
    }

    void start_keeping() {
        for (const std::string& wanted : wanted_) {
            if (const std::size_t own = column(wanted); !keeper_->loaded->columns.contains(own)) {
                keeping_[own].type = type(own);
            }
        }
    }

    void finish_keeping() {
        if (keeper_ != nullptr) {
            auto& columns = keeper_->loaded->columns;
            require<DataError>(columns.empty() || keeper_->rows() == rows_read_, name_,
                               " changed while it was read");
            keeper_->changes = RowChanges<KeptTable::Row>(rows_read_);
            columns.merge(keeping_);
        }
    }

    void start() {
        header_ = rows_->header();
        semicolons_ = rows_->has_semicolons();
        for (const std::string& wanted : wanted_) {
            rows_->need(position(wanted, header_, rows_->name()));
        }
    }

    /// It is decoded once for all the entries that name it.
    [[nodiscard]] const ColumnTable& parquet_table(const std::filesystem::path& file) const {
        std::shared_ptr<void>& kept = source_.storage.kept_open(file);
        kept = kept ? kept : std::make_shared<ColumnTable>(read_parquet(file));
        return *static_cast<const ColumnTable*>(kept.get());
    }

    /// False for a part without any text, as Spark writes them, unless all parts are so.
    bool open_part() {
        const std::filesystem::path& file = files_[part_];
        const Storage& storage = source_.storage;
        const std::string& name = places_.parts[part_];
        has_lines_ = false;
        if (const auto* cells = storage.held<TextTable>(file)) {
            rows_ = std::make_unique<MemoryRows>(*cells, name);
        } else if (const auto* columns = names_parquet(file) && storage.on_disk(file)
                                             ? &parquet_table(file)
                                             : storage.held<ColumnTable>(file)) {
            auto frame = std::make_unique<ColumnRows>(*columns, name, source_.format.decimal);
            frame_ = frame.get();
            rows_ = std::move(frame);
        } else if (!source_.table.empty()) {
            const auto tables = database_tables(file, storage);
            auto own = std::ranges::find(tables, source_.table);
            own = own != tables.end() ? own : std::ranges::find_if(tables, [&](auto& other) {
                return same_letters(other, source_.table);
            });
            require<Absent>(own != tables.end(), file.string(), " has no table '", source_.table,
                            "'; its tables are ", join(tables));
            rows_ = query_rows(
                {file, table_query(file, *own, storage), name, source_.format.decimal}, storage);
            collated_keys_ = collated_keys(file, *own, storage);
        } else {
            has_lines_ = true;
            std::string bytes = is_postgres(file.string()) ? "" : storage.read(file);
            require<DataError>(
                !bytes.starts_with("PAR1") || !bytes.ends_with("PAR1"), name,
                " is in Parquet, so it must be a file on the disk whose name ends in .parquet");
            if (is_postgres(file.string()) || bytes.starts_with(sqlite_magic)) {
                detail::fail<DataError>(name, R"( is a database; say which "table" to read: )",
                                        join(database_tables(file, storage)));
            }
            if (bytes.find_first_not_of("\r\n") == std::string::npos &&
                (!header_.empty() || part_ + 1 < std::ssize(files_))) {
                return false;
            }
            rows_ = std::make_unique<TextRows>(std::move(bytes), name, wanted_, source_.format);
        }
        return true;
    }

    bool next_part() {
        if (part_ + 1 >= std::ssize(files_)) {
            return false;
        }
        std::ranges::copy(rows_->notes(), std::back_inserter(earlier_notes_));
        static const TextTable no_rows;
        frame_ = nullptr;
        rows_ =
            std::make_unique<MemoryRows>(no_rows, "");  // frees the text before the next is read
        ++part_;
        moves_.clear();
        if (!open_part()) {
            return true;
        }
        for (const std::string& wanted : wanted_) {
            const std::size_t in_part = position(wanted, rows_->header(), rows_->name());
            rows_->need(in_part);
            if (source_.format.header && rows_->header() != header_) {
                moves_.emplace_back(column(wanted), in_part);
            }
        }
        moved_.assign(header_.size(), {});
        return true;
    }

    TableSource source_;
    std::string name_;
    std::vector<std::string> wanted_;
    std::vector<std::filesystem::path> files_;
    Places places_;
    Index part_ = 0;
    std::unique_ptr<Rows> rows_;
    ColumnRows* frame_ = nullptr;  // rows_, if they are of that kind

    KeptTable* keeper_ = nullptr;  // which gets `keeping_` at the end
    std::map<std::size_t, KeptColumn> keeping_;
    std::vector<std::string> collated_keys_;
    std::vector<std::string> header_;
    bool semicolons_ = false;
    bool has_lines_ = true;
    std::span<const std::string_view> cells_;
    std::vector<std::pair<std::size_t, std::size_t>> moves_;  // where this part's columns belong
    std::vector<std::string_view> moved_;
    bool counts_rows_ = false;
    Index rows_read_ = 0;
    Index calls_ = 0;  // of next
    mutable std::array<char, 20> row_text_{};
    std::vector<std::string> earlier_notes_;
};

}  // namespace hgnn::detail
