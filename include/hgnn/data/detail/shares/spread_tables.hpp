// Tables that a team has read together. Each member holds the pieces that it read, on its disk. So
// a file is cut into cells once, however often its rows are gone through.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <iterator>
#include <map>
#include <numeric>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/data/detail/shares/file_pieces.hpp"
#include "hgnn/data/detail/shares/pooled_files.hpp"
#include "hgnn/formats/detail/scratch_file.hpp"

namespace hgnn::detail {

/// Opens a table of `tables`, as its `source` describes it.
inline Table open_packed(const PackedTables& tables, TableSource source,
                         std::vector<std::string> wanted = {}) {
    source.storage.packed = &tables;
    return {std::move(source), std::move(wanted)};
}

/// All members make the same calls.
class SpreadTables {
public:
    struct Facts {
        TableSource source{};
        TableHead head{};
        Index rows = 0;
        Index bytes = 0;  ///< about those of its packed rows, and the same however it was cut
        /// By column, a part that lacks it.
        std::map<std::size_t, std::string> lacking{};
    };

    explicit SpreadTables(const Team& team) : team_(team) {}

    [[nodiscard]] const Team& team() const { return team_; }
    [[nodiscard]] const std::vector<Facts>& all() const { return tables_; }
    [[nodiscard]] const Facts& operator[](std::size_t table) const { return tables_[table]; }
    /// What was passed over or guessed.
    [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }

    [[nodiscard]] std::optional<std::size_t> find(const TableSource& source) const {
        const auto found = numbers_.find(source.key());
        return found != numbers_.end() ? std::optional(found->second) : std::nullopt;
    }

    [[nodiscard]] Index bytes() const {
        Index sum = 0;
        for (const Facts& table : tables_) {
            sum += table.bytes;
        }
        return sum;
    }

    /// Reads a table, unless it is there. The header must have the `wanted` columns.
    void add(const TableSource& source, const std::vector<std::string>& wanted) {
        if (!numbers_.try_emplace(source.key(), tables_.size()).second) {
            return;
        }
        Facts& table = tables_.emplace_back(Facts{source});
        const std::vector<PooledFile> files = pool_matches(team_, source.files);
        std::vector<FilePieces> readers;
        for (const PooledFile& file : files) {
            const TableSource part{{file.path}, source.format, source.table, source.storage};
            readers.emplace_back(part, wanted);
            table.head.parts.push_back(part.name());
        }
        const std::vector<Piece> pieces = deal(files, readers, !source.table.empty());
        stretches_.emplace_back();
        std::vector<std::pair<std::size_t, PieceFacts>> found;
        std::set<std::string> told;
        for (std::size_t n = 0; n < pieces.size(); ++n) {
            if (pieces[n].reader == team_.rank()) {
                found.emplace_back(n, read(pieces[n], n, readers[pieces[n].part], told));
            }
        }
        found = joined(team_, found);
        std::ranges::sort(found, {}, &std::pair<std::size_t, PieceFacts>::first);
        number_rows(pieces, found);

        table.bytes = total_of(team_, table.bytes);
    }

    /// The tables without any rows.
    [[nodiscard]] PackedTables heads() const {
        PackedTables empty;
        for (const Facts& table : tables_) {
            empty.tables[table.source.key()].head = table.head;
        }
        return empty;
    }

    /// Calls visit(tables) with this member's rows of one table, some at a time.
    void scan(std::size_t table, const std::function<void(const PackedTables&)>& visit) const {
        PackedTables some;
        PackedTable& rows = some.tables[tables_[table].source.key()];
        rows.head = tables_[table].head;
        for (const Stretch& stretch : stretches_[table]) {
            rows.bytes.clear();
            scratch_.append_to(rows.bytes, stretch.place);
            rows.first_number = stretch.first_number;
            rows.first_place = stretch.first_place;
            rows.columns = stretch.columns;
            visit(some);
        }
    }

    /// The rows of all members that keep(row) holds for, with the `used` columns.
    [[nodiscard]] std::string gathered(std::size_t table,
                                       const std::function<bool(const Table&)>& keep = {},
                                       std::span<const char> used = {}) const {
        std::string own;
        scan(table, [&](const PackedTables& some) {
            for (Table rows = open_packed(some, tables_[table].source); rows.next();) {
                if (!keep || keep(rows)) {
                    pack_row(own, rows.number(), rows.line(), rows.cells(), used);
                }
            }
        });
        std::string all;
        for (const std::string& some : from_all(team_, own)) {
            all += some;
        }
        return all;
    }

