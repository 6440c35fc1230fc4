// The rows of delimited text: finds the separator, the header and the comment lines.
#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/formats/detail/tokenizer.hpp"
#include "hgnn/tables/number_reader.hpp"
#include "hgnn/tables/rows.hpp"

namespace hgnn::detail {

/// The number, from 1, that names a column of a table without a header.
inline std::size_t column_number(std::string_view wanted, std::string_view table) {
    const std::size_t number = parse<std::size_t>(wanted).value_or(0);
    require<DataError>(number >= 1 && number <= Tokenizer::most_cells, table,
                       " has no header, so its columns are numbered from 1; '", wanted,
                       "' is not such a number");
    return number;
}

/// The names in `wanted` that are not among `cells`, in any letter case.
inline std::vector<std::string> missing_columns(std::vector<std::string> wanted,
                                                std::span<const std::string_view> cells) {
    std::erase_if(wanted, [&](const std::string& name) {
        return std::ranges::any_of(cells,
                                   [&](auto cell) { return same_letters(cell, trim(name)); });
    });
    return wanted;
}

/// The first of some cells, for a message.
inline std::string first_cells(std::span<const std::string_view> cells) {
    constexpr std::size_t most_shown = 30;
    std::vector<std::string> shown(std::min(most_shown, cells.size()));
    std::ranges::transform(cells.first(shown.size()), shown.begin(), excerpt);
    return join(shown);
}

/// The header is the first line that names all the wanted columns, in any letter case. Lines above
/// it are titles. Unless the format says what starts a comment, a line that starts with # or % is
/// one where it cannot be a row like the others; so hashtags and colours stay ids.
class TextRows : public Rows {
public:
    TextRows(std::string bytes, std::string name, const std::vector<std::string>& wanted,
             TableFormat format)
        : Rows(std::move(name)),
          text_(utf8_text(std::move(bytes), this->name())),
          format_(std::move(format)),
          rows_(format_.header ? find_header(wanted) : find_separator(wanted)) {
        if (Tokenizer ahead = rows_; first_unmarked(ahead)) {
            starts_with_number_ = parse<double>(ahead.cells()[0]).has_value();
        }
    }

    bool next() override {
        while (rows_.next(
            [&](std::string_view rest) { return is_marked(rest) && is_comment(rest); })) {
            if (format_.header && std::ranges::equal(rows_.cells(), header())) {
                note_once(repeated_header_, "the header is repeated; such rows are skipped");
                continue;
            }
            if (rows_.last_line() > rows_.line() && !long_row_) {
                note_once(
                    long_row_,
                    concat(
                        "a quoted cell runs on to line ", rows_.last_line(),
                        R"(, and maybe others span lines too; if the quotes are plain text, set "quotes": false)"));
            }
            check_width();
            set_row(rows_.cells(), rows_.line());
            return true;
        }
        return false;
    }

    void need(std::size_t column) override {
        needed_ =
            std::max(needed_, (format_.short_rows ? std::min<std::size_t>(column, 1) : column) + 1);
    }

    [[nodiscard]] bool has_semicolons() const override { return rows_.separator() == ";"; }

private:
    static constexpr Index lines_searched = 100;

    struct Candidate {
        std::pair<std::size_t, std::size_t> merit;  // columns found, and cells
        std::size_t offset;
        Index line;
        std::string separator;
        std::string complaint;
    };

    [[nodiscard]] std::vector<std::string> separators() const {
        return format_.separator.empty() ? std::vector<std::string>{"\t", ";", ","}
                                         : std::vector{format_.separator};
    }

    /// Whether the text starts with what may start a comment.
    [[nodiscard]] bool is_marked(std::string_view text) const {
        return format_.comment ? !format_.comment->empty() && text.starts_with(*format_.comment)
                               : text.starts_with('#') || text.starts_with('%');
    }

