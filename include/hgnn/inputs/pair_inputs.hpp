// For one vertex at one time: its candidates, and what a ranker reads about each.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "hgnn/inputs/choice_view.hpp"

namespace hgnn::detail {

/// Where each part of a row of inputs starts. A row is about a pair, or with a 1 in front about the
/// vertex alone.
struct PairLayout {
    static constexpr Index per_trait = 3;
    static constexpr Index per_path = 3;

    explicit PairLayout(const ListShape& shape)
        : pair(chooser + 11 + std::ssize(shape.row_features) + std::ssize(shape.from.features)),
          target(pair + 15 + std::ssize(shape.row_features)),
          by_choosers(target + 11 + std::ssize(shape.row_features) + std::ssize(shape.to.features)),
          by_targets(by_choosers + 1),
          closeness(by_targets + 1),
          target_traits(closeness + 1),
          chooser_traits(target_traits + per_trait * shape.to.traits()),
          paths(chooser_traits + shape.from.traits()),
          width(paths + per_path * std::ssize(shape.paths)) {}

    Index chooser = 1;
    Index pair;
    Index target;
    Index by_choosers;  ///< what vertices with a like past choose
    Index by_targets;   ///< what goes with the vertex's own targets
    Index closeness;    ///< of the target's numbers to those of its own
    Index target_traits;
    Index chooser_traits;
    Index paths;
    Index width;
};

/// It holds room for all vertices, so a thread keeps one and asks it again and again. It refers to
/// the view.
class PairInputs {
public:
    struct Candidate {
        Vertex to = 0;
        float promise = 0;  ///< 1 for the first of a source, and falling with its place there
    };

    explicit PairInputs(const ChoiceView& view)
        : view_(view),
          shape_(view.history.shape),
          layout_(shape_),
          choosers_(view.crowd.fans.tastes.size()),
          by_choosers_(std::ssize(view.targets)),
          by_targets_(by_choosers_),
          scratch_(by_choosers_),
          by_traits_(view.chooser_traits.size(), by_choosers_),
          paths_(shape_.paths.size()),
          places_(view.targets.size(), -1) {
        for (const ChoiceEnd::Trait& trait : view.history.to.traits) {
            affinities_.emplace_back(trait.groups());
        }
    }

    /// It is enough for the row about the vertex alone. A vertex that the data lacks is -1.
    void meet(Vertex from) {
        from_ = from;
        describe_chooser();
    }

    /// Walks from the vertex.
    void ask(Vertex from) {
        meet(from);
        const auto tastes = view_.tastes(from);
        choosers_.clear();
        by_targets_.clear();
        for (const auto [to, taste] : tastes) {
            choosers_.add(view_.fans[to], taste);
            by_targets_.add(view_.likes[to], taste);
        }
        std::vector<Weighed> near = choosers_.heaviest(ChoiceView::fan_out);
        float all = 1e-12F;
        for (auto& [other, weight] : near) {
            all += weight = view_.is_fan(from, other) ? 0 : weight * weight;
        }
        by_choosers_.clear();
        for (const auto [other, weight] : near) {
            by_choosers_.add(view_.crowd.fans.tastes[other], weight / all);
        }
        for (std::size_t n = 0; const ChoiceView::Trait& trait : view_.chooser_traits) {
            by_traits_[n].clear();
            for (const Vertex group : trait.groups[from]) {
                by_traits_[n].add(trait.targets[group],
                                  1 / static_cast<float>(trait.groups[from].size()));
            }
            ++n;
        }
        for (std::size_t n = 0; n < paths_.size(); ++n) {
            paths_[n].clear();
            for_each_pair(view_.history.paths[n][from], view_.time, shape_.unit,
                          [&](const PairPast& past) { paths_[n].push_back(past); });
        }
        find_affinities();
    }

    [[nodiscard]] bool is_open(Vertex to, bool repeats) const {
        return (shape_.loops || to != from_) && (repeats || view_.pair(from_, to) == nullptr);
    }

