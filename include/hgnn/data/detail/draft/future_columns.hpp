// The columns of an export that were changed after their rows were made, such as totals. A forecast
// from an earlier time would read its future in them.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <functional>
#include <map>
#include <numeric>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/core/random.hpp"
#include "hgnn/data/detail/draft/column_use.hpp"
#include "hgnn/data/detail/draft/find_times.hpp"

namespace hgnn::detail {

/// Ranks from 0, centred, with the mean rank for ties.
inline std::vector<double> centred_ranks(const std::vector<double>& values) {
    std::vector<Vertex> order = first_vertices(std::ssize(values));
    std::ranges::sort(order, {}, [&](Vertex n) { return values[n]; });
    std::vector<double> ranks(values.size());
    for (std::size_t first = 0, last = 0; first < order.size(); first = last) {
        while (last < order.size() && values[order[last]] == values[order[first]]) {
            ++last;
        }
        for (std::size_t n = first; n < last; ++n) {
            ranks[order[n]] =
                (static_cast<double>(first + last) - static_cast<double>(order.size())) / 2;
        }
    }
    return ranks;
}

struct Agreement {
    double correlation = 0;  ///< Spearman's
    double slope =
        0;  ///< of the second's rank on the first's, which a column of mostly zeros does not lower
    bool by_chance = true;
};

/// Of the rows in which neither is NaN, or of a sample of them.
inline Agreement agreement(const std::vector<double>& one, const std::vector<double>& other) {
    constexpr std::size_t most = 10'000;
    std::array<std::vector<double>, 2> both;
    const auto is_known = [&](std::size_t row) {
        return !std::isnan(one[row]) && !std::isnan(other[row]);
    };
    std::size_t known = 0;
    for (std::size_t row = 0; row < one.size(); ++row) {
        known += is_known(row) ? 1 : 0;
    }
    for (std::size_t row = 0, n = 0; row < one.size(); ++row) {
        if (is_known(row) && n++ % (1 + known / most) == 0) {
            both[0].push_back(one[row]);
            both[1].push_back(other[row]);
        }
    }
    const std::vector<double> x = centred_ranks(both[0]);
    const std::vector<double> y = centred_ranks(both[1]);
    const auto product = [](const auto& a, const auto& b) {
        return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
    };
    const double correlation = product(x, y) / std::sqrt(product(x, x) * product(y, y) + 1e-9);
    return {correlation, product(x, y) / (product(x, x) + 1e-9),
            std::abs(correlation) * std::sqrt(x.size()) < 4};
}

class FutureColumns {
public:
    /// `kept` are the columns that a question follows as keys.
    FutureColumns(std::vector<TableProfile>& tables, const std::vector<std::string>& kept)
        : tables_(tables) {
        for (TableProfile& table : tables) {
            by_name_[table.name] = &table;
        }
        for (TableProfile& table : tables) {
            std::erase_if(table.references, [&](const Reference& reference) {
                ColumnProfile& column = table.columns[reference.columns[0]];
                const bool late =
                    reference.columns.size() == 1 && !table.in_key(reference.columns[0]) &&
                    std::ranges::none_of(
                        kept, [&](auto& name) { return same_letters(name, column.name); }) &&
                    (has_word(column.name, {"last", "latest", "current"}) ||
                     leads_to_later_rows(table, reference));
                if (late) {
                    leave_out(column, "it names a row that came after its own");
                }
                return late;
            });
        }
    }

    void find() {
        for (TableProfile& table : tables_) {
            if (!table.changed.empty()) {
                compare_with_changes(table);
            }
            for (const Reference& reference : table.references) {
                if (const auto parent = by_name_.find(reference.type);
                    parent != by_name_.end() && !table.times.empty() &&
                    reference.columns.size() == 1) {
                    compare_with_totals(*parent->second, table, reference);
                }
            }
        }
    }

private:
    static void leave_out(ColumnProfile& column, const std::string& cause) {
        column.unfit =
            cause +
            R"(, so it may hold the future. If it does not, add it to the "features" of the manifest)";
    }

    static bool is_open(const TableProfile& table, std::size_t at) {
        const ColumnProfile& column = table.columns[at];
        return column.unfit.empty() && !column.shows_target && !table.refers_by(at) &&
               !table.in_key(at) && column.name != table.time && column.distinct() > 1;
    }

