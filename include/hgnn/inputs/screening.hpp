// A relation set for a schema whose paths are too many to list, let alone to train on.
//
// The set grows a step at a time. A few walks from each labelled vertex stand for a path, and all
// the paths that extend one share its walks, so the work follows the walks that exist and not the
// paths that could. Each order has a budget, which goes to the paths with the most evidence first.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include "hgnn/core/progress.hpp"
#include "hgnn/inputs/path_evidence.hpp"
#include "hgnn/relations/relation_set.hpp"

namespace hgnn::detail {

/// Whether the set has more than `most` paths. It lists no more than that.
inline bool has_more_paths(const HeteroGraph& graph, RelationSetOptions options, Index most) {
    options.max_relations = most;
    options.merge_identical = false;
    try {
        return relation_paths(graph, options).size() > most;
    } catch (const LimitError&) {
        return true;
    }
}

/// Refers to its arguments.
class Screening {
public:
    Screening(const HeteroGraph& graph, const PathEvidence& evidence, Index type,
              std::uint64_t seed)
        : graph_(graph),
          evidence_(evidence),
          type_(type),
          seed_(seed),
          exits_(graph.schema().vertex_type_count()) {
        for (const Step step : graph.schema().steps()) {
            exits_[graph.schema().from(step)].push_back(step);
        }
    }

    /// At most `most` paths: those with clear evidence, then those that many vertices have, whose
    /// use only a model can judge, and if both are very few, the next best.
    [[nodiscard]] RelationPaths paths(const RelationSetOptions& options, Index most,
                                      const ProgressCallback& progress) const {
        require_order(options.order);
        std::vector<Candidate> best;
        std::vector<Candidate> level{{{}, 0, 0, std::ssize(evidence_.starts())}};
        bool returned = false;
        for (int order = 1; order <= options.order + (options.round_trips && !returned ? 1 : 0);
             ++order) {
            report(progress,
                   {"screening", order - 1, options.order + (order > options.order ? 1 : 0)});
            level = extensions(level, order > options.order);
            returned = order == options.order && std::ranges::any_of(level, [&](const auto& one) {
                           return end_of(one.path) == type_;
                       });
            best.insert(best.end(), level.begin(), level.end());
            keep_best(best, most);
        }
        constexpr Index fewest = 8;
        std::vector<RelationPath> kept;
        for (const Candidate& one : best) {
            if (std::ssize(kept) < fewest || clear(one) || common(one)) {
                kept.push_back(one.path);
            }
        }
        std::ranges::sort(kept, shorter_first);
        return {graph_.schema(), std::move(kept)};
    }

private:
    static constexpr Index most_ends = 8;           // for one start
    static constexpr double budget = 1e8;           // of an order, in looks at a row of a relation
    static constexpr Index most_prefixes = 20'000;  // that are kept for the next order

    struct Candidate {
        RelationPath path;
        double evidence;
        Index starts;  // that have it
        Index ends;
    };

    /// Among thousands of paths, chance alone gives about 5.
    static bool clear(const Candidate& one) { return one.evidence > 7; }
    [[nodiscard]] bool common(const Candidate& one) const {
        return 4 * one.starts >= std::ssize(evidence_.starts());
    }

    [[nodiscard]] Index end_of(const RelationPath& path) const {
        return path.empty() ? type_ : graph_.schema().to(path.back());
    }

    void keep_best(std::vector<Candidate>& all, Index most) const {
        const auto rank = [&](const Candidate& one) {
            return std::tuple<bool, bool, double, const RelationPath&>(
                !clear(one), !clear(one) && !common(one), -one.evidence, one.path);
        };
        const auto end = all.begin() + std::min(most, std::ssize(all));
        std::ranges::partial_sort(all, end, {}, rank);
        all.erase(end, all.end());
    }

    /// One step on from `ends`. A start with too many keeps an even sample.
    void walk(const PathEnds& ends, Step step, PathEnds& next) const {
        const Index* offsets = graph_.edges(step).offsets().data();
        const Vertex* columns = graph_.edges(step).columns().data();
        next.clear();
        for (auto first = ends.begin(), last = first; first != ends.end(); first = last) {
            Index count = 0;
            for (; last != ends.end() && last->first == first->first; ++last) {
                count += offsets[last->second + 1] - offsets[last->second];
            }
            const Index stride = divide_up(count, most_ends);
            Index skip = stride > 1 ? Random(derive_seed(seed_, first->first)).below(stride) : 0;
            for (auto from = first; count > 0 && from != last; ++from) {
                Index at = offsets[from->second] + skip;
                for (; at < offsets[from->second + 1]; at += stride) {
                    next.emplace_back(first->first, columns[at]);
                }
                skip = at - offsets[from->second + 1];
            }
        }
    }

    [[nodiscard]] std::vector<Candidate> extensions_of(const RelationPath& prefix,
                                                       bool only_returning) const {
        PathEnds ends;
        PathEnds next;
        for (const Vertex start : evidence_.starts()) {
            ends.emplace_back(static_cast<Vertex>(ends.size()), start);
        }
        for (const Step step : prefix) {
            walk(ends, step, next);
            ends.swap(next);
        }
        // No t can pass the number of starts, so a path that very few have is never clear.
        const Index fewest =
            prefix.empty() ? 1 : std::min<Index>(16, std::ssize(evidence_.starts()) / 8 + 1);
        std::vector<Candidate> found;
        for (const Step step : exits_[end_of(prefix)]) {
            const Index end = graph_.schema().to(step);
            if (only_returning && end != type_) {
                continue;
            }
            walk(ends, step, next);
            Index starts = 0;
            for (std::size_t n = 0; n < next.size(); ++n) {
                starts += n == 0 || next[n].first != next[n - 1].first ? 1 : 0;
            }
            if (starts >= fewest) {
                found.push_back({prefix, evidence_.of(next, end), starts, std::ssize(next)});
                found.back().path.push_back(step);
            }
        }
        return found;
    }

    /// Those of the prefixes that the budget reaches, best first.
    [[nodiscard]] std::vector<Candidate> extensions(const std::vector<Candidate>& prefixes,
                                                    bool only_returning) const {
        Index count = 0;
        for (double spent = 0; count < std::ssize(prefixes) && spent < budget; ++count) {
            const Candidate& one = prefixes[count];
            spent += static_cast<double>(one.ends * std::ssize(exits_[end_of(one.path)]) +
                                         std::ssize(evidence_.starts()));
        }
        std::vector<std::vector<Candidate>> found(count);
        parallel_tasks(count, [&](Index n, int /*worker*/) {
            found[n] = extensions_of(prefixes[n].path, only_returning);
        });
        std::vector<Candidate> all;
        for (std::vector<Candidate>& some : found) {
            std::ranges::move(some, std::back_inserter(all));
        }
        keep_best(all, most_prefixes);
        return all;
    }

    const HeteroGraph& graph_;
    const PathEvidence& evidence_;
    Index type_;
    std::uint64_t seed_;
    std::vector<std::vector<Step>> exits_;  // by vertex type
};

}  // namespace hgnn::detail