    /// At least `least` of them, if so many are open.
    [[nodiscard]] std::vector<Candidate> candidates(bool repeats, Index least = 0) {
        std::vector<Candidate> all;
        const auto take = [&](std::span<const Weighed> source, Index count, bool own,
                              float promise) {
            for (Index place = 0; const Weighed one : source) {
                if (place < count && is_open(one.vertex, own)) {
                    if (places_[one.vertex] < 0) {
                        places_[one.vertex] = static_cast<Vertex>(all.size());
                        all.push_back({one.vertex});
                    }
                    float& best = all[places_[one.vertex]].promise;
                    best = std::max(best, promise / static_cast<float>(++place));
                } else if (place >= count) {
                    return;
                }
            }
        };
        constexpr Index few = 16;
        const auto take_new = [&](const SparseSums& sums, Index count) {
            std::vector<Weighed> some = sums.entries();
            keep_heaviest(some, count + std::min<Index>(std::ssize(view_.pairs[from_]), 4 * count));
            take(some, count, false, 1);
        };
        take(latest(view_.pairs[from_], 8 * few), repeats ? 8 * few : 0, true, 4);
        take(view_.popular, std::max(2 * few, least), repeats, 1);
        take(view_.newest, few / 2, false, 0.5);
        take_new(by_choosers_, 2 * few);
        take_new(by_targets_, 2 * few);
        scratch_.clear();
        for (const SparseSums& sums : by_traits_) {
            scratch_.add(sums.entries(), 1);
        }
        take_new(scratch_, few);
        scratch_.clear();
        for (std::size_t n = 0; n < affinities_.size(); ++n) {
            for (const auto [group, share] : affinities_[n].heaviest(few)) {
                const Weighed itself{group, 1};
                scratch_.add(view_.target_traits[n].targets[group], share);
                scratch_.add({&itself, view_.history.to.traits[n].neighbours ? 1U : 0U}, share);
            }
        }
        take_new(scratch_, few);
        for (const std::vector<PairPast>& path : paths_) {
            take(latest(path, 2 * few), 2 * few, repeats, 2);
        }
        for (const Candidate& one : all) {
            places_[one.to] = -1;
        }
        return all;
    }

    /// Writes the row about the vertex alone.
    void describe(float* row) const {
        std::fill_n(std::ranges::copy(chooser_, row).out, layout_.width - layout_.pair, 0.0F);
        row[0] = 1;
    }

    void describe(Vertex to, float* row) const {
        std::fill_n(std::ranges::copy(chooser_, row).out, layout_.width - layout_.pair, 0.0F);
        if (const PairPast* past = view_.pair(from_, to)) {
            describe_pair(*past, row + layout_.pair);
        }
        describe_target(to, row + layout_.target);
        row[layout_.by_choosers] = squashed(300 * by_choosers_[to]);
        row[layout_.by_targets] = squashed(300 * by_targets_[to]);
        float distance = 0;
        for (std::size_t n = 0; n < usual_target_.size(); ++n) {
            distance += std::abs(target_feature(to, n) - usual_target_[n]);
        }
        row[layout_.closeness] = -squashed(distance);
        for (std::size_t n = 0; n < affinities_.size(); ++n) {
            describe_trait(n, to, row + layout_.target_traits + PairLayout::per_trait * n);
        }
        for (std::size_t n = 0; n < by_traits_.size(); ++n) {
            row[layout_.chooser_traits + n] = squashed(100 * by_traits_[n][to]);
        }
        for (std::size_t n = 0; n < paths_.size(); ++n) {
            if (const PairPast* past = along_path(n, to)) {
                put(row + layout_.paths + PairLayout::per_path * n, squashed(past->times),
                    squashed(4 * past->fading[0]), squashed(4 * past->fading[2]));
            }
        }
    }

    [[nodiscard]] const ChoiceView& view() const { return view_; }
    [[nodiscard]] const PairLayout& layout() const { return layout_; }
    [[nodiscard]] Vertex from() const { return from_; }
    /// The share of the vertex's taste that goes to a group of the n-th trait of targets.
    [[nodiscard]] float affinity(std::size_t n, Vertex group) const {
        return affinities_[n][group];
    }

    [[nodiscard]] const PairPast* along_path(std::size_t n, Vertex to) const {
        const auto found = std::ranges::lower_bound(paths_[n], to, {}, &PairPast::to);
        return found != paths_[n].end() && found->to == to ? &*found : nullptr;
    }

private:
    static float squashed(float value) { return value > 0 ? std::log(1 + value) : 0; }

    static float* put(float* out, auto... values) {
        ((*out++ = static_cast<float>(values)), ...);
        return out;
    }

    static std::vector<Weighed> latest(std::span<const PairPast> pairs, Index count) {
        std::vector<Weighed> all(pairs.size());
        std::ranges::transform(pairs, all.begin(), [](const PairPast& past) {
            return Weighed{past.to, past.fading[2] + past.fading[3] / 1024};
        });
        keep_heaviest(all, count);
        return all;
    }

    [[nodiscard]] float target_feature(Vertex to, std::size_t n) const {
        return view_.history.to.feature(to, shape_.to.features[n].at, view_.time);
    }

    void put_row(Vertex row, float*& out) const {
        for (const ReadFeature& feature : shape_.row_features) {
            *out++ = view_.history.rows(row, feature.at, view_.time);
        }
    }

