// Why a target is on a list, in the user's terms.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <iomanip>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/core/ordering.hpp"
#include "hgnn/formats/text.hpp"
#include "hgnn/run/answers.hpp"
#include "hgnn/tasks/lists/list_scorer.hpp"

namespace hgnn::detail {

inline std::string counted(double count, const std::string& noun) {
    return concat(std::llround(count), ' ', noun, std::llround(count) == 1 ? "" : "s");
}

/// In whole days, hours or minutes.
inline std::string age_text(Time span, bool dates) {
    if (!dates) {
        return concat(std::setprecision(4), span);
    }
    const auto [unit, name] = span > seconds_in_day / 2 || span < 1
                                  ? std::pair(seconds_in_day, "day")
                              : span > 3600 ? std::pair(3600.0, "hour")
                                            : std::pair(60.0, "minute");
    return counted(std::max(std::round(span / unit), 1.0), name);
}

/// A reason is a part of a pair's row. Its effect is the score, less the score with that part as
/// for a pair that has nothing in common, or for a usual target.
class ListReasons {
public:
    /// The scorer must have been asked for the vertex.
    ListReasons(ListScorer& scorer, Vertex to)
        : scorer_(scorer),
          inputs_(scorer.inputs),
          view_(inputs_.view()),
          shape_(view_.history.shape),
          to_(to) {
        const PairLayout& layout = inputs_.layout();
        if (const PairPast* past = view_.pair(inputs_.from(), to)) {
            add({.path = shape_.name,
                 .statistic = "count",
                 .value = past->times,
                 .text = shape_.edge.empty() ? concat("in ", shape_.name, ' ', history(*past))
                                             : concat(shape_.name, ' ', history(*past))},
                layout.pair, layout.target);
        }
        const VertexPast& target = view_.targets[to];
        add({.path = shape_.name,
             .statistic = "popularity",
             .value = target.others,
             .text = target.times == 0 ? "nobody has chosen it yet"
                                       : concat("chosen by ", std::llround(target.others),
                                                " in all, last ", ago(target))},
            layout.target, layout.by_choosers);
        add({.path = shape_.name,
             .statistic = "similar",
             .text = "others with a like past choose it"},
            layout.by_choosers, layout.by_targets);
        add({.path = shape_.name, .statistic = "together", .text = "it goes with " + companion()},
            layout.by_targets, layout.closeness);
        add_traits();
        for (std::size_t n = 0; n < shape_.paths.size(); ++n) {
            if (const PairPast* past = inputs_.along_path(n, to)) {
                const std::string path = join(shape_.paths[n], "/");
                const Index first = layout.paths + PairLayout::per_path * static_cast<Index>(n);
                add({.path = path,
                     .statistic = "count",
                     .value = past->times,
                     .text = concat("joined by ", path,
                                    past->last_age < 1e6F ? ' ' + history(*past) : "")},
                    first, first + PairLayout::per_path);
            }
        }
    }

    /// The strongest first.
    [[nodiscard]] std::vector<Reason> by(const ListModule& model, Index top) && {
        Matrix<float> rows = scorer_.rows(std::vector(reasons_.size() + 1, to_));
        for (Index row = 2; const Reason& reason : reasons_) {
            for (const Index at : reason.inputs) {
                rows(row, at) = reason.statistic == "popularity" || reason.statistic == "taste"
                                    ? model.usual_inputs()(0, at)
                                    : 0;
            }
            ++row;
        }
        const std::vector<float> chances = scorer_.chances(model, rows);
        for (std::size_t n = 0; n < reasons_.size(); ++n) {
            reasons_[n].effect = chances[0] - chances[n + 1];
        }
        std::erase_if(reasons_, [](const Reason& reason) { return reason.effect == 0; });
        sort_descending(reasons_, [](const Reason& reason) { return std::abs(reason.effect); });
        reasons_.resize(std::min(top, std::ssize(reasons_)));
        return std::move(reasons_);
    }

private:
    void add(Reason reason, Index first, Index end) {
        for (Index at = first; at < end; ++at) {
            reason.inputs.push_back(at);
        }
        reasons_.push_back(std::move(reason));
    }

    [[nodiscard]] std::string ago(const ChoicePast& past) const {
        return age_text(past.last_age * shape_.unit, shape_.dates) + " ago";
    }
    [[nodiscard]] std::string history(const ChoicePast& past) const {
        return past.times > 1 ? concat(counted(past.times, "time"), ", last ", ago(past))
                              : "once, " + ago(past);
    }

    /// The one of the vertex's own targets that leads most to this one.
    [[nodiscard]] std::string companion() const {
        Weighed best{-1, 0};
        for (const auto [own, taste] : view_.tastes(inputs_.from())) {
            for (const auto [other, weight] : view_.likes[own]) {
                best = other == to_ && taste * weight > best.weight ? Weighed{own, taste * weight}
                                                                    : best;
            }
        }
        return best.vertex < 0
                   ? ""
                   : concat(view_.history.to.order.id(best.vertex), ", which was chosen before");
    }

    void add_traits() {
        const PairLayout& layout = inputs_.layout();
        for (Index n = 0; const ChoiceEnd::Trait& trait : view_.history.to.traits) {
            if (const auto groups = view_.target_traits[n].groups[to_]; !groups.empty()) {
                const Vertex group = std::ranges::max(
                    groups, {}, [&](Vertex one) { return inputs_.affinity(n, one); });
                const double share = inputs_.affinity(n, group);
                const Index first = layout.target_traits + PairLayout::per_trait * n;
                add({.column = trait.name,
                     .category = trait.group_name(group),
                     .statistic = "taste",
                     .value = share,
                     .usual = view_.target_traits[n].share[group],
                     .text =
                         concat("its ", trait.name, " has ", excerpt(trait.group_name(group)),
                                ", as do ", std::lround(100 * share), "% of the earlier choices")},
                    first, first + PairLayout::per_trait);
            }
            ++n;
        }
        for (Index n = 0; const ChoiceEnd::Trait& trait : view_.history.from.traits) {
            if (const auto groups = view_.chooser_traits[n].groups[inputs_.from()];
                !groups.empty()) {
                add({.column = trait.name,
                     .category = trait.group_name(groups[0]),
                     .statistic = "shared",
                     .text = trait.neighbours
                                 ? concat("its neighbours by ", trait.name, " choose it")
                                 : concat("others whose ", trait.name, " has ",
                                          excerpt(trait.group_name(groups[0])), " choose it")},
                    layout.chooser_traits + n, layout.chooser_traits + n + 1);
            }
            ++n;
        }
    }

    ListScorer& scorer_;
    const PairInputs& inputs_;
    const ChoiceView& view_;
    const ListShape& shape_;
    Vertex to_;
    std::vector<Reason> reasons_;
};

}  // namespace hgnn::detail