    std::map<std::string, Index> counted;  ///< what TableKeys::distinct has found, for any manifest

private:
    static constexpr Index at_once = 16 << 20;  // bytes

    struct Piece {
        std::size_t part;
        Index first;
        Index last;
        int reader;
    };

    struct Stretch {
        ScratchFile::Place place;
        std::size_t piece;
        Index first_number = 0;
        Index first_place = 0;
        std::vector<std::size_t> columns{};
    };

    /// Each piece goes to the one of its readers that has least so far. One member reads all of a
    /// database, so that its tables are of one moment.
    std::vector<Piece> deal(const std::vector<PooledFile>& files, std::vector<FilePieces>& readers,
                            bool database) {
        Index size = 1;
        for (const PooledFile& file : files) {
            size += file.size;
        }
        const Index bytes = divide_up(size, team_.size() * divide_up(size, team_.size() * at_once));
        std::vector<std::pair<std::size_t, std::vector<Index>>> cuts;
        for (std::size_t part = 0; part < files.size(); ++part) {
            if (files[part].first_reader() == team_.rank()) {
                cuts.emplace_back(part, readers[part].cuts(files[part].size, bytes));
            }
        }
        cuts = joined(team_, cuts);
        std::ranges::sort(cuts);
        std::vector<Piece> pieces;
        std::vector<Index> loads(team_.size());
        for (const auto& [part, own] : cuts) {
            for (std::size_t n = 1; n < own.size(); ++n) {
                const int reader = std::ranges::min(files[part].readers, {}, [&](int member) {
                    return database ? 0 : loads[member];
                });
                loads[reader] += 1 + files[part].size / (std::ssize(own) - 1);
                pieces.push_back({part, own[n - 1], own[n], reader});
            }
        }
        return pieces;
    }

    PieceFacts read(const Piece& piece, std::size_t number, FilePieces& file,
                    std::set<std::string>& told) {
        std::string bytes;
        const auto store = [&] {
            stretches_.back().push_back({scratch_.add(bytes), number});
            bytes.clear();
        };
        PieceFacts facts =
            file.read(piece.first, piece.last, told, [&](Index row, Index line, auto cells) {
                constexpr Index of_row = 8;
                tables_.back().bytes += std::transform_reduce(
                    cells.begin(), cells.end(), of_row, std::plus(),
                    [](std::string_view cell) { return std::ssize(cell) + 1; });
                if (pack_row(bytes, row, line, cells); std::ssize(bytes) > 2 * at_once) {
                    store();
                }
            });
        store();
        return facts;
    }

    /// The table has the columns of its first part, and the others are matched to it by name.
    void number_rows(const std::vector<Piece>& pieces,
                     const std::vector<std::pair<std::size_t, PieceFacts>>& found) {
        Facts& table = tables_.back();
        const auto first =
            std::ranges::find_if(found, [](const auto& own) { return !own.second.blank; });
        require<Absent>(first != found.end(), table.source.name(), ": the file is empty");
        table.head.parts = std::exchange(table.head, first->second.head).parts;
        std::set<std::string> told;
        auto stretch = stretches_.back().begin();
        Index line = 0;
        for (const auto& [n, facts] : found) {
            line = pieces[n].first > 0
                       ? line
                       : static_cast<Index>(pieces[n].part) * Places::lines_per_part;
            std::vector<std::size_t> columns;
            const std::vector<std::string>& own = facts.head.header;
            for (std::size_t at = 0;
                 !facts.blank && own != table.head.header && at < table.head.header.size(); ++at) {
                const auto same = std::ranges::find_if(
                    own, [&](auto& name) { return same_letters(name, table.head.header[at]); });
                columns.push_back(same != own.end() ? same - own.begin() : std::string::npos);
                if (same == own.end()) {
                    table.lacking[at] = table.head.parts[pieces[n].part];
                }
            }
            for (; stretch != stretches_.back().end() && stretch->piece == n; ++stretch) {
                *stretch = {stretch->place, n, table.rows, line, columns};
            }
            table.rows += facts.rows;
            line += facts.lines;
            std::ranges::copy_if(facts.notes, std::back_inserter(notes_),
                                 [&](const std::string& note) {
                                     return told.insert(FilePieces::without_place(note)).second;
                                 });
        }
    }

    const Team& team_;
    ScratchFile scratch_;
    std::vector<Facts> tables_;
    std::vector<std::vector<Stretch>> stretches_;  // by table
    std::map<std::string, std::size_t> numbers_;
    std::vector<std::string> notes_;
};

}  // namespace hgnn::detail