    void find_affinities() {
        constexpr Index most = 4 * ChoiceView::fan_out;
        std::vector<Weighed> own;
        for (const PairPast& past : view_.pairs[from_]) {
            own.push_back({past.to, past.strength()});
        }
        keep_heaviest(own, most);
        float all = 1e-20F;
        for (const Weighed one : own) {
            all += one.weight;
        }
        usual_target_.assign(shape_.to.features.size(), 0);
        std::ranges::for_each(affinities_, &SparseSums::clear);
        for (const auto [to, weight] : own) {
            for (std::size_t n = 0; n < usual_target_.size(); ++n) {
                usual_target_[n] += weight / all * target_feature(to, n);
            }
            for (std::size_t n = 0; n < affinities_.size(); ++n) {
                for (const Vertex group : view_.target_traits[n].groups[to]) {
                    affinities_[n].add(group, weight / all);
                }
            }
        }
    }

    void describe_chooser() {
        const VertexPast past = from_ >= 0 ? view_.choosers[from_] : VertexPast();
        chooser_.assign(layout_.pair, 0);
        float* out =
            put(&chooser_[layout_.chooser], past.times > 0, squashed(past.occasions),
                squashed(past.others), squashed(past.times / (past.occasions + 0.01F)),
                past.repeated / (past.others + 1), squashed(4 * past.last_age),
                squashed(past.first_age), squashed(past.occasions / (past.first_age + 1)),
                squashed(past.fading[0]), squashed(past.fading[1]), squashed(past.fading[2]));
        put_row(past.row, out);
        for (const ReadFeature& feature : shape_.from.features) {
            *out++ = view_.history.from.feature(from_, feature.at, view_.time);
        }
    }

    void describe_pair(const PairPast& past, float* out) const {
        const float gap = (past.first_age - past.last_age) / std::max(past.times - 1, 1.0F);
        out =
            put(out, 1, squashed(past.times), squashed(4 * past.last_age), squashed(past.first_age),
                squashed(4 * past.fading[0]), squashed(4 * past.fading[1]),
                squashed(4 * past.fading[2]), squashed(past.by_occasion[0]), past.by_occasion[1],
                squashed(past.since_last), past.times / (view_.choosers[from_].occasions + 1),
                past.times / (past.since_first + 2),
                past.times > 1 ? std::log((past.last_age + 0.5F) / (gap + 0.05F)) : 0,
                squashed(4 * gap), squashed(past.weight / past.times));
        put_row(past.row, out);
    }

    void describe_target(Vertex to, float* out) const {
        const VertexPast& past = view_.targets[to];
        const auto share = [&](float count, std::size_t n) {
            return std::log((count + 0.2F) / (view_.total[n] + 1));
        };
        out = put(out, past.times > 0, share(past.fading[0], 0), share(past.fading[1], 1),
                  share(past.fading[2], 2), share(past.fading[3], 3), squashed(past.others),
                  past.repeated / (past.others + 2),
                  squashed((past.times - past.others) / (past.others + 2)),
                  squashed(8 * past.last_age), squashed(past.first_age / (past.first_age + 1)),
                  squashed(past.year_ago / (past.fading[1] + 1)));
        for (Index n = 0; n < view_.crowd.row_sums.cols(); ++n) {
            *out++ = view_.crowd.row_sums(to, n) / (past.others + 1);
        }
        for (std::size_t n = 0; n < shape_.to.features.size(); ++n) {
            *out++ = target_feature(to, n);
        }
    }

    /// Over the target's groups: the vertex's taste for them, that over everyone's, and a member's
    /// usual share.
    void describe_trait(std::size_t n, Vertex to, float* out) const {
        const ChoiceView::Trait& trait = view_.target_traits[n];
        const auto count = static_cast<float>(trait.groups[to].size());
        float taste = view_.history.to.traits[n].neighbours ? affinities_[n][to] : 0;
        float lift = 0;
        float usual = 0;
        for (const Vertex group : trait.groups[to]) {
            taste += affinities_[n][group] / count;
            lift += affinities_[n][group] / (trait.share[group] + 0.002F) / count;
            usual += trait.share[group] / (trait.members[group] + 1) / count;
        }
        put(out, squashed(100 * taste), squashed(lift),
            squashed(4 * usual * static_cast<float>(view_.popular.size())));
    }

    const ChoiceView& view_;
    const ListShape& shape_;
    PairLayout layout_;
    Vertex from_ = -1;
    SparseSums choosers_;
    SparseSums by_choosers_;
    SparseSums by_targets_;
    SparseSums scratch_;
    std::vector<SparseSums> by_traits_;   // for each trait of the vertex, by target
    std::vector<SparseSums> affinities_;  // for each trait of targets, by group
    std::vector<std::vector<PairPast>> paths_;
    std::vector<Vertex> places_;  // of the targets among the candidates
    std::vector<float> chooser_;  // the start of every row
    std::vector<float> usual_target_;
};

}  // namespace hgnn::detail
