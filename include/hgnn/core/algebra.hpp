// The operations on relations that cost one pass over their entries. Products are in product.hpp.
#pragma once

#include <cmath>
#include <concepts>
#include <cstdint>
#include <span>
#include <vector>

#include "hgnn/core/relation.hpp"
#include "hgnn/core/traversal.hpp"

namespace hgnn {

template <Semiring Ring, std::signed_integral I>
Relation<Ring, I> transpose(const Relation<Ring, I>& relation) {
    detail::Csr<Ring, I> csr(relation.cols(), relation.rows());
    for (const I column : relation.columns()) {
        ++csr.offsets[column + 1];
    }
    csr.allocate();
    std::vector<Index> next = csr.offsets;
    for (Index i = 0; i < relation.rows(); ++i) {
        relation.for_each_in_row(i, [&](Index j, auto value) { csr.set(next[j]++, i, value); });
    }
    return Relation<Ring, I>(std::move(csr));
}

/// The same entries in another semiring, with the values function(row, column, value).
template <Semiring To, Semiring From, std::signed_integral I,
          std::invocable<Index, Index, typename From::Value> Function>
Relation<To, I> map_values(const Relation<From, I>& relation, const Function& function) {
    return detail::build_rows<To, I>(relation.rows(), relation.cols(), [&](Index i, auto emit) {
        relation.for_each_in_row(i, [&](Index j, auto value) { emit(j, function(i, j, value)); });
    });
}

/// The same entries in another semiring, each with the value one.
template <Semiring To = Pattern, Semiring From, std::signed_integral I>
Relation<To, I> pattern_of(const Relation<From, I>& relation) {
    return map_values<To>(relation, [](Index, Index, auto) { return To::one(); });
}

/// The chosen rows, in the order given.
template <Semiring Ring, std::signed_integral I>
Relation<Ring, I> select_rows(const Relation<Ring, I>& relation,
                              std::type_identity_t<std::span<const I>> rows) {
    return detail::build_rows<Ring, I>(std::ssize(rows), relation.cols(), [&](Index i, auto emit) {
        relation.for_each_in_row(rows[i], emit);
    });
}

/// The union of two relations. Where both have an entry, its value is join(a's, b's).
template <Semiring Ring, std::signed_integral I,
          std::invocable<typename Ring::Value, typename Ring::Value> Join>
Relation<Ring, I> unite(const Relation<Ring, I>& a, const Relation<Ring, I>& b, const Join& join) {
    detail::require_shape(b, a.rows(), a.cols(), "the second relation of a union");
    return detail::build_rows<Ring, I>(a.rows(), a.cols(), [&](Index i, auto emit) {
        Index at = b.offsets()[i];
        const Index end = b.offsets()[i + 1];
        const auto emit_b_before = [&](Index column) {
            for (; at < end && b.columns()[at] < column; ++at) {
                emit(b.columns()[at], b.value(at));
            }
        };
        a.for_each_in_row(i, [&](Index j, auto value) {
            emit_b_before(j);
            emit(j, at < end && b.columns()[at] == j ? join(value, b.value(at++)) : value);
        });
        emit_b_before(a.cols());
    });
}

/// The union of two relations, joined by the semiring's addition.
template <Semiring Ring, std::signed_integral I>
Relation<Ring, I> unite(const Relation<Ring, I>& a, const Relation<Ring, I>& b) {
    return unite(a, b, [](auto x, auto y) { return Ring::add(x, y); });
}

enum class Keep : std::uint8_t { inside, outside };

/// The entries of `relation` where `stencil` has an entry, or else where it has none.
template <Semiring Ring, Semiring StencilRing, std::signed_integral I>
Relation<Ring, I> mask(const Relation<Ring, I>& relation, const Relation<StencilRing, I>& stencil,
                       Keep keep = Keep::inside) {
    detail::require_shape(stencil, relation.rows(), relation.cols(), "the mask");
    return detail::build_rows<Ring, I>(relation.rows(), relation.cols(), [&](Index i, auto emit) {
        const auto allowed = stencil.row(i);
        auto next = allowed.begin();
        relation.for_each_in_row(i, [&](Index j, auto value) {
            while (next != allowed.end() && *next < j) {
                ++next;
            }
            if ((next != allowed.end() && *next == j) == (keep == Keep::inside)) {
                emit(j, value);
            }
        });
    });
}

enum class Normalization : std::uint8_t {
    rows,       ///< a_ij / r_i: aggregation then takes a mean
    columns,    ///< a_ij / c_j
    symmetric,  ///< a_ij / sqrt(r_i c_j), as in a GCN
};

/// Divides by r and c, the sums of absolute values over rows and columns. Zeros stay zero.
template <Real Scalar, Semiring Ring, std::signed_integral I>
Relation<Weighted<Scalar>, I> normalize(const Relation<Ring, I>& relation,
                                        Normalization how = Normalization::rows) {
    std::vector<double> row_sums(relation.rows());
    std::vector<double> column_sums(relation.cols());
    for (Index i = 0; i < relation.rows(); ++i) {
        relation.for_each_in_row(i, [&](Index j, auto value) {
            row_sums[i] += std::abs(static_cast<double>(value));
            column_sums[j] += std::abs(static_cast<double>(value));
        });
    }
    return map_values<Weighted<Scalar>>(relation, [&](Index i, Index j, auto value) {
        double divisor = how == Normalization::rows ? row_sums[i] : column_sums[j];
        if (how == Normalization::symmetric) {
            divisor = std::sqrt(row_sums[i]) * std::sqrt(column_sums[j]);
        }
        return static_cast<Scalar>(divisor > 0 ? static_cast<double>(value) / divisor : 0);
    });
}

}  // namespace hgnn
