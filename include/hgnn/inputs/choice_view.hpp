// Who had chosen what before one time: the past of each pair, vertex and trait, and short lists to
// walk along.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "hgnn/inputs/crowd.hpp"

namespace hgnn::detail {

/// It refers to the history.
class ChoiceView {
public:
    /// The most entries of a row that a walk follows.
    static constexpr Index fan_out = 48;

    struct Trait {
        Lists<Vertex> groups{};  ///< of each vertex
        Lists<Weighed>
            targets{};  ///< of each group: what its members choose, or else its best members
        std::vector<float> share{};  ///< of a group of targets, in all recent choices
        std::vector<float> members{};
    };

    ChoiceView(const ChoiceHistory& all, Time at)
        : ChoiceView(all, at, [](Vertex /*from*/) { return true; }) {
        if (const CrowdsElsewhere* elsewhere = crowds_elsewhere(all.dataset)) {
            own_tastes_ = std::move(crowd.fans.tastes);
            crowd = elsewhere->at(time);
        }
        find_likes();
        for (const ChoiceEnd::Trait& trait : all.to.traits) {
            target_traits.push_back({all.to.groups(trait, time)});
        }
        list_targets();
        for (std::size_t n = 0; n < target_traits.size(); ++n) {
            sum_target_trait(all.to.traits[n].groups(), target_traits[n]);
        }
        for (std::size_t n = 0; n < chooser_traits.size(); ++n) {
            chooser_traits[n].targets =
                all.from.traits[n].neighbours ? crowd.fans.tastes : mean_tastes(crowd.groups[n]);
        }
        crowd.groups = {};
    }
    ChoiceView(const ChoiceView&) = delete;
    ChoiceView& operator=(const ChoiceView&) = delete;
    ~ChoiceView() = default;

    /// That of the vertices for which counts(place) holds.
    static Crowd crowd_of(const ChoiceHistory& all, Time at,
                          const std::function<bool(Vertex)>& counts) {
        Crowd own = std::move(ChoiceView(all, at, counts).crowd);
        for (Vertex from = 0; from < all.from.order.size(); ++from) {
            own.fans.ids.emplace_back(all.from.order.id(from));
        }
        own.fans = own.fans.with({}, std::ssize(own.targets));
        return own;
    }

    /// A vertex's strongest pairs, over the 2-norm of all.
    [[nodiscard]] std::span<const Weighed> tastes(Vertex from) const {
        return (own_tastes_ ? *own_tastes_ : crowd.fans.tastes)[from];
    }

    [[nodiscard]] bool is_fan(Vertex from, Vertex fan) const {
        return own_tastes_ ? from >= 0 && history.from.order.id(from) == crowd.fans.ids[fan]
                           : from == fan;
    }

    /// Null if the vertex has not chosen the target.
    [[nodiscard]] const PairPast* pair(Vertex from, Vertex to) const {
        const auto own = pairs[from];
        const auto found = std::ranges::lower_bound(own, to, {}, &PairPast::to);
        return found != own.end() && found->to == to ? &*found : nullptr;
    }

    [[nodiscard]] float popularity(Vertex to) const {
        return targets[to].fading[1] + targets[to].fading[3] / 1024;
    }

    const ChoiceHistory& history;
    Time time;
    Lists<PairPast> pairs;  ///< of each vertex, by target
    std::vector<VertexPast> choosers;
    Crowd crowd;
    std::vector<VertexPast>& targets = crowd.targets;
    FadingCounts& total = crowd.total;
    Lists<Weighed>
        fans;  ///< of each target: those who chose it most of late, with their taste for it
    Lists<Weighed> likes;          ///< of each target: what else its fans choose
    std::vector<bool> exists;      ///< by target
    std::vector<Weighed> popular;  ///< all the targets that exist, the most chosen first
    std::vector<Weighed> newest;
    std::vector<Trait> target_traits;
    std::vector<Trait> chooser_traits;

private:
    ChoiceView(const ChoiceHistory& all, Time at, const std::function<bool(Vertex)>& counts)
        : history(all),
          time(at),
          choosers(all.from.order.size()),
          crowd{std::vector<VertexPast>(all.to.order.size())} {
        count_pairs(counts);
        for (const ChoiceEnd::Trait& kind : all.from.traits) {
            chooser_traits.push_back({all.from.groups(kind, time)});
            crowd.groups.push_back(kind.neighbours
                                       ? GroupTastes()
                                       : sum_tastes(kind.groups(), chooser_traits.back().groups));
        }
    }

