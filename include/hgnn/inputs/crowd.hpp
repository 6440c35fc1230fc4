// What one vertex's list reads of all the others. The crowds of disjoint sets of vertices add up.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "hgnn/inputs/choice_past.hpp"

namespace hgnn::detail {

/// The vertices that choose, in the order of their ids.
struct Fans {
    /// A target's likes come from so many of them.
    static constexpr Index most = 192;

    Lists<Weighed> tastes{};  ///< of each: its strongest pairs, over the 2-norm of all
    std::vector<float> last_ages{};
    std::vector<std::string> ids{};  ///< empty if they are the history's own

    static auto members(auto& self) { return std::tie(self.tastes, self.last_ages, self.ids); }

    /// Calls visit(target, those who chose it most of late), the keenest first.
    void for_each_target(Index targets, const auto& visit) const {
        const auto all = Lists<Weighed>::gathered(targets, [&](const auto& emit) {
            for (Vertex from = 0; from < tastes.size(); ++from) {
                for (const auto [to, taste] : tastes[from]) {
                    emit(to, {from, taste / (1 + last_ages[from])});
                }
            }
        });
        std::vector<Weighed> own;
        for (Vertex to = 0; to < targets; ++to) {
            own.assign(all[to].begin(), all[to].end());
            keep_heaviest(own, most);
            visit(to, own);
        }
    }

    void take(const Fans& other, Index fan) {
        tastes.add_list(other.tastes[fan]);
        last_ages.push_back(other.last_ages[fan]);
        ids.push_back(other.ids[fan]);
    }

    /// Those of both whom some target has among its keenest. No other can become so by more fans.
    [[nodiscard]] Fans with(const Fans& other, Index targets) const {
        Fans both;
        for (std::size_t own = 0, others = 0; own < ids.size() || others < other.ids.size();) {
            others == other.ids.size() || (own < ids.size() && ids[own] < other.ids[others])
                ? both.take(*this, static_cast<Index>(own++))
                : both.take(other, static_cast<Index>(others++));
        }
        std::vector<bool> keen(both.ids.size());
        both.for_each_target(targets, [&](Vertex /*to*/, const std::vector<Weighed>& own) {
            std::ranges::for_each(own, [&](Weighed fan) { keen[fan.vertex] = true; });
        });
        Fans kept;
        for (Index fan = 0; fan < std::ssize(keen); ++fan) {
            if (keen[fan]) {
                kept.take(both, fan);
            }
        }
        return kept;
    }
};

/// For each group of one trait: the sum of its members' tastes, and of their weights.
struct GroupTastes {
    Lists<Weighed> sums{};
    std::vector<float> weights{};

    static auto members(auto& self) { return std::tie(self.sums, self.weights); }
};

struct Crowd {
    std::vector<VertexPast> targets{};
    FadingCounts total{};
    Matrix<float> row_sums{};  ///< of each target: the features of its pairs' latest rows
    Fans fans{};
    std::vector<GroupTastes> groups{};  ///< for each trait of the vertices that choose

    static auto members(auto& self) {
        return std::tie(self.targets, self.total, self.row_sums, self.fans, self.groups);
    }

    /// Both must number the targets and the groups alike.
    void add(const Crowd& other) {
        const Index count = std::ssize(other.targets);
        targets.resize(count);
        for (Index to = 0; to < count; ++to) {
            if (const VertexPast& past = other.targets[to]; past.times > 0) {
                targets[to].add(past);
                targets[to].others += past.others;
                targets[to].repeated += past.repeated;
                targets[to].year_ago += past.year_ago;
            }
        }
        total.add(other.total);
        row_sums = row_sums.rows() > 0 ? Matrix<float>(row_sums + other.row_sums) : other.row_sums;
        fans = fans.with(other.fans, count);
        groups.resize(other.groups.size());
        SparseSums sums(count);
        for (std::size_t n = 0; n < groups.size(); ++n) {
            GroupTastes both{{}, other.groups[n].weights};
            for (Index group = 0; group < std::ssize(both.weights); ++group, sums.clear()) {
                sums.add(groups[n].sums[group], 1);
                sums.add(other.groups[n].sums[group], 1);
                both.sums.add_list(sums.entries());
                both.weights[group] += groups[n].weights.empty() ? 0 : groups[n].weights[group];
            }
            groups[n] = std::move(both);
        }
    }
};

/// For data that has only some of the vertices that choose.
struct CrowdsElsewhere : Elsewhere {
    ListShape shape;
    std::function<Crowd(Time)> at;
};

inline const CrowdsElsewhere* crowds_elsewhere(const Dataset<float>& data) {
    return dynamic_cast<const CrowdsElsewhere*>(data.elsewhere.get());
}

}  // namespace hgnn::detail
