// The examples of all blocks, as one timeline that every member gets.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <iterator>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "hgnn/data/detail/question/example_times.hpp"
#include "hgnn/data/detail/shares/team_tables.hpp"
#include "hgnn/data/detail/split_table.hpp"

namespace hgnn::detail {

/// What training reads of a question whose rows are elsewhere.
class AnsweredElsewhere final : public Asked {
public:
    explicit AnsweredElsewhere(const Asked& of_sample) : Asked(of_sample) {
        past = {};
        past_values = {};
    }

    [[nodiscard]] bool asks(const Example& /*example*/) const override { return true; }
    [[nodiscard]] std::optional<double> answer(const Example& /*example*/) const override {
        return std::nullopt;
    }
    [[nodiscard]] std::vector<Vertex> targets(const Example& /*example*/) const override {
        return {};
    }
    [[nodiscard]] std::vector<double> last_answers(const Example& example) const override {
        const auto found = last.find({example.vertex, example.time});
        return found != last.end() ? found->second : std::vector<double>();
    }

    /// Of the examples that are scored.
    std::map<std::pair<Vertex, Time>, std::vector<double>> last;
};

/// The blocks have shown that the question's rows start or end at another time than the sample's.
/// The tables now know, so the sample is to be taken again.
class SampleRevised : public Error {
public:
    using Error::Error;
};

/// It refers to the tables, which must have their sample.
class GatheredExamples {
public:
    struct Item {
        std::string id{};
        Time time = 0;
        Time own_time = always;  ///< of its vertex
        Time answered = 0;
        std::vector<double> answers{};  ///< a number, or places among the names of classes
        std::vector<double> last{};

        static auto members(auto& self) {
            return std::tie(self.id, self.time, self.own_time, self.answered, self.answers,
                            self.last);
        }
    };

    explicit GatheredExamples(TeamTables& tables)
        : tables_(tables), sample_(tables.sample().timeline.value()), type_(sample_.labels.type()) {
        if (sample_.asked && !sample_.asked->own_times) {
            times_.emplace(dynamic_cast<const Answers&>(*sample_.asked),
                           tables.sample().graph.vertex_count(type_), tables.whole.entity_share,
                           tables.manifest().windows_back, sample_.dates);
            asked_.resize(times_->all().size());
        }
    }

    [[nodiscard]] const std::vector<Time>& times() const { return times_.value().all(); }

    void add(Index block, const Dataset<float>& data) {
        const Timeline& timeline = data.timeline.value();
        const IdTable& ids = data.graph.ids(data.graph.schema().vertex_type(type_));
        const auto own_times = timeline.vertex_times.find(type_);
        std::vector<Vertex> own = first_vertices(ids.size());
        std::erase_if(own, [&](Vertex vertex) { return tables_.block_of(ids[vertex]) != block; });
        Batch& batch = batches_.emplace_back(
            Batch{timeline.labels.class_names(), timeline.labels.multi_label(), timeline.horizon});
        if (times_) {
            std::ranges::copy(dynamic_cast<const Answers&>(*timeline.asked).extents(),
                              std::back_inserter(extents_));
        }
        const auto add_item = [&](Example example, std::vector<double> answers) -> Item& {
            require<LimitError>(
                times_ ||
                    ++count_ * sizeof(Item) * tables_.team().size() <= tables_.limits().budget,
                "the examples pass the memory budget; raise `memory_budget`, or label fewer rows");
            return batch.items.emplace_back(Item{std::string(ids[example.vertex]), example.time,
                                                 own_times != timeline.vertex_times.end()
                                                     ? own_times->second[example.vertex]
                                                     : always,
                                                 0, std::move(answers)});
        };
        for (const Example example :
             timeline.asked ? asked_in(timeline, ids, own) : std::vector<Example>()) {
            if (const auto answer = timeline.asked->answer(example)) {
                add_item(example, {*answer}).last = times_ && times_->is_held_out(example.time)
                                                        ? timeline.asked->last_answers(example)
                                                        : std::vector<double>();
            }
        }
        for (Vertex row = 0; row < std::ssize(timeline.examples); ++row) {
            if (const Labels& labels = timeline.labels;
                std::ranges::binary_search(own, timeline.examples[row].vertex)) {
                add_item(timeline.examples[row],
                         labels.numeric()
                             ? labels.values({&row, 1})
                             : std::vector<double>(labels.of(row).begin(), labels.of(row).end()))
                    .answered = timeline.answered_at(row, 0);
            }
        }
    }

