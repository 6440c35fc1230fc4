// The table reader: finds the separator and the header, and hands out rows by column name.
#pragma once

#include <algorithm>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/formats/detail/number_reader.hpp"
#include "hgnn/formats/detail/tokenizer.hpp"
#include "hgnn/formats/detail/utf8.hpp"
#include "hgnn/formats/file.hpp"

namespace hgnn::detail {

struct TableFormat {
    char separator = 0;  ///< 0: the one of tab, semicolon and comma that yields the wanted columns
    bool header = true;  ///< without one, the columns are named "1", "2" and so on
    bool quotes = true;
    bool ragged = false;                 ///< rows may be longer than the first
    char decimal = 0;                    ///< 0: see NumberReader
    std::vector<std::string> missing{};  ///< cells that count as blank
};

/// The header is the first line that names all the wanted columns, in any letter case. Lines above
/// it are titles. Whatever is passed over is listed by report().
class Table {
public:
    Table(const std::filesystem::path& path, const std::vector<std::string>& wanted,
          const TableFormat& format = {})
        : Table(read_file(path), path.string(), wanted, format) {}

    Table(std::string bytes, std::string name, const std::vector<std::string>& wanted,
          const TableFormat& format)
        : name_(std::move(name)),
          text_(utf8_text(std::move(bytes), name_)),
          format_(format),
          rows_(format.header ? find_header(wanted) : find_separator(wanted)) {
        if (format.header) {
            header_.assign(rows_.cells().begin(), rows_.cells().end());
        }
        for (const std::string& column_name : wanted) {
            needed_ = std::max(needed_, column(column_name) + 1);
        }
    }
    Table(const Table&) = delete;
    Table& operator=(const Table&) = delete;
    ~Table() = default;

    /// The position of a wanted column. An exact match wins over one in another case.
    [[nodiscard]] std::size_t column(std::string_view wanted) const {
        if (!format_.header) {
            return number_of(wanted) - 1;
        }
        const bool exact = std::ranges::count(header_, trim(wanted)) > 0;
        const auto matches = [&](std::string_view name) {
            return exact ? name == trim(wanted) : same_letters(name, trim(wanted));
        };
        require<DataError>(std::ranges::count_if(header_, matches) == 1, name_,
                           ": the header has more than one column named '", wanted, "'");
        return std::ranges::find_if(header_, matches) - header_.begin();
    }

    /// Moves to the next row. False at the end.
    bool next() {
        while (rows_.next()) {
            if (format_.header && std::ranges::equal(rows_.cells(), header_)) {
                note_once(repeated_header_, "the header is repeated; such rows are skipped");
                continue;
            }
            if (rows_.last_line() > line()) {
                note_once(
                    long_row_,
                    concat(
                        "a quoted cell runs on to line ", rows_.last_line(),
                        R"(, and maybe others span lines too; if the quotes are plain text, set "quotes": false)"));
            }
            check_width();
            return true;
        }
        return false;
    }

    /// The trimmed cell, or a blank past the end of the row. Valid until next().
    [[nodiscard]] std::string_view operator[](std::size_t column) const {
        const std::string_view cell = column < rows_.cells().size() ? rows_.cells()[column] : "";
        return std::ranges::find(format_.missing, cell) == format_.missing.end() ? cell : "";
    }

    /// The cells of the current row.
    [[nodiscard]] std::size_t width() const { return rows_.cells().size(); }

    [[nodiscard]] const std::string& name() const { return name_; }
    [[nodiscard]] const std::vector<std::string>& header() const { return header_; }
    [[nodiscard]] NumberReader number_reader() const {
        return {name_, rows_.separator(), format_.decimal};
    }
    [[nodiscard]] Index line() const { return rows_.line(); }
    /// Adds what was passed over to `notes`, unless an earlier reading of the file has.
    void report(std::vector<std::string>& notes) const {
        for (const std::string& note : notes_) {
            if (std::ranges::find(notes, note) == notes.end()) {
                notes.push_back(note);
            }
        }
    }

    /// Throws a DataError that names the file and the line of the current row.
    template <class... Parts>
    [[noreturn]] void fail(const Parts&... cause) const {
        rows_.fail(cause...);
    }

private:
    static constexpr Index lines_searched = 100;

    [[nodiscard]] std::string separators() const {
        return format_.separator != 0 ? std::string(1, format_.separator) : "\t;,";
    }

    [[nodiscard]] std::size_t number_of(std::string_view wanted) const {
        const std::size_t number = parse<std::size_t>(wanted).value_or(0);
        require<DataError>(number >= 1, name_,
                           " has no header, so its columns are numbered from 1; '", wanted,
                           "' is not such a number");
        return number;
    }

    /// A reader that has read one record, or none where the text does not tokenize that way.
    [[nodiscard]] std::optional<Tokenizer> probe(std::size_t offset, Index line,
                                                 char separator) const {
        std::optional<Tokenizer> reader(std::in_place, std::string_view(text_).substr(offset),
                                        name_, separator, format_.quotes, line);
        try {
            if (!reader->next()) {
                reader.reset();
            }
        } catch (const DataError&) {
            reader.reset();
        }
        return reader;
    }

