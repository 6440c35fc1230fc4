// A column that was computed from later rows shows only beside the sums of all those rows. The
// first member asks for such sums while it drafts, and the others wait to add theirs.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "hgnn/data/detail/draft/profile.hpp"
#include "hgnn/data/detail/shares/table_keys.hpp"

namespace hgnn::detail {

/// It refers to the tables.
class WholeTotals {
public:
    explicit WholeTotals(const SpreadTables& tables) : tables_(tables) {}

    /// For the first member: TableProfile::whole_totals. One pass serves all columns.
    Halves ask(std::size_t table, const std::string& key, const std::vector<std::string>& ids,
               const std::string& column) {
        if (const Request request{table, key, ids}; request != last_) {
            sum(from_member(tables_.team(), 0, request));
        }
        const PackedTables heads = tables_.heads();
        const std::size_t at =
            column.empty() ? 0 : 1 + open_packed(heads, tables_[table].source).column(column);
        sums_.resize(std::max(sums_.size(), 2 * (at + 1) * ids.size()));
        const auto half = [&](std::size_t which) {
            const auto first = sums_.begin() + static_cast<Index>((2 * at + which) * ids.size());
            return std::vector<double>(first, first + std::ssize(ids));
        };
        return {half(0), half(1)};
    }

    /// The first member calls it when it has no more to ask, and the others at once.
    void finish() {
        const auto next = [&] { return from_member(tables_.team(), 0, Request()); };
        for (Request request = next(); !request.ids.empty(); request = next()) {
            sum(std::move(request));
        }
    }

private:
    struct Request {
        std::size_t table = 0;
        std::string key{};
        std::vector<std::string> ids{};

        bool operator==(const Request&) const = default;
        static auto members(auto& self) { return std::tie(self.table, self.key, self.ids); }
    };

    void sum(Request request) {
        last_ = std::move(request);
        const SpreadTables::Facts& table = tables_[last_.table];
        const std::size_t count = last_.ids.size();
        IdTable ids;
        std::vector<std::size_t> places;  // of each of those in the request
        for (std::size_t n = 0; n < count; ++n) {
            places.insert(places.end(), ids.add(last_.ids[n]) == std::ssize(places) ? 1 : 0, n);
        }
        sums_.assign(2 * count, 0);
        tables_.scan(last_.table, [&](const PackedTables& some) {
            Table rows = open_packed(some, table.source, {last_.key});
            for (const std::size_t key = rows.column(last_.key); rows.next();) {
                const auto id =
                    rows[key].empty() ? std::nullopt : ids.find(without_zero_fraction(rows[key]));
                if (!id) {
                    continue;
                }
                const std::size_t first = (derive_seed(0, rows.number()) % 2 * count) + places[*id];
                sums_.resize(std::max(sums_.size(), 2 * count * (1 + rows.width())));
                ++sums_[first];
                for (std::size_t column = 0; column < rows.width(); ++column) {
                    const double number = parse<double>(rows[column]).value_or(0);
                    sums_[first + (2 * count * (1 + column))] += std::isfinite(number) ? number : 0;
                }
            }
        });
        sums_.resize(std::ranges::max(from_all(tables_.team(), sums_.size())));
        tables_.team().sum(sums_);
    }

    const SpreadTables& tables_;
    Request last_;
    std::vector<double> sums_;  // by the count and then each column, by half, and by id
};

}  // namespace hgnn::detail
