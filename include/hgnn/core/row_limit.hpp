// A sparse product that keeps only a few entries of each row, and never holds the others.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "hgnn/core/product.hpp"
#include "hgnn/core/random.hpp"
#include "hgnn/core/relation.hpp"
#include "hgnn/core/traversal.hpp"

namespace hgnn {

enum class RowChoice : std::uint8_t {
    sample,      ///< without replacement, in proportion to the number of paths
    most_paths,  ///< with ties broken at random
};

inline std::vector<std::string> names_of(RowChoice /*any*/) { return {"sample", "most_paths"}; }

struct RowLimit {
    Index entries = 0;  ///< the most in a row; 0 is no limit
    RowChoice choice = RowChoice::sample;
    std::uint64_t seed = 0;

    static void visit_fields(auto& self, const auto& visit) {
        visit("entries", self.entries);
        visit("choice", self.choice);
        visit("seed", self.seed);
    }
};

namespace detail {

/// Path counts that cannot overflow.
using Counts = Relation<Weighted<double>>;

/// One thread's scratch space for the rows of left * right.
class LimitedRow {
public:
    using Entry = std::pair<Vertex, double>;

    LimitedRow(const Counts& left, const Relation<>& right, const RowLimit& limit)
        : left_(&left), right_(&right), limit_(limit) {}

    /// By ascending column. A sampled entry counts as one path.
    std::vector<Entry> compute(Index row, Random random) {
        Index terms = 0;
        for (const Vertex middle : left_->row(row)) {
            terms += std::ssize(right_->row(middle));
        }
        const bool hub = limit_.choice == RowChoice::sample && terms / patience > limit_.entries;
        std::vector<Entry> entries = hub ? draw(row, random) : choose(row, random);
        std::ranges::sort(entries);
        return entries;
    }

private:
    static constexpr Index patience = 8;  // draws for each entry wanted

    /// Follows random paths, at a cost that does not grow with the row. Where a few columns take
    /// most paths, it may find fewer entries than wanted.
    std::vector<Entry> draw(Index row, Random& random) {
        std::vector<double> paths_up_to;
        double paths = 0;
        left_->for_each_in_row(row, [&](Index middle, double count) {
            paths_up_to.push_back(paths += count * static_cast<double>(right_->row(middle).size()));
        });
        std::vector<Entry> entries;
        for (Index n = 0; n < patience * limit_.entries && std::ssize(entries) < limit_.entries;
             ++n) {
            const auto middle =
                std::ranges::lower_bound(paths_up_to, (1 - random.uniform()) * paths);
            const auto columns = right_->row(left_->row(row)[middle - paths_up_to.begin()]);
            const Entry entry(columns[random.below(columns.size())], 1);
            const auto place = std::ranges::lower_bound(entries, entry);
            if (place == entries.end() || *place != entry) {
                entries.insert(place, entry);
            }
        }
        return entries;
    }

    /// Counts the whole row. The least exponential variates with the counts as rates are a weighted
    /// sample (Efraimidis and Spirakis, 2006).
    std::vector<Entry> choose(Index row, Random& random) {
        counts_.resize(right_->cols());
        ranked_.clear();
        left_->for_each_in_row(row, [&](Index middle, double count) {
            for (const Vertex column : right_->row(middle)) {
                if (std::exchange(counts_[column], counts_[column] + count) == 0) {
                    ranked_.emplace_back(0, random.uniform(), column);
                }
            }
        });
        const bool sample = limit_.choice == RowChoice::sample;
        for (auto& [rank, luck, column] : ranked_) {
            const double count = std::exchange(counts_[column], 0);
            rank = sample ? -std::log1p(-luck) / count : -count;
        }
        const auto end = ranked_.begin() + std::min(limit_.entries, std::ssize(ranked_));
        std::nth_element(ranked_.begin(), end, ranked_.end());
        std::vector<Entry> entries(end - ranked_.begin());
        std::transform(ranked_.begin(), end, entries.begin(), [&](const auto& kept) {
            return Entry(std::get<Vertex>(kept), sample ? 1 : -std::get<0>(kept));
        });
        return entries;
    }

    const Counts* left_;
    const Relation<>* right_;
    RowLimit limit_;
    std::vector<double> counts_;  // all zero between rows
    std::vector<std::tuple<double, double, Vertex>> ranked_;
};

/// left * right, with row i chosen by the random numbers of seed_of(i).
template <std::invocable<Index> Seed>
Counts limited_product(const Counts& left, const Relation<>& right, const RowLimit& limit,
                       const Seed& seed_of) {
    require_factors(left, right);
    std::vector<LimitedRow> workers(thread_count(), LimitedRow(left, right, limit));
    std::vector<std::vector<LimitedRow::Entry>> rows(left.rows());
    for_each_row(left.offsets(), [&](Index row, int worker) {
        rows[row] = workers[worker].compute(row, Random(seed_of(row)));
    });
    return build_rows<Weighted<double>, Vertex>(left.rows(), right.cols(), [&](Index i, auto emit) {
        for (const auto& [column, count] : rows[i]) {
            emit(column, count);
        }
    });
}

}  // namespace detail
}  // namespace hgnn
