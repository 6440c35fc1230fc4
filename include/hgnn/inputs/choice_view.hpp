// Who had chosen what before one time: the past of each pair, vertex and trait, and short lists to
// walk along.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "hgnn/inputs/choice_history.hpp"

namespace hgnn::detail {

/// Counts in which an event of age a weighs exp(-a / s), for s of 1/4, 1, 4 and 16 windows.
struct FadingCounts : std::array<float, 4> {
    static FadingCounts of_age(float age) {
        FadingCounts own{};
        float weight = std::exp(-std::min(age, 256.0F) / 16);
        for (std::size_t n = own.size(); n-- > 0 && weight > 1e-8F;
             weight *= weight, weight *= weight) {
            own[n] = weight;
        }
        return own;
    }

    void add(const FadingCounts& other) {
        for (std::size_t n = 0; n < size(); ++n) {
            (*this)[n] += other[n];
        }
    }
};

/// Of a pair, or of all the pairs of a vertex. It counts occasions, and its ages are in windows.
struct ChoicePast {
    float times = 0;
    float first_age = 0;
    float last_age = 0;
    FadingCounts fading{};
    Vertex row = -1;  ///< the latest

    void add(const ChoicePast& other) {
        if (times == 0 || other.last_age < last_age) {
            last_age = other.last_age;
            row = other.row;
        }
        first_age = std::max(first_age, other.first_age);
        times += other.times;
        fading.add(other.fading);
    }
};

struct PairPast : ChoicePast {
    Vertex to = 0;
    float weight = 0;  ///< the sum of its rows'
    float rows = 0;
    float since_first = 0;  ///< the vertex's occasions after that one
    float since_last = 0;
    std::array<float, 2> by_occasion{};  ///< counts that fade with each later occasion

