// A ranker at work on a data set at one time.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/formats/text.hpp"
#include "hgnn/formats/time.hpp"
#include "hgnn/run/detail/match_graph.hpp"
#include "hgnn/run/detail/timed_update.hpp"
#include "hgnn/tasks/lists/list_reasons.hpp"
#include "hgnn/tasks/lists/listing.hpp"
#include "hgnn/time/last_row.hpp"

namespace hgnn::detail {

/// Its examples are the vertices that the question asks about by then.
class ListServing final : public Serving {
public:
    ListServing(std::shared_ptr<const ListRun<>> run, ListDataset<> data,
                const PredictorOptions& options)
        : ListServing(std::make_shared<const Loaded>(std::move(run), std::move(data)), options) {}

    /// What does not depend on the time of the lists.
    struct Loaded {
        Loaded(std::shared_ptr<const ListRun<>> own_run, ListDataset<> own_data)
            : run(std::move(own_run)), data(std::move(own_data)), history(data, run->shape) {}

        std::shared_ptr<const ListRun<>> run;
        Dataset<float> data;
        ChoiceHistory history;
    };

    ListServing(std::shared_ptr<const Loaded> loaded, const PredictorOptions& options)
        : loaded_(std::move(loaded)),
          options_(options),
          notes_(options.strict),
          view_(history_, options.at ? *options.at : after_last_row(data_, run_->answers_until)) {
        require(std::isfinite(view_.time), "`at` must be a finite time");
        match_edge_types(data_.graph, run_->schema, true, notes_);
        if (!options.at) {
            notes_.remark("the lists are as of ", format_time(view_.time, shape().dates));
        }
        if (view_.time < run_->answers_until) {
            notes_.remark("the run has learned from answers known up to ",
                          format_time(run_->answers_until, shape().dates),
                          ", so lists for that time are better than any could have been");
        }
        for (Vertex vertex = 0; vertex < history_.from.order.size(); ++vertex) {
            if (history_.asked.asks({vertex, view_.time})) {
                asked_.emplace_back((*history_.from.order.ids)[vertex]);
            }
        }
    }

    [[nodiscard]] const std::vector<std::string>& notes() const override { return notes_.all(); }
    [[nodiscard]] std::string type() const override { return shape().from.type; }
    [[nodiscard]] Index size() const override { return std::ssize(asked_); }
    [[nodiscard]] Vertex example(std::string_view /*id*/) const override {
        fail("the run predicts lists; use recommend()");
    }

    [[nodiscard]] std::shared_ptr<const Serving> updated(const GraphUpdate& update) const override {
        Notes notes;
        Dataset<float> data = with_rows(data_, update, notes);
        Timeline& timeline = data.timeline.value();
        timeline.asked = nullptr;  // it is made again from the links
        timeline.examples.clear();
        timeline.split = {};
        const auto next =
            std::make_shared<ListServing>(run_, ListDataset<>(std::move(data)), options_);
        std::ranges::for_each(notes.all(),
                              [&](const std::string& note) { next->notes_.remark(note); });
        return next;
    }

    [[nodiscard]] std::shared_ptr<const Serving> at(const std::string& time) const override {
        PredictorOptions options = options_;
        options.at = time_named(time, shape().dates, "`at`");
        return std::make_shared<const ListServing>(loaded_, options);
    }

    [[nodiscard]] std::vector<std::string> sources(std::string_view edge) const override {
        check(edge);
        return asked_;
    }

    [[nodiscard]] std::pair<std::string, std::string> ends(std::string_view edge) const override {
        check(edge);
        return {shape().from.type, shape().to.type};
    }

    [[nodiscard]] std::vector<Recommendation> recommend(
        Ids ids, const RecommendOptions& options) const override {
        const std::vector<Vertex> wanted = checked_targets(options);
        std::vector<Recommendation> all(ids.size());
        for_each_query(view_, std::ssize(ids), [&](Index n, ListScorer& scorer) {
            all[n] = list(ids[n], scorer, wanted, options);
        });
        return all;
    }

    [[nodiscard]] Explanation explain(const std::string& id,
                                      const RecommendOptions& options) const override {
        require(options.targets.size() <= 1, "an explanation is of one target");
        ListScorer scorer(view_);
        Explanation own = explained(id, scorer, checked_targets(options), options);
        require(own.link.has_value(), "there is nothing left to recommend to ", excerpt(id));
        return own;
    }

