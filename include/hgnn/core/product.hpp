// The sparse product of two relations, row by row (Gustavson, 1978).
//
// A row of the product is the union of some rows of the right factor. It is collected in a bit
// set, which counts by popcount and lists its columns already sorted. Where the right factor's
// rows are read often, they are first packed into 64-column words, so that a hub's row costs a
// few ORs. A first pass only counts, so the size is known before anything large is allocated.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "hgnn/core/relation.hpp"
#include "hgnn/core/traversal.hpp"
#include "hgnn/kernels/run_kernel.hpp"

namespace hgnn {
namespace detail {

void require_factors(const auto& left, const auto& right) {
    require(left.cols() == right.rows(), "shape mismatch: the left relation has ", left.cols(),
            " columns and the right relation has ", right.rows(), " rows");
}

/// A set of columns whose cost follows the words in use, not the number of columns.
class alignas(64) ColumnSet {
public:
    explicit ColumnSet(Index cols) : words_(divide_up(cols, 64)), touched_(words_.size() + 1) {}

    /// Whether looking at every word is cheaper than keeping a list of those in use.
    [[nodiscard]] bool worth_scanning(Index insertions) const {
        return 8 * insertions >= std::ssize(words_);
    }

    /// list(insert) calls insert(word, bits) about `insertions` times. Returns the number of
    /// columns, and if `out` has room for them, lists them there in order. Then the set is empty
    /// again.
    template <std::signed_integral I, class List>
    Index collect(Index insertions, const List& list, std::span<I> out) {
        std::uint64_t* words = words_.data();
        const Index size = std::ssize(words_);
        Index* touched = touched_.data();
        Index used = 0;
        if (worth_scanning(insertions)) {
            list([words](Index word, std::uint64_t bits) { words[word] |= bits; });
            for (Index word = 0; word < size; ++word) {
                touched[used] = word;
                used += static_cast<Index>(words[word] != 0);
            }
        } else {
            list([&](Index word, std::uint64_t bits) {
                touched[used] = word;
                used += static_cast<Index>(words[word] == 0 && bits != 0);
                words[word] |= bits;
            });
            if (!out.empty()) {
                std::sort(touched, touched + used);
            }
        }
        Index count = 0;
        run_kernel(SetColumns<I>{words, touched, used, &count, out.empty() ? nullptr : out.data(),
                                 out.data() + out.size()});
        return count;
    }

private:
    std::vector<std::uint64_t> words_;
    RawVector<Index> touched_;
};

/// A product that has been counted and not yet allocated.
template <Semiring Ring, std::signed_integral I>
class CountedProduct {
public:
    /// Counting gives up past `enough` entries, so that a hopeless product is refused quickly.
    CountedProduct(const Relation<Ring, I>& left, const Relation<Ring, I>& right,
                   Index enough = std::numeric_limits<Index>::max())
        : left_(left), right_(right), csr_(left.rows(), right.cols()) {
        require_factors(left, right);
        sets_.resize(thread_count(), ColumnSet(right.cols()));
        // A packed copy may take 256 MiB, or as much as the factor itself.
        if (left.entries() > right.rows() &&
            most_words() <= std::max(Index{1} << 24U, right.entries() / 4)) {
            pack_right();
        }
        std::atomic<Index> total = 0;
        for_each_row_range(left.offsets(), [&](Index first, Index last, int worker) {
            Index found = 0;
            for (Index row = first; row < last && found + total <= enough; ++row) {
                const Index count = collect(row, worker, {});
                csr_.offsets[row + 1] = count;
                found += count;
            }
            total += found;
        });
        entries_ = total;
    }

    /// Exact if it is at most `enough`, and otherwise a lower bound.
    [[nodiscard]] Index entries() const { return entries_; }

    /// Only for a product that was counted to the end.
    Relation<Ring, I> compute() && {
        csr_.allocate();
        for_each_row(csr_.offsets, [&](Index row, int worker) {
            collect(row, worker,
                    {csr_.columns.data() + csr_.offsets[row],
                     csr_.columns.data() + csr_.offsets[row + 1]});
        });
        if constexpr (stores_values<Ring>) {
            compute_values();
        }
        return Relation<Ring, I>(std::move(csr_));
    }

private:
    struct Word {
        std::uint64_t bits;
        Index index;
    };

    // A packed row is padded with empty words to a multiple of this.
    static constexpr int group = 4;

    static std::uint64_t bit_of(Index column) { return std::uint64_t{1} << (column & 63); }

    [[nodiscard]] Index most_words() const {
        return std::min(right_.entries(), right_.rows() * divide_up(right_.cols(), 64)) +
               group * right_.rows();
    }