    void count_pairs(const std::function<bool(Vertex)>& counts) {
        const ListShape& shape = history.shape;
        Matrix<float>& row_sums = crowd.row_sums;
        row_sums.setZero(std::ssize(targets), std::ssize(shape.row_features));
        const Time last_year = time - 364 * seconds_in_day;
        std::vector<Weighed> own;
        for (Vertex from = 0; from < std::ssize(choosers); ++from) {
            own.clear();
            float squares = 0;
            const auto visits = history.visits[counts(from) ? from : -1];
            choosers[from].occasions = static_cast<float>(
                for_each_pair(visits, time, shape.unit, [&](const PairPast& past) {
                    pairs.add(past);
                    for (VertexPast* end : {&choosers[from], &targets[past.to]}) {
                        end->add(past);
                        end->others += 1;
                        end->repeated += past.times > 1 ? 1 : 0;
                    }
                    for (Index n = 0; n < row_sums.cols(); ++n) {
                        row_sums(past.to, n) +=
                            history.rows(past.row, shape.row_features[n].at, time);
                    }
                    own.push_back({past.to, past.strength()});
                    squares += own.back().weight * own.back().weight;
                }));
            pairs.end_list();
            total.add(choosers[from].fading);
            keep_heaviest(own, fan_out);
            for (Weighed& taste : own) {
                taste.weight /= std::sqrt(squares + 1e-20F);
            }
            crowd.fans.tastes.add_list(own);
            crowd.fans.last_ages.push_back(choosers[from].last_age);
            for (const auto& visit : visits) {
                const bool then =
                    visit.time >= last_year && visit.time < std::min(last_year + shape.unit, time);
                targets[visit.to].year_ago += shape.dates && then ? 1 : 0;
            }
        }
    }

    void find_likes() {
        SparseSums sums(std::ssize(targets));
        crowd.fans.for_each_target(std::ssize(targets), [&](Vertex to, std::vector<Weighed>& own) {
            float weights = 0.5;  // so that a single fan proves little
            for (Weighed& fan : own) {
                sums.add(crowd.fans.tastes[fan.vertex], fan.weight);
                weights += fan.weight;
                fan.weight *= 1 + crowd.fans.last_ages[fan.vertex];
            }
            fans.add_list(first_few<Weighed>(own, fan_out));
            own = sums.entries();
            sums.clear();
            for (auto& [other, weight] : own) {
                weight =
                    other == to
                        ? 0
                        : weight / (weights * std::sqrt(std::sqrt(1 + targets[other].fading[2])));
            }
            keep_heaviest(own, fan_out);
            likes.add_list(own);
        });
    }

    void list_targets() {
        exists.resize(targets.size());
        for (Vertex to = 0; to < std::ssize(targets); ++to) {
            if (targets[to].times > 0 || history.to.is_listed(to, time) ||
                std::ranges::any_of(
                    target_traits, [&](const Trait& trait) { return !trait.groups[to].empty(); })) {
                popular.push_back({to, popularity(to)});
                exists[to] = true;
            }
            if (targets[to].times > 0) {
                newest.push_back({to, popularity(to) / (targets[to].first_age + 0.01F)});
            }
        }
        keep_heaviest(popular, std::ssize(popular));
        keep_heaviest(newest, fan_out);
    }

    /// A group leads to its most popular members, and to a few that nobody has chosen yet.
    void sum_target_trait(Index groups, Trait& trait) const {
        constexpr Index most_known = 8;
        constexpr Index most_unknown = 2;
        trait.share.resize(groups);
        trait.members.resize(groups);
        const auto members = Lists<Weighed>::gathered(groups, [&](const auto& emit) {
            for (const Weighed target : popular) {
                for (const Vertex group : trait.groups[target.vertex]) {
                    emit(group, target);
                }
            }
        });
        for (Index group = 0; group < groups; ++group) {
            float all = 1e-3F;
            for (const auto [to, weight] : members[group]) {
                trait.share[group] += targets[to].fading[2] / (total[2] + 1e-3F);
                all += weight;
            }
            trait.members[group] = static_cast<float>(members[group].size());
            for (Index known = 0, unknown = 0; const auto [to, weight] : members[group]) {
                if (weight > 0 ? ++known <= most_known : ++unknown <= most_unknown) {
                    trait.targets.add({to, weight > 0 ? weight / all : 1 / trait.members[group]});
                }
            }
            trait.targets.end_list();
        }
    }

    [[nodiscard]] GroupTastes sum_tastes(Index count, const Lists<Vertex>& groups) const {
        const auto members = Lists<Vertex>::gathered(count, [&](const auto& emit) {
            for (Vertex from = 0; from < groups.size(); ++from) {
                for (const Vertex group : groups[from]) {
                    emit(group, from);
                }
            }
        });
        GroupTastes all{{}, std::vector<float>(count)};
        SparseSums sums(std::ssize(targets));
        for (Index group = 0; group < count; ++group, sums.clear()) {
            for (const Vertex from : members[group]) {
                const float weight =
                    choosers[from].times > 0 ? 1 / (1 + choosers[from].last_age) : 0;
                sums.add(tastes(from), weight);
                all.weights[group] += weight;
            }
            all.sums.add_list(sums.entries());
        }
        return all;
    }

    /// A small group proves little. Where the groups are a vertex's neighbours, each stands for its
    /// own taste instead.
    static Lists<Weighed> mean_tastes(const GroupTastes& groups) {
        Lists<Weighed> all;
        for (Index group = 0; group < groups.sums.size(); ++group) {
            std::vector<Weighed> own(groups.sums[group].begin(), groups.sums[group].end());
            keep_heaviest(own, 2 * fan_out);
            for (const auto [to, weight] : own) {
                all.add({to, weight / (groups.weights[group] + 2)});
            }
            all.end_list();
        }
        return all;
    }

    std::optional<Lists<Weighed>> own_tastes_;  // if the crowd is from elsewhere
};

}  // namespace hgnn::detail
