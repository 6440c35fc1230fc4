// A relation: a sparse matrix from one set of vertices to another.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <limits>
#include <memory>
#include <numeric>
#include <ranges>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "hgnn/core/error.hpp"
#include "hgnn/core/matrix.hpp"
#include "hgnn/core/semiring.hpp"
#include "hgnn/kernels/run_kernel.hpp"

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

/// A bool is kept as a char, since threads cannot write the elements of a vector<bool> side by
/// side.
template <Semiring Ring>
using Stored =
    std::conditional_t<std::same_as<typename Ring::Value, bool>, char, typename Ring::Value>;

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
            return static_cast<Value>(values[position]);
        } else {
            return Ring::one();
        }
    }

    /// Sorts each row, and joins the entries at one place.
    void sort_and_merge_rows() {
        // The position breaks ties, so that repeated entries are added in the order given.
        std::vector<std::pair<StorageIndex, Index>> order;
        std::vector<Value> given;
        Index kept = 0;
        for (Index i = 0, first = 0; i + 1 < std::ssize(offsets); ++i) {
            order.clear();
            given.clear();
            for (Index at = first; at < offsets[i + 1]; ++at) {
                order.emplace_back(columns[at], at - first);
                given.push_back(value(at));
            }
            std::ranges::sort(order);
            for (const auto& [column, place] : order) {
                if (kept > offsets[i] && columns[kept - 1] == column) {
                    set(kept - 1, column, Ring::add(value(kept - 1), given[place]));
                } else {
                    set(kept++, column, given[place]);
                }
            }
            first = std::exchange(offsets[i + 1], kept);
        }
        truncate(kept);
    }

    Index cols;
    std::vector<Index> offsets;
    RawVector<StorageIndex> columns;
    RawVector<Stored<Ring>> values;
};

}  // namespace detail

/// An immutable sparse matrix over a semiring, in compressed rows with ascending columns.
/// StorageIndex bounds the rows and columns; the number of entries is not bounded by it. Copies
/// share their entries.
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

    Relation() = default;
    Relation(const Relation&) = default;
    Relation(Relation&& other) noexcept : held_(std::exchange(other.held_, {})) {}
    Relation& operator=(Relation other) noexcept {
        held_ = std::move(other.held_);
        return *this;
    }
    ~Relation() = default;

    /// From entries in any order. Entries at one place are joined by the semiring's addition.
    Relation(Index rows, Index cols, const std::vector<Entry>& entries = {})
        : Relation(compress(rows, cols, entries)) {}

    explicit Relation(detail::Csr<Ring, StorageIndex> csr) {
        const auto own = std::make_shared<const detail::Csr<Ring, StorageIndex>>(std::move(csr));
        held_ = {own->cols, own->offsets, own->columns, own->values, own};
    }

    /// Refers to your compressed rows, which must stay as they are while it or a copy is in use.
    /// It checks them, and copies no entry. Offsets narrower than Index are widened in a copy.
    template <std::ranges::contiguous_range Offsets>
        requires std::integral<std::ranges::range_value_t<Offsets>>
    static Relation view(Index cols, const Offsets& offsets, std::span<const StorageIndex> columns,
                         std::span<const detail::Stored<Ring>> values = {}) {
        Relation made;
        made.held_ = {cols, {}, columns, values};
        if constexpr (std::same_as<std::ranges::range_value_t<Offsets>, Index>) {
            made.held_.offsets = offsets;
        } else {
            const auto wide = std::make_shared<const std::vector<Index>>(
                std::ranges::begin(offsets), std::ranges::end(offsets));
            made.held_.offsets = *wide;
            made.held_.owner = wide;
        }
        made.check_view();
        return made;
    }

    [[nodiscard]] Index rows() const { return std::ssize(held_.offsets) - 1; }
    [[nodiscard]] Index cols() const { return held_.cols; }
    [[nodiscard]] Index entries() const { return held_.offsets.back(); }

    /// Row i holds the positions offsets()[i] to offsets()[i + 1] of columns() and value().
    [[nodiscard]] std::span<const Index> offsets() const { return held_.offsets; }
    [[nodiscard]] std::span<const StorageIndex> columns() const { return held_.columns; }
    [[nodiscard]] Value value([[maybe_unused]] Index position) const {
        if constexpr (detail::stores_values<Ring>) {
            return static_cast<Value>(held_.values[position]);
        } else {
            return Ring::one();
        }
    }
    /// Empty for a Pattern.
    [[nodiscard]] std::span<const detail::Stored<Ring>> values() const { return held_.values; }

    /// The columns of one row, ascending.
    [[nodiscard]] std::span<const StorageIndex> row(Index i) const {
        detail::require_in_range(i, rows(), "row");
        return columns().subspan(held_.offsets[i], held_.offsets[i + 1] - held_.offsets[i]);
    }

    /// Calls visit(column, value) for the entries of row i, by ascending column.
    template <std::invocable<Index, Value> Visit>
    void for_each_in_row(Index i, Visit&& visit) const {
        detail::require_in_range(i, rows(), "row");
        for (Index at = held_.offsets[i], end = held_.offsets[i + 1]; at < end; ++at) {
            visit(Index{held_.columns[at]}, value(at));
        }
    }

    /// The entry at (i, j), or the semiring's zero where there is none.
    [[nodiscard]] Value at(Index i, Index j) const {
        detail::require_in_range(j, cols(), "column");
        const auto present = row(i);
        const auto found = std::ranges::lower_bound(present, j);
        return found != present.end() && *found == j
                   ? value(held_.offsets[i] + (found - present.begin()))
                   : Ring::zero();
    }

    bool operator==(const Relation& other) const {
        return cols() == other.cols() && std::ranges::equal(offsets(), other.offsets()) &&
               std::ranges::equal(columns(), other.columns()) &&
               std::ranges::equal(values(), other.values());
    }

