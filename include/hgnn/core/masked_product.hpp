// The entries of a sparse product that lie under a mask, without computing the others.
//
// A row takes the cheaper of two ways. It pushes along the rows of the right factor, and drops what
// misses the mask. Or for each column of the mask it pulls: it takes the inner product of the left
// row with that column of the right factor. Both add their terms in the order of `product`.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "hgnn/core/algebra.hpp"
#include "hgnn/core/product.hpp"

namespace hgnn {
namespace detail {

template <Semiring Ring, Semiring MaskRing, std::signed_integral I>
class MaskedProduct {
public:
    MaskedProduct(const Relation<Ring, I>& left, const Relation<Ring, I>& right,
                  const Relation<MaskRing, I>& stencil)
        : left_(left),
          right_(right),
          mask_(stencil),
          found_(stencil.entries()),
          sums_(found_.size()) {
        require_factors(left, right);
        require_shape(stencil, left.rows(), right.cols(), "the mask");
    }

    Relation<Ring, I> compute() && {
        choose_ways();
        std::vector<Marks> marks(thread_count());
        for_each_row_range(work_, [&](Index first, Index last, int worker) {
            Marks& own = marks[worker];
            own.states.resize(std::max(right_.rows(), right_.cols()));
            own.values.resize(own.states.size());
            for (Index row = first; row < last; ++row) {
                pulls_[row] ? pull(row, own.states.data(), own.values.data())
                            : push(row, own.states.data(), own.values.data());
            }
        });
        Csr<Ring, I> csr(mask_.rows(), mask_.cols());
        csr.truncate(std::ranges::count(found_, State::found) + 1);
        Index size = 0;
        for (Index row = 0; row < mask_.rows(); ++row) {
            for (Index at = mask_.offsets()[row]; at < mask_.offsets()[row + 1]; ++at) {
                csr.set(size, mask_.columns()[at], static_cast<Value>(sums_[at]));
                size += found_[at] == State::found ? 1 : 0;
            }
            csr.offsets[row + 1] = size;
        }
        csr.truncate(size);
        return Relation<Ring, I>(std::move(csr));
    }

private:
    using Value = typename Ring::Value;
    enum class State : std::uint8_t { idle, wanted, found };

    /// By column when a row pushes, and by row of the right factor when it pulls.
    struct Marks {
        std::vector<State> states;  // idle between rows
        RawVector<Stored<Ring>> values;
    };

    /// Pulling needs the transpose, which must pay for itself.
    void choose_ways() {
        constexpr Index cost_of_a_list = 4;  // in entries
        std::vector<Index> heights(right_.cols());
        for (const I column : right_.columns()) {
            ++heights[column];
        }
        std::vector<Index> pulled(left_.rows());
        work_.assign(left_.rows() + 1, 0);
        Index saved = 0;
        for (Index row = 0; row < left_.rows(); ++row) {
            const auto wanted = mask_.row(row);
            for (const I middle : wanted.empty() ? wanted : left_.row(row)) {
                work_[row + 1] +=
                    right_.offsets()[middle + 1] - right_.offsets()[middle] + cost_of_a_list;
            }
            for (const I column : wanted) {
                pulled[row] += heights[column] + cost_of_a_list;
            }
            saved += std::max<Index>(work_[row + 1] - pulled[row], 0);
        }
        pulls_.resize(left_.rows());
        for (Index row = 0; saved > cost_of_a_list * right_.entries() && row < left_.rows();
             ++row) {
            pulls_[row] = pulled[row] < work_[row + 1];
            work_[row + 1] = std::min(work_[row + 1], pulled[row]);
        }
        std::partial_sum(work_.begin(), work_.end(), work_.begin());
        if (std::ranges::count(pulls_, true) > 0) {
            by_column_ = transpose(right_);
        }
    }

    void push(Index row, State* states, Stored<Ring>* values) {
        const auto wanted = mask_.row(row);
        for (const I column : wanted) {
            states[column] = State::wanted;
            values[column] = Ring::zero();
        }
        for (Index at = left_.offsets()[row]; !wanted.empty() && at < left_.offsets()[row + 1];
             ++at) {
            const Value a = left_.value(at);
            ask_ahead(right_, left_.columns(), at);
            for_each_marked(right_, left_.columns()[at], states, [&](I column, Value b) {
                states[column] = State::found;
                values[column] =
                    Ring::add(static_cast<Value>(values[column]), Ring::multiply(a, b));
            });
        }
        for (Index at = mask_.offsets()[row]; const I column : wanted) {
            found_[at] = std::exchange(states[column], State::idle);
            sums_[at++] = values[column];
        }
    }

    void pull(Index row, State* states, Stored<Ring>* values) {
        left_.for_each_in_row(row, [&](Index middle, Value a) {
            states[middle] = State::wanted;
            values[middle] = a;
        });
        for (Index at = mask_.offsets()[row]; const I column : mask_.row(row)) {
            ask_ahead(by_column_, mask_.columns(), at);
            State state = State::idle;
            Value sum = Ring::zero();
            for_each_marked(by_column_, column, states, [&](I middle, Value b) {
                state = State::found;
                sum = Ring::add(sum, Ring::multiply(static_cast<Value>(values[middle]), b));
            });
            found_[at] = state;
            sums_[at++] = sum;
        }
        for (const I middle : left_.row(row)) {
            states[middle] = State::idle;
        }
    }

    /// The rows of `relation` are read in the order of `rows`, which the processor cannot guess.
    static void ask_ahead(const Relation<Ring, I>& relation, std::span<const I> rows, Index at) {
        constexpr Index ahead = 6;
        if (at + 2 * ahead < std::ssize(rows)) {
            prefetch(&relation.offsets()[rows[at + 2 * ahead]]);
            const Index* soon = &relation.offsets()[rows[at + ahead]];
            prefetch(relation.columns().data() + soon[0]);
            prefetch(relation.columns().data() + soon[1]);
        }
    }

    /// Calls visit(column, value) for those entries of a row whose column is not idle. They are
    /// listed first, since a branch on each would often be mispredicted.
    static void for_each_marked(const Relation<Ring, I>& relation, Index row, const State* states,
                                const auto& visit) {
        constexpr Index piece = 256;
        std::array<Index, piece> marked;
        const I* columns = relation.columns().data();
        for (Index at = relation.offsets()[row], end = relation.offsets()[row + 1]; at < end;) {
            Index count = 0;
            const Index stop = std::min(end, at + piece);
#pragma GCC unroll 4
            for (; at < stop; ++at) {
                marked[count] = at;
                count += states[columns[at]] != State::idle ? 1 : 0;
            }
            for (Index n = 0; n < count; ++n) {
                visit(columns[marked[n]], relation.value(marked[n]));
            }
        }
    }

    const Relation<Ring, I>& left_;
    const Relation<Ring, I>& right_;
    const Relation<MaskRing, I>& mask_;
    Relation<Ring, I> by_column_;
    std::vector<Index> work_;  // of the rows so far
    std::vector<bool> pulls_;
    RawVector<State> found_;  // by entry of the mask
    RawVector<Stored<Ring>> sums_;
};

}  // namespace detail

/// mask(product(left, right), stencil), with the same bits.
///
///     const auto triangles = product(edges, edges, edges);
template <Semiring Ring, Semiring MaskRing, std::signed_integral I>
Relation<Ring, I> product(const Relation<Ring, I>& left, const Relation<Ring, I>& right,
                          const Relation<MaskRing, I>& stencil) {
    return detail::MaskedProduct<Ring, MaskRing, I>(left, right, stencil).compute();
}

}  // namespace hgnn
