// Splits examples by time, so that a model is always judged on what came after its training.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <span>
#include <string>
#include <vector>

#include "hgnn/core/random.hpp"
#include "hgnn/data/detail/manifest.hpp"
#include "hgnn/formats/time.hpp"
#include "hgnn/graph/hetero_graph.hpp"

namespace hgnn::detail {

/// How many of the examples, which are in the order of time, come before `time`.
inline Index examples_before(std::span<const Example> examples, Time time) {
    return std::ranges::lower_bound(examples, time, {}, &Example::time) - examples.begin();
}

inline bool has_one_time(std::span<const Example> examples) {
    return !examples.empty() && examples.front().time == examples.back().time;
}

/// Examples of one time all see the same past, so chance may divide them.
inline void split_by_chance(Timeline& timeline) {
    std::vector<Vertex> order(timeline.examples.size());
    std::iota(order.begin(), order.end(), 0);
    Random(0).shuffle(order);
    Split& split = timeline.split;
    for (std::size_t n = 0; n < order.size(); ++n) {
        const std::size_t percent = 100 * n / order.size();
        (percent < 70 ? split.train : (percent < 85 ? split.validation : split.test))
            .push_back(order[n]);
    }
    for (auto* part : {&split.train, &split.validation, &split.test}) {
        std::ranges::sort(*part);
    }
    timeline.fitted_before = timeline.examples[0].time;
}

/// Refuses examples that could not be asked as they stand.
inline void check_examples(const Manifest& manifest, const HeteroGraph& graph,
                           const Timeline& timeline) {
    if (timeline.examples.empty()) {
        return;
    }
    const std::string& type = timeline.labels.type();
    const IdTable& ids = graph.ids(graph.schema().vertex_type(type));
    const auto own = timeline.vertex_times.find(type);
    std::vector<bool> asked(ids.size());
    Index early = 0;
    for (const Example& example : timeline.examples) {
        require<DataError>(
            timeline.horizon || !asked[example.vertex], manifest.name, ": labels: ", type, " ",
            excerpt(ids[example.vertex]),
            R"( has several examples, whose answers may overlap in time. Give the labels a "horizon": how long after its time an answer is known, such as "30d")");
        asked[example.vertex] = true;
        early += own != timeline.vertex_times.end() && own->second[example.vertex] != never &&
                         dated(own->second[example.vertex]) > example.time
                     ? 1
                     : 0;
    }
    require<DataError>(
        2 * early <= std::ssize(timeline.examples), manifest.name, ": labels: ", early, " of the ",
        timeline.examples.size(), " examples are before their own ", type,
        R"( exists, so they would see nothing. Take "time" out of the labels to ask about each at its own time)");
}

/// A model that has learned from an answer could not have existed before that was known. So the
/// training examples go whose answers came after the next part starts. The validation examples do
/// so too, unless most would go.
inline void leave_out_unripe(const Manifest& manifest, Timeline& timeline, Notes& notes) {
    if (!timeline.horizon || has_one_time(timeline.examples)) {
        return;
    }
    Split& split = timeline.split;
    for (const bool training : {true, false}) {
        const std::vector<Vertex>& next =
            training && !split.validation.empty() ? split.validation : split.test;
        std::vector<Vertex>& part = training ? split.train : split.validation;
        const Time start = next.empty() ? never : timeline.examples[next[0]].time;
        const auto unripe = [&](Vertex example) {
            return timeline.answered_at(example, timeline.horizon.value_or(0)) > start;
        };
        const auto count = std::ranges::count_if(part, unripe);
        const std::string when = tools::format_time(start, timeline.dates);
        require<DataError>(
            !training || count == 0 || count < std::ssize(part), manifest.name,
            ": labels: no training example's answer is known by ", when,
            R"(, when the next part starts; add earlier examples, or give a later "split")");
        if (count > 0 && (training || 2 * count <= std::ssize(part))) {
            std::erase_if(part, unripe);
            notes.remark(training ? "training" : "validation",
                         " examples left out, since their answers are known only after ", when,
                         ": ", count);
        }
    }
}

/// For a split whose times the manifest does not state.
inline void note_split_times(const Timeline& timeline, Time test, Notes& notes) {
    const auto text = [&](Time time) { return tools::format_time(time, timeline.dates); };
    const Split& split = timeline.split;
    notes.remark("the examples are split by time: ", split.train.size(), " to train on, ",
                 split.validation.size(), " for validation from ", text(timeline.fitted_before),
                 ", and ",
                 test == never ? "none for the test"
                               : concat(split.test.size(), " for the test from ", text(test)),
                 R"(; to choose the times, give "split": {"validation": ..., "test": ...})");
}

/// Chooses the times that the manifest does not state, for about 70, 15 and 15 percent. If
/// `to_train`, the first part must not be empty.
inline void split_by_time(const Manifest& manifest, bool to_train, Timeline& timeline,
                          Notes& notes) {
    const std::span<const Example> examples = timeline.examples;
    const auto text = [&](Time time) { return tools::format_time(time, timeline.dates); };
    const auto all = static_cast<double>(examples.size());
    const auto& [stated_validation, stated_test] = manifest.split_times;
    if (!stated_validation && !stated_test && has_one_time(examples)) {
        split_by_chance(timeline);
        notes.remark("all examples have the time ", text(examples[0].time),
                     ", so they are split at random");
        return;
    }
    Time test = stated_test ? stated_test->value : never;
    if (!stated_validation && !stated_test && !examples.empty()) {
        // Two times must be left for training and validation.
        const auto later =
            examples.subspan(examples_before(examples, dividing_time(examples, 0, &Example::time)));
        test = dividing_time(later, static_cast<double>(later.size()) - 0.15 * all, &Example::time);
    }
    const auto early = examples.first(examples_before(examples, test));
    const double wanted = stated_test ? static_cast<double>(early.size()) * 70 / 85 : 0.7 * all;
    const Time validation = stated_validation
                                ? stated_validation->value
                                : std::min(dividing_time(early, wanted, &Example::time), test);
    Split& split = timeline.split;
    for (Vertex n = 0; n < std::ssize(examples); ++n) {
        const Time time = examples[n].time;
        (time < validation ? split.train : (time < test ? split.validation : split.test))
            .push_back(n);
    }
    timeline.fitted_before = validation;
    if (!to_train) {
        return;
    }
    require<DataError>(!examples.empty(), manifest.name,
                       ": labels: no row has both a label and a time");
    require<DataError>(validation != never, manifest.name, ": labels: all examples have the time ",
                       text(examples[0].time),
                       ", so none is left to validate on; add examples of an earlier time");
    require<DataError>(!split.train.empty(), manifest.name, ": split: no example is before ",
                       text(validation), " to train on; the first is at ", text(examples[0].time));

    if (!stated_validation) {
        note_split_times(timeline, test, notes);
    } else if (split.validation.empty() || (stated_test && split.test.empty())) {
        notes.remark("the split leaves no example for ",
                     split.validation.empty() ? "validation" : "the test", "; the last is at ",
                     text(examples.back().time));
    }
}

/// Puts each example into its vertex's part. `table` is where those come from.
inline void split_as_vertices(const Split& vertices, Index vertex_count, const std::string& table,
                              Timeline& timeline) {
    constexpr std::array names = {"training", "validation", "test"};
    const std::array given = {&vertices.train, &vertices.validation, &vertices.test};
    const std::array parts = {&timeline.split.train, &timeline.split.validation,
                              &timeline.split.test};
    std::vector<int> part_of(vertex_count, -1);
    for (int part = 0; part < std::ssize(given); ++part) {
        for (const Vertex vertex : *given[part]) {
            part_of[vertex] = part;
        }
    }
    for (Vertex n = 0; n < std::ssize(timeline.examples); ++n) {
        if (const int part = part_of[timeline.examples[n].vertex]; part >= 0) {
            parts[part]->push_back(n);
        }
    }
    for (std::size_t later = 1; later < parts.size(); ++later) {
        if (parts[later]->empty()) {
            continue;
        }
        const Time start = timeline.examples[parts[later]->front()].time;
        timeline.fitted_before = std::min(timeline.fitted_before, start);
        for (std::size_t part = 0; part < later; ++part) {
            const Time end =
                parts[part]->empty() ? always : timeline.examples[parts[part]->back()].time;
            require<DataError>(
                end < start || has_one_time(timeline.examples), table,
                ": the split is not in the order of time: ", names[part], " examples go on until ",
                tools::format_time(end, timeline.dates), ", and ", names[later],
                " examples start at ", tools::format_time(start, timeline.dates),
                R"(. Split by time instead, with "split": {"validation": TIME, "test": TIME})");
        }
    }
}

}  // namespace hgnn::detail