    /// By row, with `blank` for what is none. It is empty unless the column holds amounts.
    static std::vector<double> amounts(const ColumnProfile& column, double blank) {
        std::vector<double> by_value;
        for (Index n = 0; n < column.distinct(); ++n) {
            const auto number = parse<double>(column.values[n]);
            if (is_id_name(column.name) || (!number && !is_missing_number(column.values[n]))) {
                return {};
            }
            by_value.push_back(number && !std::isnan(*number) ? *number : blank);
        }
        std::vector<double> all(column.cells.size());
        std::ranges::transform(column.cells, all.begin(), [&](Vertex cell) {
            return cell == ColumnProfile::blank ? blank : by_value[cell];
        });
        return all;
    }

    /// For each row, its parent's, or -1.
    static std::vector<Vertex> parent_rows(const TableProfile& parent,
                                           const ColumnProfile& column) {
        const ColumnProfile& key = parent.columns[parent.key[0]];
        std::vector<Vertex> row_of(column.distinct(), -1);
        for (Vertex row = 0; row < parent.rows; ++row) {
            if (const auto own = key.cells[row] == ColumnProfile::blank
                                     ? std::nullopt
                                     : column.values.find(key.values[key.cells[row]])) {
                row_of[*own] = row;
            }
        }
        std::vector<Vertex> rows = column.cells;
        for (Vertex& row : rows) {
            row = row == ColumnProfile::blank ? -1 : row_of[row];
        }
        return rows;
    }

    /// The share of the rows with a parent that came over `gap` after it, or with a negative one
    /// before it.
    static double share_apart(const TableProfile& parent, const TableProfile& table,
                              const std::vector<Vertex>& parents, Time gap) {
        double apart = 0;
        double all = 1;
        for (std::size_t row = 0; row < parents.size(); ++row) {
            all += parents[row] >= 0 ? 1 : 0;
            apart += parents[row] >= 0 && (table.times[row] - parent.times[parents[row]]) / gap > 1
                         ? 1
                         : 0;
        }
        return apart / all;
    }

    [[nodiscard]] bool leads_to_later_rows(const TableProfile& table,
                                           const Reference& reference) const {
        const auto parent = by_name_.find(reference.type);
        return parent != by_name_.end() && !table.in_window && parent->second->key.size() == 1 &&
               !table.times.empty() && !parent->second->times.empty() &&
               share_apart(*parent->second, table,
                           parent_rows(*parent->second, table.columns[reference.columns[0]]),
                           -1) > 0.8;
    }

    /// What is changed with its row grows with the time until the last change. A status says how
    /// that ended.
    static void compare_with_changes(TableProfile& table) {
        std::vector<double> delays = table.changed_times;
        for (std::size_t row = 0; row < table.times.size(); ++row) {
            delays[row] -= table.times[row];
        }
        if (10 * std::ranges::count_if(delays, [](double delay) { return delay > 0; }) <
            table.rows) {
            return;
        }
        for (std::size_t at = 0; at < table.columns.size(); ++at) {
            ColumnProfile& column = table.columns[at];
            if (!is_open(table, at)) {
                continue;
            }
            const std::vector<double> values = amounts(column, always);
            const Agreement found = values.empty() ? Agreement() : agreement(values, delays);
            if (!found.by_chance && std::abs(found.slope) > 0.2) {
                leave_out(column, "it goes with the time in " + table.changed);
            } else if (has_word(column.name, {"status", "stage", "active", "current", "balance"})) {
                leave_out(column, concat("going by its name it changes, as its row did until ",
                                         table.changed));
            }
        }
    }

    /// Whether the values differ among the parents without any row, as nothing that is made from
    /// those rows would.
    static bool varies_without_rows(const std::vector<double>& values,
                                    const std::vector<double>& sizes) {
        constexpr std::size_t enough = 20;
        std::map<double, std::size_t> counts;
        std::size_t all = 0;
        std::size_t most = 0;
        for (std::size_t row = 0; row < values.size(); ++row) {
            if (sizes[row] == 0) {
                most = std::max(most, ++counts[std::isnan(values[row]) ? 0 : values[row]]);
                ++all;
            }
        }
        return all >= enough && 4 * most < all;
    }

