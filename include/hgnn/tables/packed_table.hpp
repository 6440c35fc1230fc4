// Some rows of a table, cut into cells and packed, so that they can go to another process or wait
// on the disk. Each keeps its number and its place in the whole table.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "hgnn/tables/rows.hpp"

namespace hgnn::detail {

/// Seven bits to a byte, whose eighth says that more follow.
inline void put_varying(std::string& out, std::uint64_t number) {
    for (; number >= 0x80; number >>= 7U) {
        out.push_back(static_cast<char>(number | 0x80U));
    }
    out.push_back(static_cast<char>(number));
}

inline std::uint64_t take_varying(const char*& at) {
    std::uint64_t number = 0;
    for (unsigned shift = 0;; shift += 7) {
        const auto byte = static_cast<unsigned char>(*at++);
        number |= std::uint64_t{byte & 0x7FU} << shift;
        if (byte < 0x80) {
            return number;
        }
    }
}

/// A row is its number, its place less that, the count of its cells, and each with its length. If
/// `used` is not empty, the cells of other columns are left blank.
inline void pack_row(std::string& out, Index number, Index place,
                     std::span<const std::string_view> cells, std::span<const char> used = {}) {
    const std::size_t width = used.empty() ? cells.size() : std::min(cells.size(), used.size());
    put_varying(out, number);
    put_varying(out, place - number);
    put_varying(out, width);
    for (std::size_t n = 0; n < width; ++n) {
        const std::string_view cell = used.empty() || used[n] != 0 ? cells[n] : "";
        put_varying(out, cell.size());
        out += cell;
    }
}

/// What a table has beside its rows.
struct TableHead {
    std::vector<std::string> header{};
    std::vector<CellType> types{};
    bool semicolons = false;
    bool has_lines = true;
    std::vector<std::string> parts{};  ///< for Places

    static auto members(auto& self) {
        return std::tie(self.header, self.types, self.semicolons, self.has_lines, self.parts);
    }
};

struct PackedTable {
    TableHead head{};
    std::string bytes{};
    /// Each row's number and where it starts. If it is empty, they are read as they lie.
    std::vector<std::pair<Index, std::size_t>> order{};
    Index first_number = 0;  ///< these two are added to each row's
    Index first_place = 0;
    std::vector<std::size_t> columns{};  ///< if not empty, where the rows have those of the header

    /// Puts the rows in the order of the whole table, each once.
    void sort() {
        order.clear();
        for (const char* at = bytes.data(); at != bytes.data() + bytes.size();) {
            const std::size_t start = at - bytes.data();
            order.emplace_back(take_varying(at), start);
            take_varying(at);
            for (std::uint64_t cells = take_varying(at); cells > 0; --cells) {
                const std::uint64_t size = take_varying(at);
                at += size;
            }
        }
        if (!std::ranges::is_sorted(order)) {
            std::ranges::sort(order);
        }
        order.erase(std::ranges::unique(order, {}, &std::pair<Index, std::size_t>::first).begin(),
                    order.end());
    }
};

struct PackedTables {
    std::map<std::string, PackedTable> tables{};  ///< by TableSource::key()
    /// By the name of a .npy file, its rows that go with those of its table.
    std::map<std::string, Matrix<float>> vectors{};
};

/// Refers to the table. Its lines are places.
class PackedRows : public Rows {
public:
    PackedRows(const PackedTable& table, std::string name)
        : Rows(std::move(name)), table_(table), at_(table.bytes.data()) {
        set_header(table.head.header);
    }

    bool next() override {
        if (table_.order.empty() ? at_ == table_.bytes.data() + table_.bytes.size()
                                 : read_ == table_.order.size()) {
            return false;
        }
        at_ = table_.order.empty() ? at_ : table_.bytes.data() + table_.order[read_++].second;
        const auto number = static_cast<Index>(take_varying(at_));
        const Index place = table_.first_place + number + static_cast<Index>(take_varying(at_));
        number_ = table_.first_number + number;
        views_.resize(take_varying(at_));
        for (std::string_view& cell : views_) {
            const std::size_t size = take_varying(at_);
            cell = {std::exchange(at_, at_ + size), size};
        }
        moved_.clear();
        for (const std::size_t column : table_.columns) {
            moved_.push_back(column < views_.size() ? views_[column] : "");
        }
        set_row(moved_.empty() ? views_ : moved_, place);
        return true;
    }

    void need(std::size_t /*column*/) override {}

    [[nodiscard]] CellType type(std::size_t column) const override {
        return column < table_.head.types.size() ? table_.head.types[column] : CellType::unstated;
    }
    [[nodiscard]] bool has_semicolons() const override { return table_.head.semicolons; }
    [[nodiscard]] Index number(Index /*read*/) const override { return number_; }

private:
    const PackedTable& table_;
    const char* at_;
    std::size_t read_ = 0;
    Index number_ = 0;
    std::vector<std::string_view> views_;
    std::vector<std::string_view> moved_;
};

}  // namespace hgnn::detail
