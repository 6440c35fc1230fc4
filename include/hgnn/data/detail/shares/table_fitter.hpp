// The encoding that a whole load would fit to a table, from sums over all members. A sample only
// says what kind each column is. Nothing depends on who holds which rows.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "hgnn/core/fixed_sum.hpp"
#include "hgnn/data/detail/shares/entry_rows.hpp"

namespace hgnn::detail {

/// Of the distances from a guess at the mean, so that little cancels in the variance.
class NumberSums {
public:
    /// Returns false if it is too large.
    bool add(double x, double guess) {
        const double gap = x - guess;
        if (!std::isfinite(gap * gap)) {
            return false;
        }
        gaps_.add(gap);
        squares_.add(gap * gap);
        include({.count = 1, .least = x, .most = x});
        return true;
    }

    void add(const NumberSums& other) {
        gaps_.add(other.gaps_);
        squares_.add(other.squares_);
        include(other.extent_);
    }

    [[nodiscard]] Spread spread(double guess) const {
        Spread all = extent_;
        if (all.least < all.most) {
            const double shift = gaps_.value() / all.count;
            all.mean = guess + shift;
            all.squares = squares_.value() - shift * gaps_.value();
        } else if (all.count > 0) {
            all.mean = all.least;
        }
        return all;
    }

private:
    void include(const Spread& other) {
        extent_.count += other.count;
        extent_.least = std::min(extent_.least, other.least);
        extent_.most = std::max(extent_.most, other.most);
    }

    FixedSum gaps_;
    FixedSum squares_;
    Spread extent_;
};

/// All members make it, and call it, together.
class TableFitter {
public:
    /// It refers to all of these. What the rows have to tell, their blocks do, so nobody reads the
    /// notes of `quiet`.
    TableFitter(const FeatureTable& table, EntryRows& all, const TableKeys& keys, Loading& quiet)
        : table_(table),
          all_(all),
          team_(keys.tables().team()),
          buckets_(keys.buckets()),
          quiet_(quiet),
          columns_(table.features().size()),
          sums_(columns_.size()),
          categories_(columns_.size()) {}

    std::vector<ColumnEncoding> fit(const FeatureRows& sample, const RowsToEncode& what,
                                    Loading& loading) && {
        find_kinds(sample, what);
        add_up(loading.category_bytes_left / 2);
        ColumnEncoder teller = table_.encoder_of(sample, what, loading);
        for (std::size_t n = 0; n < columns_.size(); ++n) {
            const FeatureSource& source = table_.features()[n];
            const Sums& sums = sums_[n];
            ColumnEncoding& column = columns_[n];
            if (sums.timed && !sums.filled) {
                column = teller.unused(source);
                continue;
            }
            if (column.categorical) {
                column = {.name = column.name,
                          .categorical = true,
                          .log = column.log,
                          .delimiter = column.delimiter};
                choose_categories(categories_[n], sums.distinct, sums.rows, source.width,
                                  loading.category_bytes_left, column);
            } else {
                std::vector<Spread> spreads(sums.numbers.size());
                for (std::size_t at = 0; at < spreads.size(); ++at) {
                    spreads[at] = sums.numbers[at].spread(guess(column, at));
                }
                set_scale(std::move(spreads), column);
                column.marks_missing = sums.missing;
            }
            teller.note_reading(source, column, sums.distinct);
        }
        return std::move(columns_);
    }

private:
    /// Over the cells of a column that were known in time.
    struct Sums {
        Index rows = 0;
        Index distinct = 0;
        bool timed = false;
        bool filled = false;
        bool missing = false;
        std::vector<NumberSums> numbers{};

        static auto members(auto& self) {
            return std::tie(self.rows, self.distinct, self.timed, self.filled, self.missing,
                            self.numbers);
        }

        void add(const Sums& other) {
            rows += other.rows;
            distinct += other.distinct;
            timed = timed || other.timed;
            filled = filled || other.filled;
            missing = missing || other.missing;
            numbers.resize(other.numbers.size());
            for (std::size_t at = 0; at < numbers.size(); ++at) {
                numbers[at].add(other.numbers[at]);
            }
        }
    };

    using Visit = std::function<void(std::size_t, const FeatureRows&, ColumnEncoder&, bool)>;

    static double guess(const ColumnEncoding& column, std::size_t at) {
        return column.means.empty() ? column.mean : column.means[at];
    }

    /// The first `most` rows that have a value of a feature in time.
    [[nodiscard]] std::vector<Index> filled_rows(std::size_t n, const FeatureRows& rows,
                                                 const ColumnEncoder& encoder, Index most) const {
        std::vector<Index> found;
        for (Index row = 0; row < std::ssize(rows.places) && std::ssize(found) < most; ++row) {
            if (encoder.is_fitted(row) && !is_blank(table_.features()[n], rows.columns[n][row])) {
                found.push_back(row);
            }
        }
        return found;
    }