    [[nodiscard]] std::vector<Reason> reasons(std::string_view id) const override {
        return explain(std::string(id), {.top = std::numeric_limits<Index>::max()}).reasons;
    }

    /// For each vertex's first target.
    [[nodiscard]] std::vector<Explanation> explain_all(Index top) const override {
        std::vector<Explanation> all(asked_.size());
        for_each_query(view_, size(), [&](Index n, ListScorer& scorer) {
            all[n] = explained(asked_[n], scorer, {}, {.top = top});
        });
        std::erase_if(all, [](const Explanation& one) { return !one.link; });
        return all;
    }

private:
    [[nodiscard]] const ListShape& shape() const { return history_.shape; }

    void check(std::string_view edge) const {
        require(edge.empty() || edge_type_name(edge) == shape().edge, "the run does not predict ",
                excerpt(edge), "; it predicts ", shape().name);
    }

    static Vertex place_of(const IdOrder& order, std::string_view id) {
        const auto vertex = order.ids->find(known_spelling(*order.ids, trim(id)));
        return vertex ? order.places[*vertex] : -1;
    }

    [[nodiscard]] std::vector<Vertex> checked_targets(const RecommendOptions& options) const {
        require(options.top >= 1, "`top` must be at least 1, got ", options.top);
        check(options.edge);
        std::vector<Vertex> all;
        for (const std::string& id : options.targets) {
            all.push_back(place_of(history_.to.order, id));
            require(all.back() >= 0, "the data has no ", shape().to.type, ' ', excerpt(id));
        }
        return all;
    }

    /// The `wanted` targets, ranked among themselves and the candidates, or without any the best.
    [[nodiscard]] Recommendation list(const std::string& id, ListScorer& scorer,
                                      std::span<const Vertex> wanted,
                                      const RecommendOptions& options) const {
        const bool repeats = shape().repeats && !options.new_only;
        scorer.inputs.ask(place_of(history_.from.order, id));
        std::vector<Vertex> targets = scorer.candidates(repeats, wanted.empty() ? options.top : 0);
        targets.insert(targets.end(), wanted.begin(), wanted.end());
        std::ranges::sort(targets);
        targets.erase(std::ranges::unique(targets).begin(), targets.end());
        const std::vector<Weighed> ordered =
            in_order(targets, scorer.chances(*run_->model, scorer.rows(targets)));
        Recommendation own{id, shape().name, {}, view_.pairs[scorer.inputs.from()].empty()};
        std::vector<ScoredTarget> by_target(wanted.empty() ? 0 : targets.size());
        const auto place = [&](Vertex to) {
            return std::ranges::lower_bound(targets, to) - targets.begin();
        };
        for (Index rank = 0; const auto [to, chance] : first_few<Weighed>(
                                 ordered, wanted.empty() ? options.top : std::ssize(ordered))) {
            ScoredTarget& target =
                wanted.empty() ? own.targets.emplace_back() : by_target[place(to)];
            target = {std::string(history_.to.order.id(to)),
                      scorer.inputs.is_open(to, repeats) ? ++rank : 0, chance};
        }
        for (const Vertex to : wanted) {
            own.targets.push_back(by_target[place(to)]);
        }
        return own;
    }

    /// It is empty if there is no target.
    [[nodiscard]] Explanation explained(const std::string& id, ListScorer& scorer,
                                        std::span<const Vertex> wanted,
                                        const RecommendOptions& options) const {
        const Recommendation link =
            list(id, scorer, wanted, {.top = 1, .new_only = options.new_only});
        if (link.targets.empty()) {
            return {};
        }
        const ScoredTarget& target = link.targets[0];
        return {Prediction<float>{.id = id,
                                  .labels = {target.id},
                                  .probabilities = {static_cast<float>(target.score)},
                                  .time = format_time(view_.time, shape().dates)},
                ListReasons(scorer, place_of(history_.to.order, target.id))
                    .by(*run_->model, options.top),
                std::nullopt, LinkExplanation{link}};
    }

    std::shared_ptr<const Loaded> loaded_;
    const std::shared_ptr<const ListRun<>>& run_ = loaded_->run;
    const Dataset<float>& data_ = loaded_->data;
    const ChoiceHistory& history_ = loaded_->history;
    PredictorOptions options_;
    Notes notes_;
    ChoiceView view_;
    std::vector<std::string> asked_;
};

}  // namespace hgnn::detail