    /// By row of the parent, for a `column` of the table that has these `parts`. In a sample, most
    /// are NaN.
    static Halves totals_of(const TableProfile& parent, const TableProfile& table,
                            const Reference& reference, const std::vector<Vertex>& parents,
                            const std::string& column, const std::vector<double>& parts) {
        const std::vector<double> none(parent.rows, table.whole_totals ? std::nan("") : 0);
        Halves totals = {none, none};
        if (!table.whole_totals) {
            Random random(0);
            for (std::size_t row = 0; row < parts.size(); ++row) {
                if (parents[row] >= 0) {
                    totals[random.below(2)][parents[row]] += parts[row];
                }
            }
            return totals;
        }
        constexpr Index enough = 2000;
        const Index step = 1 + parent.rows / enough;
        const ColumnProfile& key = parent.columns[parent.key[0]];
        std::vector<std::string> ids;
        for (Index row = 0; row < parent.rows; row += step) {
            ids.emplace_back(key.cells[row] != ColumnProfile::blank ? key.values[key.cells[row]]
                                                                    : "");
        }
        const Halves some =
            table.whole_totals(table.columns[reference.columns[0]].name, ids, column);
        for (std::size_t n = 0; n < ids.size(); ++n) {
            totals[0][n * step] = some[0][n];
            totals[1][n * step] = some[1][n];
        }
        return totals;
    }

    static std::vector<double> both(Halves halves) {
        std::ranges::transform(halves[0], halves[1], halves[0].begin(), std::plus());
        return std::move(halves[0]);
    }

    /// A trait such as a household's size agrees with a total no better than one half of the
    /// total's rows agrees with the other (Spearman and Brown, 1910). A column that agrees better
    /// was computed from those rows.
    static void compare_with_totals(TableProfile& parent, const TableProfile& table,
                                    const Reference& reference) {
        std::vector<std::pair<ColumnProfile*, std::vector<double>>> columns;
        for (std::size_t at = 0; parent.key.size() == 1 && at < parent.columns.size(); ++at) {
            if (auto values = is_open(parent, at) ? amounts(parent.columns[at], std::nan(""))
                                                  : std::vector<double>();
                !values.empty()) {
                columns.emplace_back(&parent.columns[at], std::move(values));
            }
        }
        const auto parents = columns.empty()
                                 ? std::vector<Vertex>()
                                 : parent_rows(parent, table.columns[reference.columns[0]]);
        if (columns.empty() || !parent.time_via.empty() ||
            (!parent.times.empty() && share_apart(parent, table, parents, 1) < 0.1)) {
            return;
        }
        const std::vector<double> sizes = both(
            totals_of(parent, table, reference, parents, "", std::vector<double>(table.rows, 1)));
        std::erase_if(columns,
                      [&](const auto& own) { return varies_without_rows(own.second, sizes); });
        for (std::size_t at = 0; at <= table.columns.size(); ++at) {
            const bool counts = at == table.columns.size();
            const auto parts = counts ? std::vector<double>(table.rows, 1)
                                      : (is_open(table, at) ? amounts(table.columns[at], 0)
                                                            : std::vector<double>());
            if (parts.empty()) {
                continue;
            }
            const Halves parted = totals_of(parent, table, reference, parents,
                                            counts ? "" : table.columns[at].name, parts);
            const std::vector<double> totals = both(parted);
            const double halves = std::max(agreement(parted[0], parted[1]).correlation, 0.0);
            std::vector<double> means(parent.rows);
            std::ranges::transform(totals, sizes, means.begin(), std::divides());
            const double limit = std::clamp(std::sqrt(2 * halves / (1 + halves)) + 0.1,
                                            counts ? 0.5 : 0.9, counts ? 0.85 : 0.97);
            for (const auto& [column, values] : columns) {
                // A sum also agrees with what its parts repeat, such as a price, but their mean
                // agrees better.
                if (const Agreement found = agreement(values, totals);
                    !found.by_chance && found.correlation > limit &&
                    found.correlation >= agreement(values, means).correlation) {
                    leave_out(*column,
                              concat("it agrees with the ",
                                     counts ? "number of"
                                            : concat("sum of ", table.columns[at].name, " over"),
                                     " all its ", table.name));
                }
            }
        }
    }

    std::vector<TableProfile>& tables_;
    std::map<std::string, TableProfile*> by_name_;
};

}  // namespace hgnn::detail