    Tokenizer find_header(const std::vector<std::string>& wanted) {
        struct Candidate {
            std::pair<std::size_t, std::size_t> merit;  // columns found, and cells
            std::size_t offset;
            Index line;
            char separator;
            std::string complaint;
        };
        Candidate best{{0, 0}, 0, 1, ',', "the file is empty"};
        std::size_t offset = 0;
        for (Index line = 1; line <= lines_searched && offset < text_.size(); ++line) {
            for (const char separator : separators()) {
                const auto reader = probe(offset, line, separator);
                if (!reader || reader->line() != line) {
                    continue;
                }
                const auto missing = missing_columns(wanted, reader->cells());
                const std::pair merit(wanted.size() - missing.size(), reader->cells().size());
                if (merit.first > best.merit.first ||
                    (merit > best.merit && (line == best.line || merit.first == 0))) {
                    best = {merit, offset, line, separator, complain(missing, *reader)};
                }
            }
            if (best.merit.second > 0 && best.merit.first == wanted.size()) {
                if (text_.find_first_not_of(" \t\r\n") < offset) {
                    notes_.push_back(concat(
                        name_, ":", line, ": this is the header; the lines above it are skipped"));
                }
                Tokenizer reader(std::string_view(text_).substr(offset), name_, best.separator,
                                 format_.quotes, line);
                reader.next();
                return reader;
            }
            offset = std::min(text_.find_first_of("\r\n", offset), text_.size());
            offset += text_.compare(offset, 2, "\r\n") == 0 ? 2 : 1;
        }
        detail::fail<DataError>(name_, ":", best.line, ": ", best.complaint);
    }

    static std::vector<std::string> missing_columns(std::vector<std::string> wanted,
                                                    const std::vector<std::string_view>& cells) {
        std::erase_if(wanted, [&](const std::string& name) {
            return std::ranges::any_of(cells,
                                       [&](auto cell) { return same_letters(cell, trim(name)); });
        });
        return wanted;
    }

    static std::string complain(const std::vector<std::string>& missing, const Tokenizer& reader) {
        constexpr std::size_t most_shown = 30;
        std::vector<std::string> shown;
        for (std::size_t n = 0; n < std::min(most_shown, reader.cells().size()); ++n) {
            shown.push_back(excerpt(reader.cells()[n]));
        }
        return concat("no header with the column '", join(missing, "', '"), "' in the first ",
                      lines_searched, " lines; the closest line has ", join(shown));
    }

    [[nodiscard]] Tokenizer find_separator(const std::vector<std::string>& wanted) const {
        std::size_t columns = 2;
        for (const std::string& name : wanted) {
            columns = std::max(columns, number_of(name));
        }
        std::string fitting = separators();
        const auto too_few = [&](char separator) {
            const auto reader = probe(0, 1, separator);
            return !reader || reader->cells().size() < columns;
        };
        std::erase_if(fitting, too_few);
        // A tab is hardly ever text, but either of the others may be.
        require<DataError>(
            fitting != ";,", name_,
            R"(:1: both ; and , could separate the columns; set "separator" in the manifest)");
        const bool several =
            std::ranges::any_of(wanted, [&](auto& name) { return number_of(name) > 1; });
        fitting += format_.separator == 0 && several && !too_few(' ') ? ' ' : separators()[0];
        return {text_, name_, fitting[0], format_.quotes};
    }

    /// A stray separator shifts the cells after it, so a row must not be longer than it should be.
    /// Blank cells past the header are a habit of some writers, but then the first row has them
    /// too.
    void check_width() {
        const std::size_t size = rows_.cells().size();
        if (width_ == 0) {
            width_ = std::max(size, header_.size());
        }
        const std::size_t expected = format_.header ? header_.size() : width_;
        const auto extra = std::span(rows_.cells()).subspan(std::min(size, expected));
        if (size < needed_) {
            fail("the row has ", size, size == 1 ? " cell" : " cells", ", but column ", needed_,
                 " is needed; it starts with ", excerpt(rows_.cells()[0]));
        }
        if (format_.ragged) {
            return;
        }
        if (size > width_ || std::ranges::any_of(extra, [](auto cell) { return !cell.empty(); })) {
            fail("the row has ", size, " cells and the ", format_.header ? "header" : "first row",
                 " has ", expected, "; a cell that holds the separator must be in quotes");
        }
        if (size < expected) {
            note_once(short_row_,
                      "this row and maybe others lack cells at the end, in unused columns");
        }
    }

    void note_once(bool& noted, std::string_view what) {
        if (!std::exchange(noted, true)) {
            notes_.push_back(concat(name_, ":", line(), ": ", what));
        }
    }

    std::string name_;
    std::string text_;
    TableFormat format_;
    std::vector<std::string> notes_;
    Tokenizer rows_;
    std::vector<std::string> header_;
    std::size_t needed_ = 0;
    std::size_t width_ = 0;
    bool repeated_header_ = false;
    bool short_row_ = false;
    bool long_row_ = false;
};

}  // namespace hgnn::detail
