// Scores lists against the answers that followed, beside two rules that learn nothing.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "hgnn/tasks/links/link_scores.hpp"
#include "hgnn/tasks/lists/list_scorer.hpp"

namespace hgnn::detail {

/// It refers to the history.
class ListExam {
public:
    /// Is told an example's place, its vertex's inputs, and the answers that count.
    using Visit = std::function<void(Index, ListScorer&, const std::vector<Vertex>&)>;

    explicit ListExam(const ChoiceHistory& history) : history_(&history) {}

    /// Making a view is a pass over all rows, so it keeps those of the times from `kept_from` on.
    Time kept_from = never;

    /// Calls visit from several threads, after PairInputs::meet. The examples are in the order of
    /// time.
    void for_each(std::span<const Example> examples, const Visit& visit) const {
        for (Index first = 0, end = 0; first < std::ssize(examples); first = end) {
            const Time time = examples[first].time;
            end = std::ranges::upper_bound(examples, time, {}, &Example::time) - examples.begin();
            const auto found = views_.find(time);
            const auto view = found != views_.end()
                                  ? found->second
                                  : std::make_shared<const ChoiceView>(*history_, time);
            if (time >= kept_from) {
                views_[time] = view;
            }
            for_each_query(*view, end - first, [&](Index n, ListScorer& scorer) {
                const Vertex from = history_->from.order.places[examples[first + n].vertex];
                std::vector<Vertex> answers = history_->answers(examples[first + n]);
                std::erase_if(answers, [&](Vertex to) {
                    return !history_->shape.repeats && view->pair(from, to) != nullptr;
                });
                scorer.inputs.meet(from);
                visit(first + n, scorer, answers);
            });
        }
    }

    /// Over the examples that have an answer.
    [[nodiscard]] LinkScores scores(const ListModule& model,
                                    std::span<const Example> examples) const {
        std::array<std::vector<Outcome>, 3> all;  // of the model, of favourites and of popularity
        all.fill(std::vector<Outcome>(examples.size()));
        for_each(examples, [&](Index n, ListScorer& scorer, const std::vector<Vertex>& answers) {
            if (!answers.empty()) {
                scorer.inputs.ask(scorer.inputs.from());
                const std::vector<Vertex> targets = scorer.candidates(history_->shape.repeats, 0);
                all[0][n] = judge(scorer.inputs, targets,
                                  scorer.chances(model, scorer.rows(targets)), answers);
                for (const int rule : {1, 2}) {
                    all[rule][n] = judge(scorer.inputs, targets,
                                         by_rule(scorer.inputs, targets, rule == 1), answers);
                }
            }
            if (!history_->shape.repeats) {
                all[0][n].sums.repeated =
                    std::ssize(history_->answers(examples[n])) - std::ssize(answers);
            }
        });
        LinkScores own = mean(all[0]);
        const LinkScores favourites = mean(all[1]);
        const LinkScores popular = mean(all[2]);
        const bool by_favourites = favourites.map_10 > popular.map_10;
        own.baseline = (by_favourites ? favourites : popular).figures();
        std::erase_if(own.baseline,
                      [](const Figure& figure) { return figure.key == "candidates"; });
        own.list.value().rule = by_favourites ? "recent favourites" : "recent popularity";
        return own;
    }

private:
    struct Outcome {
        LinkScores sums{};
        Index held = 0;  // answers among the candidates
        std::array<std::optional<double>, 3>
            kinds{};  // the precision among repeats, new pairs and new items
    };

    static std::vector<float> by_rule(const PairInputs& inputs, std::span<const Vertex> targets,
                                      bool own_first) {
        std::vector<float> scores;
        for (const Vertex to : targets) {
            const float popular = inputs.view().popularity(to) /
                                  (inputs.view().total[1] + inputs.view().total[3] + 1);
            const PairPast* past = own_first ? inputs.view().pair(inputs.from(), to) : nullptr;
            scores.push_back(past != nullptr
                                 ? 1 + past->fading[2] + (past->fading[3] + popular) / 1024
                                 : popular);
        }
        return scores;
    }

    static Outcome judge(const PairInputs& inputs, std::span<const Vertex> targets,
                         std::span<const float> scores, std::span<const Vertex> answers) {
        const ChoiceView& view = inputs.view();
        const std::vector<Weighed> list = in_order(targets, scores);
        Outcome outcome;
        std::vector<float> ordered;
        std::vector<Vertex> places;
        for (const auto [to, score] : list) {
            if (std::ranges::binary_search(answers, to)) {
                places.push_back(static_cast<Vertex>(ordered.size()));
            }
            ordered.push_back(score);
        }
        for (outcome.held = std::ssize(places); places.size() < answers.size();
             ordered.push_back(unlisted_score)) {
            places.push_back(static_cast<Vertex>(ordered.size()));
        }
        const Index closed = view.history.shape.repeats ? 0 : std::ssize(view.pairs[inputs.from()]);
        add_ranking<float>(
            ordered, places, {}, outcome.sums,
            std::max<Index>(std::ssize(view.popular) - closed - std::ssize(ordered), 0));
        for (int kind = 0; kind < 3; ++kind) {
            const auto is_of_kind = [&](Vertex to) {
                return kind == 2 ? view.targets[to].times == 0
                                 : (view.pair(inputs.from(), to) != nullptr) == (kind == 0);
            };
            std::vector<Vertex> first;
            std::vector<Vertex> wanted;
            std::ranges::copy_if(answers, std::back_inserter(wanted), is_of_kind);
            for (std::size_t n = 0; n < list.size() && first.size() < 10 && !wanted.empty(); ++n) {
                first.insert(first.end(), is_of_kind(list[n].vertex) ? 1 : 0, list[n].vertex);
            }
            outcome.kinds[kind] = wanted.empty()
                                      ? std::nullopt
                                      : std::optional(average_precision_at_10(first, wanted));
        }
        return outcome;
    }

    static LinkScores mean(std::span<const Outcome> outcomes) {
        std::vector<LinkScores> sums(outcomes.size());
        std::ranges::transform(outcomes, sums.begin(), &Outcome::sums);
        LinkScores scores = mean_ranking(sums);
        ListScores& list = scores.list.emplace();
        for (int kind = 0;
             std::optional<double> * figure : {&list.repeats, &list.new_pairs, &list.new_items}) {
            double sum = 0;
            double count = 0;
            for (const Outcome& outcome : outcomes) {
                sum += outcome.kinds[kind].value_or(0);
                count += outcome.kinds[kind] ? 1 : 0;
            }
            *figure = count > 0 ? std::optional(sum / count) : std::nullopt;
            ++kind;
        }
        for (const Outcome& outcome : outcomes) {
            list.candidates += static_cast<double>(outcome.held);
        }
        list.candidates /= static_cast<double>(std::max<Index>(scores.links, 1));
        return scores;
    }

    const ChoiceHistory* history_;
    mutable std::map<Time, std::shared_ptr<const ChoiceView>> views_;
};

}  // namespace hgnn::detail