    /// Calls visit(feature, rows, encoder, late) with this member's rows. See
    /// FeatureTable::VisitColumn.
    void scan(const Visit& visit) {
        std::optional<FeatureEncoding> kinds;
        all_.for_each([&](const FeatureTable& table, const FeatureRows& rows,
                          const RowsToEncode& what) {
            if (!kinds) {
                kinds = FeatureEncoding{{what.key, columns_}};
            }
            table.for_each_column(
                rows, what, kinds, quiet_, [&](std::size_t n, ColumnEncoder& encoder, bool late) {
                    sums_[n].timed = sums_[n].timed || late || !what.times.empty();
                    visit(n, rows, encoder, late);
                });
        });
    }

    /// A column that is blank in the sample goes by the first cells that it has anywhere.
    void find_kinds(const FeatureRows& sample, const RowsToEncode& what) {
        static constexpr Index enough = 1000;
        using PlacedCells = std::vector<std::pair<Index, std::string>>;
        std::map<std::size_t, PlacedCells> blank;
        table_.for_each_column(sample, what, std::nullopt, quiet_,
                               [&](std::size_t n, ColumnEncoder& encoder, bool /*late*/) {
                                   columns_[n] =
                                       encoder.fit(table_.features()[n], sample.columns[n]);
                                   columns_[n].categories.clear();
                                   if (filled_rows(n, sample, encoder, 1).empty()) {
                                       blank[n];
                                   }
                               });
        if (blank.empty()) {
            return;
        }
        const auto keep_first = [](PlacedCells& cells) {
            std::ranges::sort(cells);
            cells.resize(std::min(std::ssize(cells), enough));
        };
        scan([&](std::size_t n, const FeatureRows& rows, ColumnEncoder& encoder, bool /*late*/) {
            if (const auto cells = blank.find(n); cells != blank.end()) {
                for (const Index row : filled_rows(n, rows, encoder, enough)) {
                    cells->second.emplace_back(rows.places[row], rows.columns[n][row]);
                }
                keep_first(cells->second);
            }
        });
        for (auto& [n, cells] : blank) {
            cells = joined(team_, cells);
            keep_first(cells);
            FeatureRows found{.columns = std::vector<TextColumn>(1)};
            for (const auto& [place, cell] : cells) {
                found.places.push_back(place);
                found.columns[0].push_back(cell);
            }
            columns_[n] =
                table_.encoder_of(found, what, quiet_).fit(table_.features()[n], found.columns[0]);
        }
    }

    /// The names of a column's categories may take `bytes`.
    void add_up(std::size_t bytes) {
        Mailboxes names(team_, buckets_);
        for (std::size_t n = 0; n < columns_.size(); ++n) {
            sums_[n].numbers.resize(columns_[n].categorical ? 0 : columns_[n].numbers());
            columns_[n].marks_missing = false;
        }
        scan([&](std::size_t n, const FeatureRows& rows, ColumnEncoder& encoder, bool late) {
            Sums& sums = sums_[n];
            ColumnEncoding& column = columns_[n];
            sums.filled = sums.filled || !filled_rows(n, rows, encoder, 1).empty();
            if (!column.categorical) {
                encoder.for_each_number(rows.columns[n], !column.means.empty(), column,
                                        [&](std::size_t at, double x) {
                                            return sums.numbers[at].add(x, guess(column, at));
                                        });
                sums.missing = sums.missing || column.marks_missing || late;
                return;
            }
            CategoryCounts found;
            CellValues values;
            for (Index row = 0; row < std::ssize(rows.places); ++row) {
                if (encoder.is_fitted(row)) {
                    ++sums.rows;
                    for (const std::string_view value :
                         values.of(rows.columns[n][row], column.delimiter)) {
                        found.add(value);
                    }
                }
            }
            for (Vertex at = 0; at < found.names.size(); ++at) {
                names.send(static_cast<Index>(id_hash(found.names[at]) % buckets_), n,
                           found.names[at], found.counts[at]);
            }
        });
        names.deliver();
        count_categories(names, bytes);
        for (Sums& own : sums_) {
            for (const Sums& other : from_all(team_, std::exchange(own, {}))) {
                own.add(other);
            }
        }
    }

    /// A name's counts meet in its bucket. Only those that could be chosen are kept, so no member
    /// holds all names.
    void count_categories(const Mailboxes& names, std::size_t bytes) {
        std::vector<CategoryCounts::List> kept(columns_.size());
        for (const Index bucket : own_boxes(team_, buckets_)) {
            std::vector<CategoryCounts> found(columns_.size());
            names.read(bucket, [&](std::string_view& rest) {
                std::size_t n = 0;
                std::string name;
                Index count = 0;
                unpack(rest, n, name, count);
                found[n].add(name, count);
            });
            for (std::size_t n = 0; n < found.size(); ++n) {
                sums_[n].distinct += found[n].names.size();
                found[n].add(kept[n]);
                kept[n] = found[n].commonest(
                    std::max(table_.features()[n].width, CategoryCounts::most_plain), bytes);
            }
        }
        for (std::size_t n = 0; n < kept.size(); ++n) {
            categories_[n].add(joined(team_, kept[n]));
        }
    }

    const FeatureTable& table_;
    EntryRows& all_;
    const Team& team_;
    Index buckets_;
    Loading& quiet_;
    std::vector<ColumnEncoding> columns_;
    std::vector<Sums> sums_;
    std::vector<CategoryCounts> categories_;
};

}  // namespace hgnn::detail
