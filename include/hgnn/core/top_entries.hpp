// The best few entries of each row, of a relation or of a product that is never held whole.
#pragma once

#include <algorithm>
#include <concepts>
#include <span>
#include <utility>
#include <vector>

#include "hgnn/core/algebra.hpp"
#include "hgnn/core/product.hpp"

namespace hgnn {
namespace detail {

/// list_row(i, worker, entries) appends the (column, value) of row i, in any order. `work` has the
/// running cost of the rows.
template <Semiring Ring, std::signed_integral I>
Relation<Ring, I> best_of_rows(std::span<const Index> work, Index cols, Index count,
                               const auto& list_row) {
    using Entry = std::pair<I, typename Ring::Value>;
    require(count >= 0, "the number of entries to keep must not be negative, got ", count);
    // Where a sum keeps the lesser of two values, less is better.
    const auto two = static_cast<typename Ring::Value>(2);
    const bool least = Ring::add(Ring::one(), two) < two;
    const auto better = [=](const Entry& a, const Entry& b) {
        return a.second != b.second ? (a.second < b.second) == least : a.first < b.first;
    };
    std::vector<std::vector<Entry>> lists(thread_count());
    std::vector<std::vector<Entry>> rows(work.size() - 1);
    for_each_row(work, [&](Index row, int worker) {
        std::vector<Entry>& all = lists[worker];
        all.clear();
        list_row(row, worker, all);
        const auto end = all.begin() + std::min(count, std::ssize(all));
        std::nth_element(all.begin(), end, all.end(), better);
        rows[row].assign(all.begin(), end);
        std::ranges::sort(rows[row]);
    });
    return build_rows<Ring, I>(std::ssize(rows), cols, [&](Index i, auto emit) {
        for (const auto& [column, value] : rows[i]) {
            emit(column, value);
        }
    });
}

/// The best of score(row, column, value) over each row of the product.
template <Semiring Ring, std::signed_integral I>
Relation<Ring, I> best_of_product(const Relation<Ring, I>& left, const Relation<Ring, I>& right,
                                  Index count, const auto& score) {
    require_factors(left, right);
    std::vector<std::vector<I>> places(thread_count());  // by column; -1 between rows
    return best_of_rows<Ring, I>(
        left.offsets(), right.cols(), count, [&](Index row, int worker, auto& all) {
            std::vector<I>& place = places[worker];
            place.resize(right.cols(), -1);
            left.for_each_in_row(row, [&](Index middle, auto a) {
                right.for_each_in_row(middle, [&](Index column, auto b) {
                    if (place[column] < 0) {
                        place[column] = static_cast<I>(all.size());
                        all.emplace_back(static_cast<I>(column), Ring::zero());
                    }
                    auto& sum = all[place[column]].second;
                    sum = Ring::add(sum, Ring::multiply(a, b));
                });
            });
            for (auto& [column, value] : all) {
                place[column] = -1;
                value = score(row, column, value);
            }
        });
}

}  // namespace detail

/// The `count` largest entries of each row, or in MinPlus the least. A tie goes to the earlier
/// column.
template <Semiring Ring, std::signed_integral I>
Relation<Ring, I> top_entries(const Relation<Ring, I>& relation, Index count) {
    return detail::best_of_rows<Ring, I>(
        relation.offsets(), relation.cols(), count, [&](Index row, int /*worker*/, auto& all) {
            relation.for_each_in_row(row, [&](Index column, auto value) {
                all.emplace_back(static_cast<I>(column), value);
            });
        });
}

/// top_entries(product(left, right), count), in the memory of the result.
template <Semiring Ring, std::signed_integral I>
Relation<Ring, I> top_product(const Relation<Ring, I>& left, const Relation<Ring, I>& right,
                              Index count) {
    return detail::best_of_product(
        left, right, count, [](Index /*row*/, Index /*column*/, auto value) { return value; });
}

/// PathSim (Sun et al., VLDB 2011): 2 m_ij / (m_ii + m_jj), where m counts the paths along `half`
/// and back. It keeps the `count` most similar of each row. A row's own entry, which is 1, counts.
template <Real Scalar = float, Semiring Ring, std::signed_integral I>
Relation<Weighted<Scalar>, I> path_sim(const Relation<Ring, I>& half, Index count) {
    const auto there = map_values<Weighted<Scalar>>(
        half,
        [](Index /*row*/, Index /*column*/, auto value) { return static_cast<Scalar>(value); });
    std::vector<Scalar> own(half.rows());
    for (Index row = 0; row < half.rows(); ++row) {
        there.for_each_in_row(row,
                              [&](Index /*column*/, Scalar value) { own[row] += value * value; });
    }
    return detail::best_of_product(there, transpose(there), count,
                                   [&](Index i, Index j, Scalar paths) {
                                       return paths != 0 ? 2 * paths / (own[i] + own[j]) : 0;
                                   });
}

}  // namespace hgnn
