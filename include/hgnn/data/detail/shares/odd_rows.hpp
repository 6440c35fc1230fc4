// One word among millions of numbers decides how their column is read, and a sample would miss it.
// So a draft's sample also gets the first row with each kind of cell.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "hgnn/data/detail/shares/table_keys.hpp"

namespace hgnn::detail {

/// The kinds of cells that each column of a table has shown.
class CellKinds {
public:
    /// Whether the row has a new one.
    bool add(const Table& row) {
        seen_.resize(std::max(seen_.size(), row.width()));
        bool fresh = false;
        for (std::size_t column = 0; column < row.width(); ++column) {
            if (const std::uint64_t kind = kind_of(row.cells()[column]);
                std::ranges::find(seen_[column], kind) == seen_[column].end()) {
                seen_[column].push_back(kind);
                fresh = true;
            }
        }
        return fresh;
    }

private:
    static constexpr unsigned digit = 1;
    static constexpr unsigned letter = 2;
    static constexpr unsigned leading_zero = 4;
    static constexpr unsigned other = 8;  // and the higher bits are those of some marks

    /// The classes of its characters. Each mark of a missing value is a kind of its own.
    static std::uint64_t kind_of(std::string_view cell) {
        static constexpr auto classes = [] {
            std::array<std::uint16_t, 256> all{};
            for (std::size_t c = 0; c < all.size(); ++c) {
                const std::size_t mark = std::string_view(".,-:/").find(static_cast<char>(c));
                const unsigned rest = c >= 'A' ? letter : other << (mark + 1);
                all[c] = static_cast<std::uint16_t>(c >= '0' && c <= '9' ? digit : rest);
            }
            return all;
        }();
        unsigned kind = 0;
        for (const char c : cell) {
            kind |= classes[static_cast<unsigned char>(c)];
        }
        if ((kind & digit) == 0 && is_missing_number(cell)) {
            return id_hash(cell);
        }
        if ((kind & letter) != 0) {
            return kind & (letter | digit);
        }
        return kind == digit && cell.size() > 1 && cell[0] == '0' ? leading_zero : kind;
    }

    std::vector<std::vector<std::uint64_t>> seen_;
};

/// All members call it, and only the first has a sample. The rows that it gets do not depend on the
/// team.
inline void add_odd_rows(const SpreadTables& tables, PackedTables& sample) {
    for (std::size_t table = 0; table < tables.all().size(); ++table) {
        const TableSource& source = tables[table].source;
        CellKinds of_member;
        PackedTables odd = tables.heads();
        odd.tables.at(source.key()).bytes =
            tables.gathered(table, [&](const Table& row) { return of_member.add(row); });
        if (tables.team().rank() > 0) {
            continue;
        }
        odd.tables.at(source.key()).sort();
        CellKinds of_sample;
        for (Table rows = open_packed(sample, source); rows.next();) {
            of_sample.add(rows);
        }
        PackedTable& own = sample.tables.at(source.key());
        for (Table rows = open_packed(odd, source); rows.next();) {
            if (of_sample.add(rows)) {
                pack_row(own.bytes, rows.number(), rows.line(), rows.cells());
            }
        }
        own.sort();
    }
}

}  // namespace hgnn::detail
