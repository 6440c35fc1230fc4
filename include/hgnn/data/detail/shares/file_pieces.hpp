// One file of a table, read in pieces that need not be read by one process, nor fit the memory
// together.
#pragma once

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <functional>
#include <iterator>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "hgnn/tables/table.hpp"

namespace hgnn::detail {

/// Up to the last line that ends outside quotes, or failing that the last.
inline std::string whole_lines(std::string text) {
    std::size_t end = 0;
    bool quoted = false;
    for (std::size_t at = 0; at < text.size(); ++at) {
        quoted = quoted != (text[at] == '"');
        end = !quoted && (text[at] == '\n' || text[at] == '\r') ? at + 1 : end;
    }
    text.resize(end > 0 ? end : text.find_last_of("\r\n") + 1);
    return text;
}

/// Enough of a text to tell its layout.
inline std::string first_text(const std::filesystem::path& file) {
    constexpr int most = 1 << 18;
    std::string text = names_gzip(file) ? "" : read_stretch(file, 0, most);
    if (names_gzip(file)) {
        GzipStream(file).append_to(text, most);
    }
    return text.size() < most ? text : whole_lines(std::move(text));
}

/// What reading a piece found, beside its rows.
struct PieceFacts {
    Index rows = 0;
    Index lines = 0;
    bool blank = false;  ///< a text without a header, as Spark writes them
    TableHead head{};
    std::vector<std::string> notes{};

    static auto members(auto& self) {
        return std::tie(self.rows, self.lines, self.blank, self.head, self.notes);
    }
};

/// A piece goes from one cut to the next: bytes of a text, or rows of Parquet. Anything else is one
/// piece.
class FilePieces {
public:
    /// Is given a row's number and line within the piece, and its cells.
    using Take = std::function<void(Index, Index, std::span<const std::string_view>)>;
    static constexpr Index to_end = -1;

    /// `source` has the one file.
    FilePieces(TableSource source, std::vector<std::string> wanted)
        : source_(std::move(source)), file_(source_.files.at(0)), wanted_(std::move(wanted)) {
        std::erase(wanted_, Table::row_number);
    }

    /// For pieces of about `bytes` of the file's `size`.
    [[nodiscard]] std::vector<Index> cuts(Index size, Index bytes) {
        constexpr Index most_rows = 1 << 20;
        std::vector<Index> all = {0};
        Index count = divide_up(size, bytes);
        if (names_parquet(file_)) {
            const auto rows = static_cast<Index>(read_parquet(file_).rows);
            count = std::max(count, divide_up(rows, most_rows));
            for (Index n = 1; n <= count; ++n) {
                all.push_back(rows * n / count);
            }
            return all;
        }
        const bool cuttable = count > 1 && is_plain_text() && find_opening();
        for (Index n = 1; cuttable && n < count; ++n) {
            if (const Index cut = cut_after(std::max(size * n / count, std::ssize(opening_)));
                cut > all.back() && cut < size) {
                all.push_back(cut);
            }
        }
        all.push_back(is_plain_text() ? size : to_end);
        return all;
    }

    /// `told` are the notes that are known, without their places.
    PieceFacts read(Index first, Index last, std::set<std::string>& told, const Take& take) {
        if (names_parquet(file_)) {
            const MemoryFiles rows = {{file_.string(), read_parquet(file_, first, last)}};
            return read_columns({source_.files, source_.format, "", Storage(&rows)}, take);
        }
        if (!source_.table.empty() || is_postgres(file_.string())) {
            return read_columns(source_, take);
        }
        if (names_gzip(file_)) {
            return read_gzip(told, take);
        }
        if (first > 0) {
            find_opening();
        }
        return read_telling(
            read_stretch(file_, first, last - first), first > 0,
            [&] { return lines_before(first); }, told, take);
    }

    static std::string without_place(const std::string& note) {
        return note.substr(note.find(": ") + 1, 24);
    }

private:
    [[nodiscard]] bool is_plain_text() const {
        return source_.table.empty() && !names_gzip(file_) && !is_postgres(file_.string());
    }

    [[nodiscard]] Table open(std::string text) const {
        return {std::move(text), source_.name(), wanted_, source_.format};
    }

    /// The text up to the second row, which goes before each later piece so that all are read
    /// alike.
    bool find_opening() {
        const std::string text = first_text(file_);
        if (text.find_first_not_of("\r\n") == std::string::npos) {
            return false;
        }
        Table table = open(text);
        opening_width_ = table.next() ? table.width() : 0;
        if (!table.next()) {
            return false;
        }
        opening_lines_ = table.line() - 1;
        std::size_t end = 0;
        for (Index line = 0; line < opening_lines_ && end != std::string::npos; ++line) {
            end = text.find('\n', line == 0 ? 0 : end + 1);
        }
        opening_ = text.substr(0, end + 1);
        return !opening_.empty();
    }

    /// A line may start within a quoted cell, so it takes one from which rows like the first
    /// follow. If that misleads, the piece before ends in an open quote, which is an error.
    [[nodiscard]] Index cut_after(Index place) const {
        constexpr int most_tries = 256;
        const std::string text = read_stretch(file_, place, 1 << 17);
        const std::size_t first = text.find('\n') + 1;
        for (const bool by_quotes : {true, false}) {
            std::size_t start = first;
            for (int tries = 0; start > 0 && tries < most_tries;
                 ++tries, start = text.find('\n', start) + 1) {
                if ((!by_quotes || next_quote_opens(text, start)) &&
                    starts_rows(whole_lines(text.substr(start)))) {
                    return place + static_cast<Index>(start);
                }
            }
        }
        return first > 0 ? place + static_cast<Index>(first) : 0;
    }

