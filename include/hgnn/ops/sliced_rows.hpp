// A relation laid out for many products with a vector: the fast path of
//
//     aggregate(a, [&](Index, Index j, double entry) { return entry * x[j]; }, Sum<double>(out));
//
// One row's sum waits for each addition in turn. So rows of about equal length are interleaved,
// four to a slice, and summed side by side, each still by ascending column (sliced ELLPACK, Monakov
// et al., 2010). What then limits the product is the memory that it reads, so columns and entries
// take the fewest bytes that hold them exactly, and entries that are all the same take none.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numeric>
#include <span>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "hgnn/core/relation.hpp"
#include "hgnn/core/traversal.hpp"

namespace hgnn::detail {

class SlicedRows {
public:
    explicit SlicedRows(const Relation<Weighted<double>>& relation)
        : cols_(relation.cols()), order_(relation.rows()) {
        const std::span<const Index> starts = relation.offsets();
        const auto length = [&](Index row) { return starts[row + 1] - starts[row]; };
        std::iota(order_.begin(), order_.end(), 0);
        std::ranges::sort(order_, {}, [&](Vertex row) { return std::pair(-length(row), row); });
        for (Index first = 0; first < relation.rows(); first += lanes) {
            offsets_.push_back(offsets_.back() + lanes * length(order_[first]));
        }
        bool same = true;
        bool narrow = true;
        for (Index at = 0; at < relation.entries(); ++at) {
            const double entry = relation.value(at);
            same = same && entry == relation.value(0);
            narrow = narrow && std::abs(entry) <= std::numeric_limits<float>::max() &&
                     entry == static_cast<double>(static_cast<float>(entry));
        }
        // Short rows are filled up with the column past the last, which sends 0.
        const auto column = [&](Index at) { return relation.columns()[at]; };
        const auto entry = [&](Index at) { return relation.value(at); };
        if (std::in_range<std::uint16_t>(cols_)) {
            columns_ = interleaved(starts, static_cast<std::uint16_t>(cols_), column);
        } else {
            columns_ = interleaved(starts, static_cast<std::uint32_t>(cols_), column);
        }
        if (same) {
            entries_ = relation.entries() > 0 ? relation.value(0) : 0.0;
        } else if (narrow) {
            entries_ = interleaved(starts, 0.0F, entry);
        } else {
            entries_ = interleaved(starts, 0.0, entry);
        }
    }

    /// `x` has an element for each column, and then a 0.
    void multiply(std::span<const double> x, std::span<double> out) const {
        require(std::ssize(x) == cols_ + 1 && out.size() == order_.size(),
                "shape mismatch in a product with sliced rows");
        std::visit(
            [&](const auto& columns, const auto& entries) {
                for_each_row_range(
                    std::span<const Index>(offsets_), [&](Index first, Index last, int /*worker*/) {
                        sum_slices(columns.data(), entries, x.data(), out, first, last);
                    });
            },
            columns_, entries_);
    }

private:
    static constexpr Index lanes = 4;

    template <class Item, std::invocable<Index> At>
    [[nodiscard]] std::vector<Item> interleaved(std::span<const Index> starts, Item filler,
                                                const At& item_at) const {
        std::vector<Item> items(offsets_.back(), filler);
        for (Index n = 0; const Vertex row : order_) {
            Index place = offsets_[n / lanes] + n % lanes;
            for (Index at = starts[row]; at < starts[row + 1]; ++at, place += lanes) {
                items[place] = static_cast<Item>(item_at(at));
            }
            ++n;
        }
        return items;
    }

    template <std::unsigned_integral Column, class Entries>
    void sum_slices(const Column* columns, const Entries& entries, const double* x,
                    std::span<double> out, Index first, Index last) const {
        using Lanes = Eigen::Array<double, lanes, 1>;
        for (Index slice = first; slice < last; ++slice) {
            Lanes sums = Lanes::Zero();
            for (Index at = offsets_[slice]; at < offsets_[slice + 1]; at += lanes) {
                const Lanes sent(x[columns[at]], x[columns[at + 1]], x[columns[at + 2]],
                                 x[columns[at + 3]]);
                if constexpr (std::is_same_v<Entries, double>) {
                    sums += sent;
                } else {
                    using Stored = Eigen::Array<typename Entries::value_type, lanes, 1>;
                    sums += Stored::Map(entries.data() + at).template cast<double>() * sent;
                }
            }
            if constexpr (std::is_same_v<Entries, double>) {
                sums *= entries;
            }
            for (Index n = slice * lanes; n < std::min((slice + 1) * lanes, std::ssize(out)); ++n) {
                out[order_[n]] = sums[n % lanes];
            }
        }
    }

    Index cols_;
    std::vector<Vertex> order_;      // the rows, longest first
    std::vector<Index> offsets_{0};  // of the slices
    std::variant<std::vector<std::uint16_t>, std::vector<std::uint32_t>> columns_;
    std::variant<double, std::vector<float>, std::vector<double>> entries_;
};

}  // namespace hgnn::detail