    void pack_right() {
        const Index row_words = divide_up(right_.cols(), 64);
        words_.resize(most_words());
        word_offsets_.assign(right_.rows() + 1, 0);
        Word* words = words_.data();
        Index size = 0;
        for (Index row = 0; row < right_.rows(); ++row) {
            Word word{0, -1};
            for (const Index column : right_.row(row)) {  // without a branch, which would be random
                const auto starts = static_cast<Index>(column >> 6 != word.index);
                word = {(word.bits & static_cast<std::uint64_t>(starts - 1)) | bit_of(column),
                        column >> 6};
                size += starts;
                words[size - 1] = word;
            }
            // Rows of a fixed length spare the loop over them most of its mispredicted branches.
            for (; size % group != 0; ++size) {
                words[size] = {0, size % row_words};
            }
            word_offsets_[row + 1] = size;
        }
    }

    Index collect(Index row, int worker, std::span<I> out) {
        const bool packed = !word_offsets_.empty();
        const Index* offsets = packed ? word_offsets_.data() : right_.offsets().data();
        const auto middles = left_.row(row);
        // Only whether the row is sparse matters, so a long row is not counted.
        Index insertions = std::ssize(middles);
        for (auto middle = middles.begin();
             middle != middles.end() && !sets_[worker].worth_scanning(insertions); ++middle) {
            insertions += offsets[*middle + 1] - offsets[*middle];
        }
        const Word* words = words_.data();
        const I* columns = right_.columns().data();
        const auto list = [=](auto insert) {
            if (packed) {
                for (const I middle : middles) {
                    for (Index at = offsets[middle], end = offsets[middle + 1]; at < end;
                         at += group) {
                        unroll<group>(
                            [&](int n) { insert(words[at + n].index, words[at + n].bits); });
                    }
                }
            } else {
                for (const I middle : middles) {
                    std::for_each(columns + offsets[middle], columns + offsets[middle + 1],
                                  [&](I column) { insert(column / 64, bit_of(column)); });
                }
            }
        };
        return sets_[worker].collect(insertions, list, out);
    }

    void compute_values() {
        using Value = typename Ring::Value;
        // A few short rows must not pay for an array of all the columns.
        if (64 * entries_ < right_.cols()) {
            compute_few_values();
            return;
        }
        std::vector<std::vector<Stored<Ring>>> sums(thread_count());
        for_each_row(csr_.offsets, [&](Index row, int worker) {
            auto& sum = sums[worker];
            sum.resize(right_.cols(), Ring::zero());
            left_.for_each_in_row(row, [&](Index middle, Value a) {
                right_.for_each_in_row(middle, [&](Index column, Value b) {
                    sum[column] = Ring::add(static_cast<Value>(sum[column]), Ring::multiply(a, b));
                });
            });
            for (Index at = csr_.offsets[row]; at < csr_.offsets[row + 1]; ++at) {
                csr_.values[at] = std::exchange(sum[csr_.columns[at]], Ring::zero());
            }
        });
    }

    void compute_few_values() {
        std::ranges::fill(csr_.values, Ring::zero());
        for (Index row = 0; row < left_.rows(); ++row) {
            const I* columns = csr_.columns.data();
            left_.for_each_in_row(row, [&](Index middle, auto a) {
                right_.for_each_in_row(middle, [&](Index column, auto b) {
                    const Index at = std::lower_bound(columns + csr_.offsets[row],
                                                      columns + csr_.offsets[row + 1], column) -
                                     columns;
                    csr_.values[at] = Ring::add(csr_.value(at), Ring::multiply(a, b));
                });
            });
        }
    }

    const Relation<Ring, I>& left_;
    const Relation<Ring, I>& right_;
    Csr<Ring, I> csr_;
    Index entries_ = 0;
    std::vector<ColumnSet> sets_;  // one per worker
    std::vector<Index> word_offsets_;
    RawVector<Word> words_;
};

}  // namespace detail

/// The number of entries of product(left, right), without forming it.
template <Semiring Ring, std::signed_integral I>
Index count_product(const Relation<Ring, I>& left, const Relation<Ring, I>& right) {
    return detail::CountedProduct<Ring, I>(left, right).entries();
}

/// The matrix product in the relations' semiring. Weights that cancel leave an entry of zero.
template <Semiring Ring, std::signed_integral I>
Relation<Ring, I> product(const Relation<Ring, I>& left, const Relation<Ring, I>& right) {
    return detail::CountedProduct<Ring, I>(left, right).compute();
}

}  // namespace hgnn