    /// A quote that opens a cell follows a separator, and one that closes it comes before one.
    static bool next_quote_opens(std::string_view text, std::size_t start) {
        constexpr std::string_view between = ",;\t|\r\n";
        const std::size_t at = text.find('"', start);
        if (at >= text.size() - 1) {
            return true;
        }
        const bool empty = text[at + 1] == '"' && text.find_first_of(between, at + 2) == at + 2;
        return between.find(text[at - 1]) != between.npos &&
               (empty || (text[at + 1] != '"' && between.find(text[at + 1]) == between.npos));
    }

    [[nodiscard]] bool starts_rows(const std::string& text) const {
        constexpr int enough = 16;
        try {
            Table table = open(opening_ + text);
            for (int rows = 0; rows <= enough && table.next(); ++rows) {
                if (table.width() != opening_width_) {
                    return false;
                }
            }
            return true;
        } catch (const DataError&) {
            return false;
        }
    }

    [[nodiscard]] Index lines_before(Index place) const {
        constexpr Index at_once = 1 << 24;
        Index lines = 0;
        for (Index first = 0; first < place; first += at_once) {
            lines += std::ranges::count(
                read_stretch(file_, first, std::min(at_once, place - first)), '\n');
        }
        return lines;
    }

    /// A packed file is one piece, and yet is read a part at a time.
    PieceFacts read_gzip(std::set<std::string>& told, const Take& take) {
        const bool in_parts = find_opening();
        GzipStream stream(file_);
        PieceFacts all{.blank = true};
        std::string rest;
        for (bool more = true; more;) {
            more = stream.append_to(rest, 1 << 23);
            const std::string text = more ? whole_lines(in_parts ? rest : "") : rest;
            rest.erase(0, text.size());
            const PieceFacts some = read_telling(
                text, !all.blank, [&] { return all.lines; }, told,
                [&](Index row, Index line, auto cells) {
                    take(all.rows + row, all.lines + line, cells);
                });
            all.head = all.blank ? some.head : all.head;
            all.blank = all.blank && some.blank;
            all.rows += some.rows;
            all.lines += some.lines;
            all.notes.insert(all.notes.end(), some.notes.begin(), some.notes.end());
        }
        return all;
    }

    /// Only a message needs the number of lines before a `later` text, so it is read again for one.
    PieceFacts read_telling(const std::string& text, bool later,
                            const std::function<Index()>& lines_before_it,
                            std::set<std::string>& told, const Take& take) const {
        const auto with_places = [&] { return read_text(text, later, lines_before_it(), {}); };
        try {
            PieceFacts facts = read_text(text, later, 0, take);
            std::erase_if(facts.notes, [&](const std::string& note) {
                return !told.insert(without_place(note)).second;
            });
            facts.notes = facts.notes.empty() || !later ? facts.notes : with_places().notes;
            return facts;
        } catch (const DataError&) {
            with_places();
            throw;
        }
    }

    /// Blank lines stand for those of the `earlier` that the opening lacks.
    [[nodiscard]] PieceFacts read_text(const std::string& text, bool later, Index earlier,
                                       const Take& take) const {
        require<DataError>(later || !text.starts_with(sqlite_magic), source_.name(),
                           R"( is a database; say which "table" to read)");
        const Index lines = std::ranges::count(text, '\n');
        if (text.find_first_not_of("\r\n") == std::string::npos) {
            return {.lines = lines, .blank = true};
        }
        const Index opening = later ? opening_lines_ : 0;
        Table table = open((later ? opening_ : "") +
                           std::string(std::max<Index>(earlier - opening, 0), '\n') + text);
        if (later) {
            table.next();
        }
        PieceFacts facts = read_rows(table, opening, take);
        facts.lines = lines;
        return facts;
    }

    [[nodiscard]] PieceFacts read_columns(const TableSource& source, const Take& take) const {
        std::vector<std::string> names = wanted_;
        const std::vector<std::string> header = Table(source, {}).header();
        std::ranges::copy_if(header, std::back_inserter(names), [&](const std::string& name) {
            return !name.empty() && name != Table::row_number &&
                   std::ranges::count(header, name) == 1;
        });
        Table table(source, names);
        std::vector<CellType> types(header.size());
        for (const std::string& name : names) {
            types[table.column(name)] = table.type(table.column(name));
        }
        PieceFacts facts = read_rows(table, 0, take);
        facts.lines = facts.rows;
        facts.head.types = std::move(types);
        return facts;
    }

    static PieceFacts read_rows(Table& table, Index opening_lines, const Take& take) {
        PieceFacts facts{
            .head = {table.header(), {}, table.has_semicolons(), table.origin().has_lines}};
        while (table.next()) {
            if (++facts.rows; take) {
                take(facts.rows, table.line() - opening_lines, table.cells());
            }
        }
        Notes notes;
        table.report(notes);
        facts.notes = notes.all();
        return facts;
    }

    TableSource source_;
    std::filesystem::path file_;
    std::vector<std::string> wanted_;
    std::string opening_;
    Index opening_lines_ = 0;
    std::size_t opening_width_ = 0;
};

}  // namespace hgnn::detail
