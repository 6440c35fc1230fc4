// One part of a table, whatever holds it: text, a database or memory.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/core/matrix.hpp"
#include "hgnn/formats/detail/tokenizer.hpp"
#include "hgnn/formats/detail/utf8.hpp"
#include "hgnn/formats/memory_files.hpp"

namespace hgnn::detail {

/// A table or a column that is not there.
class Absent : public DataError {
public:
    using DataError::DataError;
};

struct TableFormat {
    std::string
        separator{};     ///< empty: the one of tab, semicolon and comma that yields the columns
    bool header = true;  ///< without one, the columns are named "1", "2" and so on
    bool quotes = true;
    bool ragged = false;                 ///< rows may be longer than the first
    char decimal = 0;                    ///< 0: see NumberReader
    std::vector<std::string> missing{};  ///< cells that count as blank
    std::optional<std::string>
        comment{};              ///< starts a comment line; empty: nothing does; none: see TextRows
    bool short_rows = false;    ///< a row may end after its second cell, whichever are wanted
    bool escapes = false;       ///< in quotes, a backslash may stand before a quote or a backslash
    std::string date_format{};  ///< for parse_date; empty: as each column shows
    std::string zone{};         ///< for parse_zone: that of the times that name none

    [[nodiscard]] Quoting quoting() const {
        if (!quotes) {
            return Quoting::none;
        }
        return escapes ? Quoting::backslashes : Quoting::doubled;
    }
};

/// Trims a cell that did not come from a text, which is checked as a whole.
inline std::string_view checked_cell(std::string_view cell, std::string_view table, Index line) {
    require<DataError>(is_ascii(cell) || is_utf8(cell), table, ":", line,
                       ": the text of a cell is not UTF-8");
    return trim(cell);
}

/// A whole number is written as an integer, so that it joins one. `decimal` is the mark, or 0 for a
/// point. A float past 2^24 keeps its shortest text, which is what a file would have.
template <std::floating_point Number>
std::string real_cell(Number number, char decimal) {
    const bool whole = number == std::floor(number) &&
                       std::abs(number) < (std::same_as<Number, float> ? 0x1p24 : 0x1p63);
    std::string text = whole ? shortest(static_cast<std::int64_t>(number)) : shortest(number);
    std::ranges::replace(text, '.', decimal != 0 ? decimal : '.');
    return text;
}

/// What a table says of a column's cells. A text file says nothing.
enum class CellType : std::uint8_t { unstated, text, category, date };

class Rows {
public:
    explicit Rows(std::string name) : name_(std::move(name)) {}
    Rows(const Rows&) = delete;
    Rows& operator=(const Rows&) = delete;
    virtual ~Rows() = default;

    /// Moves to the next row. False at the end.
    virtual bool next() = 0;

    /// Says that a column will be read. The cells of the others may be left blank.
    virtual void need(std::size_t column) = 0;

    /// Of a column that is needed.
    [[nodiscard]] virtual CellType type(std::size_t /*column*/) const { return CellType::unstated; }

    /// Whether a comma may be a decimal mark, as it is where semicolons divide the cells.
    [[nodiscard]] virtual bool has_semicolons() const { return false; }

    /// That of the current row in the whole table, from 1, where so many rows were read.
    [[nodiscard]] virtual Index number(Index read) const { return read; }

    [[nodiscard]] const std::string& name() const { return name_; }
    [[nodiscard]] const std::vector<std::string>& header() const { return header_; }
    /// Trimmed, and valid until next().
    [[nodiscard]] std::span<const std::string_view> cells() const { return cells_; }
    /// The line of a text, or else the number of the row, from 1.
    [[nodiscard]] Index line() const { return line_; }
    /// What was passed over or guessed.
    [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }

protected:
    void set_header(std::vector<std::string> names) { header_ = std::move(names); }
    void set_checked_header(const std::vector<std::string>& names) {
        header_.resize(names.size());
        std::ranges::transform(names, header_.begin(),
                               [&](const std::string& cell) { return checked(cell, 0); });
    }
    void set_row(std::span<const std::string_view> cells, Index line) {
        cells_ = cells;
        line_ = line;
    }
    void require_column(std::size_t column) const {
        require<DataError>(column < header_.size(), name_, " has ", header_.size(),
                           " columns, but column ", column + 1, " is needed");
    }
    void note(Index line, std::string_view what) {
        notes_.push_back(concat(name_, ":", line, ": ", what));
    }

    [[nodiscard]] std::string_view checked(std::string_view cell, Index line) const {
        return checked_cell(cell, name_, line);
    }

private:
    std::string name_;
    std::vector<std::string> header_;
    std::span<const std::string_view> cells_;
    Index line_ = 0;
    std::vector<std::string> notes_;
};

/// Refers to the table.
class MemoryRows : public Rows {
public:
    MemoryRows(const TextTable& table, std::string name) : Rows(std::move(name)), table_(table) {
        set_checked_header(table.header);
    }

    bool next() override {
        if (line() == std::ssize(table_.rows)) {
            return false;
        }
        const std::vector<std::string>& row = table_.rows[line()];
        const std::size_t width = header().empty() ? table_.rows[0].size() : header().size();
        require<DataError>(row.size() == width && width >= needed_, name(), ":", line() + 1,
                           ": the row has ", row.size(), " cells, expected ",
                           std::max(width, needed_));
        views_.resize(width);
        std::ranges::transform(row, views_.begin(),
                               [&](const std::string& cell) { return checked(cell, line() + 1); });
        set_row(views_, line() + 1);
        return true;
    }

    void need(std::size_t column) override { needed_ = std::max(needed_, column + 1); }

private:
    const TextTable& table_;
    std::vector<std::string_view> views_;
    std::size_t needed_ = 0;
};

/// Names a row of a table that may have several parts. A place is a part and a line in one number.
struct Places {
    static constexpr Index lines_per_part = Index{1} << 40U;

    std::vector<std::string> parts{};

    /// "FILE:LINE".
    [[nodiscard]] std::string operator()(Index place) const {
        return concat(parts.at(place / lines_per_part), ":", place % lines_per_part);
    }
};

}  // namespace hgnn::detail