    /// Whether the mark stands apart from what follows, as it does in no hashtag.
    static bool mark_stands_apart(std::string_view line) {
        return line.size() == 1 || line[1] == ' ' || line[1] == line[0];
    }

    bool is_comment(std::string_view rest) {
        if (format_.comment) {
            return true;
        }
        const std::string_view line = rest.substr(0, rest.find_first_of("\r\n"));
        Tokenizer alone(line, name(), rows_.separator(), format_.quoting());
        const std::size_t cells = advance(alone) ? alone.cells().size() : 0;
        const bool leading = !format_.header && width_ == 0;
        const bool apart = mark_stands_apart(line);
        if (!apart && (cells == 0 || is_missing_number(alone.cells()[0]))) {
            return false;  // a quoted cell that runs on, or a spreadsheet's #N/A
        }
        const std::size_t expected = format_.header ? header().size() : width_;
        const bool comment =
            apart ? leading || cells != expected ||
                        (starts_with_number_ &&
                         alone.cells()[0].find_first_not_of("#%") != std::string_view::npos)
                  : cells < needed_ || (leading && starts_with_number_);
        if (!comment && apart && !std::exchange(marked_rows_, true)) {
            note(
                rows_.last_line() + 1,
                concat(
                    R"(this line and any like it are read as rows; if they are comments, set "comment": ")",
                    line[0], '"'));
        }
        if (comment && !std::exchange(comments_, true)) {
            note(rows_.last_line() + 1,
                 concat("this line and any like it are skipped as comments; to be sure, set "
                        R"("comment": ")",
                        line[0], "\" or false"));
        }
        return comment;
    }

    /// Reads a record. False also where the text does not tokenize that way.
    static bool advance(Tokenizer& reader, const auto&... skip) {
        try {
            return reader.next(skip...);
        } catch (const DataError&) {
            return false;
        }
    }

    bool first_unmarked(Tokenizer& reader) const {
        return advance(reader, [&](std::string_view rest) { return is_marked(rest); });
    }

    [[nodiscard]] Tokenizer reader_at(std::size_t offset, Index line, std::string separator) const {
        return {std::string_view(text_).substr(offset), name(), std::move(separator),
                format_.quoting(), line};
    }

    Tokenizer find_header(const std::vector<std::string>& wanted) {
        const auto complete = [&](const Candidate& found) {
            return found.merit.second > 0 && found.merit.first == wanted.size();
        };
        Candidate best = best_header(wanted, false);
        if (!complete(best)) {  // NumPy and SNAP write the header as a comment
            const Candidate marked = best_header(wanted, true);
            require<Absent>(complete(marked), name(), ":", best.line, ": ", best.complaint);
            best = marked;
        }
        Tokenizer above(std::string_view(text_).substr(0, best.offset), name(), "", Quoting::none);
        const auto stated_comment = [&](auto rest) { return format_.comment && is_marked(rest); };
        if (above.next(stated_comment) && above.line() < best.line) {
            note(best.line, "this is the header; the lines above it are skipped");
        }
        Tokenizer reader = reader_at(best.offset, best.line, best.separator);
        reader.next();
        set_header({reader.cells().begin(), reader.cells().end()});
        return reader;
    }

    /// The first line with all the wanted columns, or the closest. With `marked`, only lines that
    /// start as comments are tried, from after their mark.
    [[nodiscard]] Candidate best_header(const std::vector<std::string>& wanted, bool marked) const {
        Candidate best{{0, 0}, 0, 1, ",", "the file is empty"};
        std::size_t offset = 0;
        for (Index line = 1; line <= lines_searched && offset < text_.size(); ++line) {
            const bool has_mark = is_marked(std::string_view(text_).substr(offset));
            const bool tried = marked ? has_mark : !(has_mark && format_.comment);
            const std::size_t start = offset + (marked ? format_.comment.value_or("#").size() : 0);
            for (const std::string& separator : tried ? separators() : std::vector<std::string>()) {
                Tokenizer reader = reader_at(start, line, separator);
                if (!advance(reader) || reader.line() != line) {
                    continue;
                }
                const auto missing = missing_columns(wanted, reader.cells());
                const std::pair merit(wanted.size() - missing.size(), reader.cells().size());
                if (merit.first > best.merit.first ||
                    (merit > best.merit && (line == best.line || merit.first == 0))) {
                    best = {merit, start, line, separator,
                            concat("no header with the column '", join(missing, "', '"),
                                   "' in the first ", lines_searched,
                                   " lines; the closest line has ", first_cells(reader.cells()))};
                }
            }
            if (best.merit.second > 0 && best.merit.first == wanted.size()) {
                break;
            }
            offset = std::min(text_.find_first_of("\r\n", offset), text_.size());
            offset += text_.compare(offset, 2, "\r\n") == 0 ? 2 : 1;
        }
        return best;
    }

    [[nodiscard]] Tokenizer find_separator(const std::vector<std::string>& wanted) const {
        std::size_t last = 1;
        for (const std::string& column : wanted) {
            last = std::max(last, column_number(column, name()));
        }
        const auto too_few = [&](const std::string& separator) {
            Tokenizer reader = reader_at(0, 1, separator);
            if (!first_unmarked(reader)) {  // every row may start with a hashtag
                reader = reader_at(0, 1, separator);
                if (!advance(reader, [&](std::string_view rest) {
                        return is_marked(rest) && mark_stands_apart(rest);
                    })) {
                    return true;
                }
            }
            return reader.cells().size() < std::max<std::size_t>(last, 2);
        };
        std::vector<std::string> fitting = separators();
        std::erase_if(fitting, too_few);
        // A tab is hardly ever text, but either of the others may be.
        require<DataError>(
            join(fitting, "") != ";,", name(),
            R"(:1: both ; and , could separate the columns; set "separator" in the manifest)");
        const bool spaces = format_.separator.empty() && last > 1 && !too_few(" ");
        fitting.push_back(spaces ? " " : separators()[0]);
        return reader_at(0, 1, fitting[0]);
    }

    /// A stray separator shifts the cells after it, so a row must not be longer than it should be.
    /// Blank cells past the header are a habit of some writers, but then the first row has them
    /// too.
    void check_width() {
        const std::size_t size = rows_.cells().size();
        if (width_ == 0) {
            width_ = std::max(size, header().size());
        }
        const std::size_t expected = format_.header ? header().size() : width_;
        const auto extra = std::span(rows_.cells()).subspan(std::min(size, expected));
        if (size < needed_) {
            rows_.fail("the row has ", size, size == 1 ? " cell" : " cells", ", but column ",
                       needed_, " is needed; it starts with ", excerpt(rows_.cells()[0]));
        }
        if (format_.ragged) {
            return;
        }
        if (size > width_ || std::ranges::any_of(extra, [](auto cell) { return !cell.empty(); })) {
            rows_.fail("the row has ", size, " cells and the ",
                       format_.header ? "header" : "first row", " has ", expected,
                       "; a cell that holds the separator must be in quotes",
                       rows_.escape_advice());
        }
        if (size < expected) {
            note_once(short_row_,
                      "this row and maybe others lack cells at the end, in unused columns");
        }
    }

    void note_once(bool& noted, std::string_view what) {
        if (!std::exchange(noted, true)) {
            note(rows_.line(), what);
        }
    }

    std::string text_;
    TableFormat format_;
    Tokenizer rows_;
    std::size_t needed_ = 0;
    std::size_t width_ = 0;
    bool starts_with_number_ = false;  // the first row that has no mark
    bool comments_ = false;
    bool marked_rows_ = false;
    bool repeated_header_ = false;
    bool short_row_ = false;
    bool long_row_ = false;
};

}  // namespace hgnn::detail