    /// After the last block. They are by time, and then by id.
    const std::vector<Item>& gather() {
        check_extents();
        tables_.team().sum(asked_);
        const std::vector<double> shares = times_ ? times_->shares(asked_) : std::vector<double>();
        for (std::size_t n = 0; times_ && n < batches_.size(); ++n) {
            std::erase_if(batches_[n].items, [&](const Item& item) {
                return !ExampleTimes::takes(
                    shares[std::ranges::lower_bound(times(), item.time) - times().begin()], item.id,
                    item.time);
            });
        }
        batches_ = joined(tables_.team(), batches_);
        std::vector<std::string>& names = all_.class_names = batches_[0].class_names;
        for (const Batch& batch : batches_) {
            if (batch.class_names != batches_[0].class_names) {
                names.insert(names.end(), batch.class_names.begin(), batch.class_names.end());
                std::ranges::sort(names);
                names.erase(std::ranges::unique(names).begin(), names.end());
            }
        }
        for (Batch& batch : std::exchange(batches_, {})) {
            merge(std::move(batch));
        }
        std::ranges::sort(all_.items, {},
                          [](const Item& item) { return std::tie(item.time, item.id); });
        return all_.items;
    }

    /// Gives the data, whose graph has their ids, the examples and their split.
    void fill(Dataset<float>& data) {
        Timeline& timeline = data.timeline.value();
        const IdTable& ids = data.graph.ids(data.graph.schema().vertex_type(type_));
        std::vector<double> values;
        std::vector<Relation<>::Entry> pairs;
        for (const Item& item : all_.items) {
            for (const double answer :
                 all_.class_names.empty() ? std::span<const double>() : item.answers) {
                pairs.push_back({static_cast<Vertex>(values.size()), static_cast<Vertex>(answer)});
            }
            values.push_back(item.answers.empty() ? std::nan("") : item.answers[0]);
            timeline.examples.push_back({ids.find(item.id).value(), item.time});
            timeline.answered.insert(timeline.answered.end(), sample_.answered.empty() ? 0 : 1,
                                     item.answered);
        }
        timeline.labels = all_.class_names.empty()
                              ? Labels::of_numbers(type_, std::move(values))
                              : Labels::of_classes(type_, std::ssize(values), all_.class_names,
                                                   pairs, {all_.multi_label});
        timeline.horizon = all_.horizon;
        if (sample_.asked && !timeline.asked) {
            const auto asked = std::make_shared<AnsweredElsewhere>(*sample_.asked);
            asked->class_names = all_.class_names;
            for (std::size_t n = 0; n < all_.items.size(); ++n) {
                if (!all_.items[n].last.empty()) {
                    asked->last[{timeline.examples[n].vertex, all_.items[n].time}] =
                        all_.items[n].last;
                }
            }
            timeline.asked = asked;
        }
        if (times_) {
            times_->split(timeline);
            times_->report(timeline.split, tables_.notes());
        } else {
            split(data.graph, timeline);
        }
    }

private:
    struct Batch {
        std::vector<std::string> class_names{};
        bool multi_label = false;
        std::optional<Time> horizon{};
        std::vector<Item> items{};

        static auto members(auto& self) {
            return std::tie(self.class_names, self.multi_label, self.horizon, self.items);
        }
    };