private:
    static constexpr Index no_entries = 0;

    struct Held {
        Index cols = 0;
        std::span<const Index> offsets{&no_entries, 1};
        std::span<const StorageIndex> columns{};
        std::span<const detail::Stored<Ring>> values{};
        std::shared_ptr<const void> owner{};
    };

    static void require_finite([[maybe_unused]] const Entry& entry) {
        if constexpr (std::floating_point<Value>) {
            detail::require(std::isfinite(entry.value), "the entry at row ", Index{entry.row},
                            ", column ", Index{entry.column}, " is not finite");
        }
    }

    static detail::Csr<Ring, StorageIndex> compress(Index rows, Index cols,
                                                    const std::vector<Entry>& entries) {
        detail::Csr<Ring, StorageIndex> csr(rows, cols);
        for (const Entry& entry : entries) {
            detail::require_in_range(entry.row, rows, "row");
            detail::require_in_range(entry.column, cols, "column");
            require_finite(entry);
            ++csr.offsets[entry.row + 1];
        }
        csr.allocate();
        detail::RawVector<Index> next(csr.offsets.begin(), csr.offsets.end());
        for (std::size_t n = 0; n < entries.size(); ++n) {
            // Unsorted entries land all over memory, so ask early for where later ones go.
            if (constexpr std::size_t ahead = 16; n + 2 * ahead < entries.size()) {
                detail::prefetch(&next[entries[n + 2 * ahead].row]);
                detail::prefetch(&csr.columns[next[entries[n + ahead].row]]);
            }
            csr.set(next[entries[n].row]++, entries[n].column, entries[n].value);
        }
        csr.sort_and_merge_rows();
        return csr;
    }

    void check_view() const {
        detail::require(!offsets().empty() && offsets()[0] == 0 &&
                            std::ranges::is_sorted(offsets()) && entries() == std::ssize(columns()),
                        "the offsets must rise from 0 to the number of entries, ",
                        columns().size());
        detail::require(std::ssize(values()) == (detail::stores_values<Ring> ? entries() : 0),
                        "shape mismatch: ", values().size(), " values for ", entries(), " entries",
                        detail::stores_values<Ring> ? "" : " of a pattern");
        detail::require_index_fit<StorageIndex>(rows(), "rows");
        detail::require_index_fit<StorageIndex>(cols(), "columns");
        for (Index i = 0; i < rows(); ++i) {
            Index before = -1;
            for_each_in_row(i, [&](Index j, Value own) {
                detail::require_in_range(j, cols(), "column");
                detail::require(std::exchange(before, j) < j, "the columns of row ", i,
                                " do not ascend, or one is repeated");
                require_finite({static_cast<StorageIndex>(i), static_cast<StorageIndex>(j), own});
            });
        }
    }

    Held held_;
};

}  // namespace hgnn
