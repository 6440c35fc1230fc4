// A relation: a sparse matrix from one set of vertices to another.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <limits>
#include <numeric>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "hgnn/core/error.hpp"
#include "hgnn/core/matrix.hpp"
#include "hgnn/core/semiring.hpp"
#include "hgnn/core/simd.hpp"

namespace hgnn {
namespace detail {

template <Semiring Ring>
inline constexpr bool stores_values = !std::same_as<Ring, Pattern>;

template <std::signed_integral StorageIndex>
void require_index_fit(Index count, const char* what) {
    require(count >= 0, "a relation cannot have ", count, " ", what);
    require<LimitError>(std::cmp_less_equal(count, std::numeric_limits<StorageIndex>::max()),
                        "index overflow: ", count, " ", what, " do not fit a ",
                        8 * sizeof(StorageIndex), "-bit index; use a wider index type");
}

/// Compressed sparse rows under construction. Whoever fills it keeps each row's columns ascending.
template <Semiring Ring, std::signed_integral StorageIndex>
struct Csr {
    using Value = typename Ring::Value;

    Csr(Index rows, Index column_count) : cols(column_count) {
        require_index_fit<StorageIndex>(rows, "rows");
        require_index_fit<StorageIndex>(cols, "columns");
        offsets.resize(rows + 1);
    }

    /// Turns the row sizes in offsets[1...] into offsets, and makes room for the entries.
    void allocate() {
        std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
        truncate(offsets.back());
    }
    void truncate(Index entries) {
        columns.resize(entries);
        values.resize(stores_values<Ring> ? entries : 0);
    }

    void set(Index position, Index column, [[maybe_unused]] Value value) {
        columns[position] = static_cast<StorageIndex>(column);
        if constexpr (stores_values<Ring>) {
            values[position] = value;
        }
    }
    [[nodiscard]] Value value([[maybe_unused]] Index position) const {
        if constexpr (stores_values<Ring>) {
            return values[position];
        } else {
            return Ring::one();
        }
    }

    bool operator==(const Csr&) const = default;

    Index cols;
    std::vector<Index> offsets;
    RawVector<StorageIndex> columns;
    // Not vector<bool>, whose elements threads cannot write side by side.
    RawVector<std::conditional_t<std::same_as<Value, bool>, char, Value>> values;
};

}  // namespace detail

/// An immutable sparse matrix over a semiring, in compressed rows with ascending columns.
/// StorageIndex bounds the rows and columns; the number of entries is not bounded by it.
///
///     const Relation<> writes(2, 3, {{0, 0}, {0, 2}, {1, 2}});
///     const Relation<> coauthors = product(writes, transpose(writes));
template <Semiring Ring = Pattern, std::signed_integral StorageIndex = Vertex>
class Relation {
public:
    using Value = typename Ring::Value;

    struct Entry {
        StorageIndex row = 0;
        StorageIndex column = 0;
        Value value = Ring::one();
    };

    Relation() : Relation(0, 0) {}

    /// From entries in any order. Entries at one place are joined by the semiring's addition.
    Relation(Index rows, Index cols, const std::vector<Entry>& entries = {}) : csr_(rows, cols) {
        for (const Entry& entry : entries) {
            detail::require_in_range(entry.row, rows, "row");
            detail::require_in_range(entry.column, cols, "column");
            if constexpr (std::floating_point<Value>) {
                detail::require(std::isfinite(entry.value), "the entry at row ", Index{entry.row},
                                ", column ", Index{entry.column}, " is not finite");
            }
            ++csr_.offsets[entry.row + 1];
        }
        csr_.allocate();
        detail::RawVector<Index> next(csr_.offsets.begin(), csr_.offsets.end());
        for (std::size_t n = 0; n < entries.size(); ++n) {
            // Unsorted entries land all over memory, so ask early for where later ones go.
            if (constexpr std::size_t ahead = 16; n + 2 * ahead < entries.size()) {
                detail::prefetch(&next[entries[n + 2 * ahead].row]);
                detail::prefetch(&csr_.columns[next[entries[n + ahead].row]]);
            }
            csr_.set(next[entries[n].row]++, entries[n].column, entries[n].value);
        }
        sort_and_merge_rows();
    }

    explicit Relation(detail::Csr<Ring, StorageIndex> csr) : csr_(std::move(csr)) {}

    [[nodiscard]] Index rows() const { return std::ssize(csr_.offsets) - 1; }
    [[nodiscard]] Index cols() const { return csr_.cols; }
    [[nodiscard]] Index entries() const { return csr_.offsets.back(); }

    /// Row i holds the positions offsets()[i] to offsets()[i + 1] of columns() and value().
    [[nodiscard]] std::span<const Index> offsets() const { return csr_.offsets; }
    [[nodiscard]] std::span<const StorageIndex> columns() const { return csr_.columns; }
    [[nodiscard]] Value value(Index position) const { return csr_.value(position); }
    /// Empty for a Pattern.
    [[nodiscard]] auto values() const { return std::span(csr_.values); }

    /// The columns of one row, ascending.
    [[nodiscard]] std::span<const StorageIndex> row(Index i) const {
        detail::require_in_range(i, rows(), "row");
        return columns().subspan(csr_.offsets[i], csr_.offsets[i + 1] - csr_.offsets[i]);
    }

    /// Calls visit(column, value) for the entries of row i, by ascending column.
    template <std::invocable<Index, Value> Visit>
    void for_each_in_row(Index i, Visit&& visit) const {
        detail::require_in_range(i, rows(), "row");
        for (Index at = csr_.offsets[i], end = csr_.offsets[i + 1]; at < end; ++at) {
            visit(Index{csr_.columns[at]}, value(at));
        }
    }

    /// The entry at (i, j), or the semiring's zero where there is none.
    [[nodiscard]] Value at(Index i, Index j) const {
        detail::require_in_range(j, cols(), "column");
        const auto present = row(i);
        const auto found = std::ranges::lower_bound(present, j);
        return found != present.end() && *found == j
                   ? value(csr_.offsets[i] + (found - present.begin()))
                   : Ring::zero();
    }

    bool operator==(const Relation&) const = default;

private:
    void sort_and_merge_rows() {
        // The position breaks ties, so that repeated entries are added in the order given.
        std::vector<std::pair<StorageIndex, Index>> order;
        std::vector<Value> values;
        Index kept = 0;
        for (Index i = 0, first = 0; i < rows(); ++i) {
            order.clear();
            values.clear();
            for (Index at = first; at < csr_.offsets[i + 1]; ++at) {
                order.emplace_back(csr_.columns[at], at - first);
                values.push_back(value(at));
            }
            std::ranges::sort(order);
            for (const auto& [column, place] : order) {
                if (kept > csr_.offsets[i] && csr_.columns[kept - 1] == column) {
                    csr_.set(kept - 1, column, Ring::add(value(kept - 1), values[place]));
                } else {
                    csr_.set(kept++, column, values[place]);
                }
            }
            first = std::exchange(csr_.offsets[i + 1], kept);
        }
        csr_.truncate(kept);
    }

    detail::Csr<Ring, StorageIndex> csr_;
};

}  // namespace hgnn