    /// With windows, it takes as many as if the entities so far were all. That is never too few.
    std::vector<Example> asked_in(const Timeline& timeline, const IdTable& ids,
                                  const std::vector<Vertex>& own) {
        std::vector<Example> examples;
        for (std::size_t n = 0; !times_ && n < own.size(); ++n) {
            const Example example{own[n], dated(timeline.vertex_times.at(type_)[own[n]])};
            examples.insert(examples.end(),
                            std::isfinite(example.time) && timeline.asked->asks(example) ? 1 : 0,
                            example);
        }
        std::vector<std::vector<bool>> asks(asked_.size());
        parallel_tasks(std::ssize(asks), [&](Index n, int /*worker*/) {
            for (const Vertex vertex : own) {
                asks[n].push_back(timeline.asked->asks({vertex, times()[n]}));
            }
            asked_[n] += static_cast<double>(std::ranges::count(asks[n], true));
        });
        const std::vector<double> shares = times_ ? times_->shares(asked_) : std::vector<double>();
        for (std::size_t n = 0; n < asks.size(); ++n) {
            for (std::size_t at = 0; at < own.size(); ++at) {
                if (asks[n][at] && ExampleTimes::takes(shares[n], ids[own[at]], times()[n])) {
                    examples.push_back({own[at], times()[n]});
                }
            }
        }
        return examples;
    }

    /// Rows that have the times of other rows have them only once they are loaded.
    void check_extents() {
        if (!times_ || tables_.is_whole()) {
            return;
        }
        const auto& guessed = dynamic_cast<const Answers&>(*sample_.asked);
        std::map<std::string, TimeRange> all = guessed.extents();
        for (const auto& [table, own] : joined(tables_.team(), extents_)) {
            all.at(table) = extent_of(std::array{own.first, own.last}, all.at(table));
        }
        const auto grains = [&](TimeRange range) {
            return std::pair(std::floor(range.first / guessed.grain()),
                             std::floor(std::nextafter(range.last, never) / guessed.grain()));
        };
        if (std::ranges::any_of(all, [&](const auto& own) {
                return grains(own.second) != grains(guessed.extents().at(own.first));
            })) {
            tables_.whole.times.merge(all);
            throw SampleRevised("the sample misses the first or the last rows");
        }
    }

    void merge(Batch batch) {
        std::vector<double> places;
        places.reserve(batch.class_names.size());
        for (const std::string& name : batch.class_names) {
            places.push_back(static_cast<double>(std::ranges::find(all_.class_names, name) -
                                                 all_.class_names.begin()));
        }
        for (Item& item : batch.items) {
            for (std::vector<double>* answers : {&item.answers, &item.last}) {
                for (double& answer : *answers) {
                    answer = places.empty() ? answer : places[static_cast<std::size_t>(answer)];
                }
            }
            all_.items.push_back(std::move(item));
        }
        all_.multi_label = all_.multi_label || batch.multi_label;
        all_.horizon = std::max(all_.horizon, batch.horizon);
    }

    /// The encoding was fitted before the sample's validation starts, so that of all starts then
    /// too.
    void split(const HeteroGraph& graph, Timeline& timeline) {
        Manifest manifest = tables_.manifest();
        const Split& parts = sample_.split;
        const bool as_sample = !tables_.is_whole() && !manifest.split && !manifest.split_times[0] &&
                               !has_one_time(sample_.examples);
        if (as_sample) {
            manifest.split_times[0] = {sample_.fitted_before, sample_.dates};
            manifest.split_times[1] =
                parts.test.empty() || manifest.split_times[1]
                    ? manifest.split_times[1]
                    : StatedTime{sample_.examples[parts.test[0]].time, sample_.dates};
        }
        const PackedTables rows = tables_.copy({.split = manifest.split});
        if (manifest.split) {
            manifest.split->rows.table.storage.packed = &rows;
        }
        Loading loading{.notes = Notes(tables_.strict()), .spelling = tables_.spelling()};
        check_examples(manifest, graph, timeline);
        split_examples(manifest, graph, loading, timeline, true, tables_.notes());
        if (as_sample) {
            note_split_times(timeline,
                             manifest.split_times[1] ? manifest.split_times[1]->value : never,
                             tables_.notes());
        }
        std::ranges::for_each(loading.notes.all(),
                              [&](const std::string& note) { tables_.notes().remark(note); });
    }

    TeamTables& tables_;
    const Timeline& sample_;
    std::string type_;
    double count_ = 0;
    std::optional<ExampleTimes> times_;
    std::vector<double> asked_;                               // at each of those
    std::vector<std::pair<std::string, TimeRange>> extents_;  // see Answers
    std::vector<Batch> batches_;
    Batch all_;
};

}  // namespace hgnn::detail