    /// How much it says of the vertex's taste now.
    [[nodiscard]] float strength() const {
        return std::sqrt(fading[2] + fading[3] / 16 + 1e-6F) * std::log2(1 + weight / rows);
    }
};

struct VertexPast : ChoicePast {
    float others = 0;     ///< the pairs that it is in
    float repeated = 0;   ///< those with several occasions
    float occasions = 0;  ///< of a vertex that chooses
    float year_ago = 0;   ///< of a target: its count in the same window then
};

/// Calls visit(past) for each target that these visits, of one vertex, reach before `time`. Returns
/// its occasions.
inline Vertex for_each_pair(std::span<const ChoiceHistory::Visit> visits, Time time, Time unit,
                            const auto& visit) {
    Vertex latest = 0;
    for (const auto& own : visits) {
        latest = own.time < time ? std::max(latest, own.occasion) : latest;
    }
    PairPast pair;
    for (std::size_t n = 0; n < visits.size(); ++n) {
        const auto& own = visits[n];
        if (own.time < time) {
            const auto since = static_cast<float>(latest - own.occasion);
            const auto age = static_cast<float>(std::min((time - dated(own.time)) / unit, 1e6));
            if (pair.times == 0 || since != pair.since_last) {
                pair.add({1, age, age, FadingCounts::of_age(age)});
                const float slow = std::exp(-std::min(since, 100.0F) / 8);
                pair.by_occasion[0] += slow;
                pair.by_occasion[1] += since < 16 ? slow * slow * slow * slow * slow * slow : 0;
            }
            pair.to = own.to;
            pair.row = own.row;
            pair.weight += own.weight;
            pair.rows += 1;
            pair.since_first = std::max(pair.since_first, since);
            pair.since_last = since;
        }
        if (pair.times > 0 && (n + 1 == visits.size() || visits[n + 1].to != own.to)) {
            visit(std::exchange(pair, {}));
        }
    }
    return latest;
}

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
        : history(all), time(at), choosers(all.from.order.size()), targets(all.to.order.size()) {
        count_pairs();
        find_likes();
        for (const ChoiceEnd::Trait& trait : all.to.traits) {
            target_traits.push_back({all.to.groups(trait, time)});
        }
        list_targets();
        for (std::size_t n = 0; n < target_traits.size(); ++n) {
            sum_target_trait(all.to.traits[n].groups(), target_traits[n]);
        }
        for (const ChoiceEnd::Trait& trait : all.from.traits) {
            chooser_traits.push_back(sum_chooser_trait(trait));
        }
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
    std::vector<VertexPast> targets;
    FadingCounts total{};
    Matrix<float> row_means;  ///< of each target: the features of its pairs' latest rows
    Lists<Weighed> tastes;    ///< of each vertex: its strongest pairs, over the 2-norm of all
    Lists<Weighed>
        fans;  ///< of each target: those who chose it most of late, with their taste for it
    Lists<Weighed> likes;          ///< of each target: what else its fans choose
    std::vector<bool> exists;      ///< by target
    std::vector<Weighed> popular;  ///< all the targets that exist, the most chosen first
    std::vector<Weighed> newest;
    std::vector<Trait> target_traits;
    std::vector<Trait> chooser_traits;

private:
    void count_pairs() {
        const ListShape& shape = history.shape;
        row_means.setZero(std::ssize(targets), std::ssize(shape.row_features));
        const Time last_year = time - 364 * seconds_in_day;
        std::vector<Weighed> own;
        for (Vertex from = 0; from < std::ssize(choosers); ++from) {
            own.clear();
            float squares = 0;
            choosers[from].occasions = static_cast<float>(
                for_each_pair(history.visits[from], time, shape.unit, [&](const PairPast& past) {
                    pairs.add(past);
                    for (VertexPast* end : {&choosers[from], &targets[past.to]}) {
                        end->add(past);
                        end->others += 1;
                        end->repeated += past.times > 1 ? 1 : 0;
                    }
                    for (Index n = 0; n < row_means.cols(); ++n) {
                        row_means(past.to, n) +=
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
            tastes.add_list(own);
            for (const auto& visit : history.visits[from]) {
                const bool then =
                    visit.time >= last_year && visit.time < std::min(last_year + shape.unit, time);
                targets[visit.to].year_ago += shape.dates && then ? 1 : 0;
            }
        }
    }

    void find_likes() {
        constexpr Index most_fans = 192;
        const auto all = Lists<Weighed>::gathered(std::ssize(targets), [&](const auto& emit) {
            for (Vertex from = 0; from < tastes.size(); ++from) {
                for (const auto [to, taste] : tastes[from]) {
                    emit(to, {from, taste / (1 + choosers[from].last_age)});
                }
            }
        });
        SparseSums sums(std::ssize(targets));
        std::vector<Weighed> own;
        for (Vertex to = 0; to < all.size(); ++to) {
            own.assign(all[to].begin(), all[to].end());
            keep_heaviest(own, most_fans);
            float weights = 0.5;  // so that a single fan proves little
            for (Weighed& fan : own) {
                sums.add(tastes[fan.vertex], fan.weight);
                weights += fan.weight;
                fan.weight *= 1 + choosers[fan.vertex].last_age;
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
        }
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

    /// Where the groups are a vertex's neighbours, each stands for its own taste.
    [[nodiscard]] Trait sum_chooser_trait(const ChoiceEnd::Trait& kind) const {
        Trait trait{history.from.groups(kind, time)};
        if (kind.neighbours) {
            trait.targets = tastes;
            return trait;
        }
        const auto members = Lists<Vertex>::gathered(kind.groups(), [&](const auto& emit) {
            for (Vertex from = 0; from < trait.groups.size(); ++from) {
                for (const Vertex group : trait.groups[from]) {
                    emit(group, from);
                }
            }
        });
        SparseSums sums(std::ssize(targets));
        for (Index group = 0; group < members.size(); ++group) {
            float weights = 2;
            for (const Vertex from : members[group]) {
                const float weight =
                    choosers[from].times > 0 ? 1 / (1 + choosers[from].last_age) : 0;
                sums.add(tastes[from], weight);
                weights += weight;
            }
            for (const auto [to, weight] : sums.heaviest(2 * fan_out)) {
                trait.targets.add({to, weight / weights});
            }
            trait.targets.end_list();
            sums.clear();
        }
        return trait;
    }
};

}  // namespace hgnn::detail
