// The examples that a question gives for training.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <iterator>
#include <memory>
#include <utility>
#include <vector>

#include "hgnn/data/detail/question/example_times.hpp"
#include "hgnn/data/detail/time_split.hpp"

namespace hgnn::detail {

class ExamplePicker {
public:
    ExamplePicker(const Answers& answers, const IdTable& ids, Timeline& timeline)
        : answers_(answers), ids_(ids), timeline_(timeline), by_id_(first_vertices(ids.size())) {
        std::ranges::sort(by_id_, {}, [&](Vertex vertex) { return ids[vertex]; });
    }

    /// For a column: each vertex at its own time.
    void at_own_times() {
        const std::vector<Time>& times = timeline_.vertex_times.at(answers_.type());
        std::vector<Vertex> places = first_vertices(ids_.size());
        std::ranges::sort(places, {}, [&](Vertex place) {
            return std::pair(dated(times[by_id_[place]]), place);
        });
        for (const Vertex place : places) {
            if (const Example example{by_id_[place], dated(times[by_id_[place]])};
                std::isfinite(example.time) && answers_.asks(example)) {
                add(example);
            }
        }
        set_labels();
    }

    void in_windows(const ExampleTimes& times) {
        std::vector<std::vector<Vertex>> asked(times.all().size());
        std::vector<double> counts(asked.size());
        parallel_tasks(std::ssize(asked), [&](Index n, int /*worker*/) {
            std::ranges::copy_if(by_id_, std::back_inserter(asked[n]), [&](Vertex vertex) {
                return answers_.asks({vertex, times.all()[n]});
            });
            counts[n] = static_cast<double>(asked[n].size());
        });
        const std::vector<double> shares = times.shares(counts);
        for (std::size_t n = 0; n < asked.size(); ++n) {
            for (const Vertex vertex : asked[n]) {
                if (ExampleTimes::takes(shares[n], ids_[vertex], times.all()[n])) {
                    add({vertex, times.all()[n]});
                }
            }
        }
        times.split(timeline_);
        set_labels();
    }

private:
    void add(const Example& example) {
        if (const auto answer = answers_.answer(example)) {
            timeline_.examples.push_back(example);
            values_.push_back(*answer);
        }
    }

    void set_labels() {
        if (answers_.class_names.empty()) {
            timeline_.labels = Labels::of_numbers(answers_.type(), std::move(values_));
            return;
        }
        std::vector<Relation<>::Entry> pairs(values_.size());
        for (Vertex row = 0; row < std::ssize(values_); ++row) {
            pairs[row] = {row, static_cast<Vertex>(values_[row])};
        }
        timeline_.labels =
            Labels::of_classes(answers_.type(), std::ssize(pairs), answers_.class_names, pairs);
    }

    const Answers& answers_;
    const IdTable& ids_;
    Timeline& timeline_;
    std::vector<Vertex> by_id_;
    std::vector<double> values_;
};

/// Gives the timeline the manifest's question, and unless the data is only to be predicted on, its
/// examples.
inline void add_question(const Manifest& manifest, const Question& question,
                         const Dataset<float>& data, Loading& loading, bool to_train,
                         Timeline& timeline) {
    Notes of_a_sample;
    Notes& notes = loading.whole != nullptr ? of_a_sample : loading.notes;
    const HeteroGraph& graph = data.graph;
    const auto answers = std::make_shared<const Answers>(question, manifest, data, timeline,
                                                         loading, manifest.numeric_answers);
    timeline.asked = answers;
    timeline.labels = Labels::of_classes(answers->type(), 0, answers->class_names, {});
    if (!answers->own_times) {
        const Window& window = answers->longest();
        constexpr double days_in_month = 30.4375;
        timeline.horizon =
            window.end * (window.seconds > 0 ? window.seconds : days_in_month * seconds_in_day);
    }
    if (manifest.to_answer) {
        return;
    }
    ExamplePicker picker(*answers, graph.ids(graph.schema().vertex_type(answers->type())),
                         timeline);
    if (answers->own_times) {
        picker.at_own_times();
        split_by_time(manifest, to_train, timeline, notes);
        return;
    }
    const ExampleTimes times(*answers, graph.vertex_count(answers->type()),
                             loading.whole != nullptr ? loading.whole->entity_share : 1,
                             manifest.windows_back, timeline.dates);
    if (to_train) {
        times.require_time_to_train();
    }
    picker.in_windows(times);
    if (to_train) {
        times.report(timeline.split, notes);
    }
}

}  // namespace hgnn::detail
