// Chooses the times at which a question is asked for training, and splits the examples.
//
// The test is the last window of the data, and validation the one before. Training has the windows
// that are over by then. The times in between are in no part: only the model that learns from all
// examples reads them. Where the entities are few, each part has more windows.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <iterator>
#include <memory>
#include <utility>
#include <vector>

#include "hgnn/core/random.hpp"
#include "hgnn/data/detail/question/answers.hpp"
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

    /// `back` is how many tests before the data's end this one is over.
    void in_windows(int back, bool to_train, Notes& notes) {
        const Window& window = answers_.longest();
        const auto text = [&](Time time) { return tools::format_time(time, timeline_.dates); };
        require<DataError>(answers_.last_time != always, "the question's table ", window.table.text,
                           " has no row with a time");
        const auto before = [&](Time time, double windows) {
            return shifted(time, -windows * window.end, window);
        };
        const double window_length = before(answers_.last_time, -1) - answers_.last_time;
        const double entities = static_cast<double>(asked_at(answers_.last_time).size()) + 1;
        const auto scored = static_cast<int>(
            std::max(1.0, std::min({enough_to_score / entities,
                                    (answers_.last_time - answers_.first_time) / window_length / 8,
                                    most_windows})));
        const Time last = before(answers_.last_time, back * scored);
        const Time test = before(last, scored - 1);
        const Time validation = before(test, scored);
        const Time training = before(validation, 1);
        require<DataError>(
            !to_train || training > answers_.first_time, "the rows of ", window.table.text,
            " go from ", text(answers_.first_time), " to ", text(before(answers_.last_time, -1)),
            ", and the question needs more than ", 1 + (2 + back) * scored,
            " of its windows: to learn, to validate and to test. Ask about a shorter window");
        const double reach =
            std::clamp(enough_to_learn / entities, answers_.list ? windows_of_lists : most_windows,
                       10 * most_windows);
        const Time earliest = std::min(training, std::max(before(answers_.first_time, -1),
                                                          before(training, std::floor(reach))));
        std::vector<Time> held_out;
        for (int n = 0; n < scored; ++n) {
            held_out.insert(held_out.end(), {before(test, n + 1), before(last, n)});
        }
        std::vector<Time> times = times_back_from(training, earliest);
        for (const Time time : std::vector(times)) {
            for (int n = 1; n <= 2 * scored; ++n) {
                if (const Time later = before(time, -n); later > training && later <= last) {
                    times.push_back(later);
                }
            }
        }
        times.insert(times.end(), held_out.begin(), held_out.end());
        std::ranges::sort(times);
        times.erase(std::ranges::unique(times).begin(), times.end());
        add_samples(times, held_out, std::max(reach, most_windows) / 6 * window_length);

        Split& split = timeline_.split;
        for (Vertex n = 0; n < std::ssize(timeline_.examples); ++n) {
            if (const Time time = timeline_.examples[n].time;
                time <= training || std::ranges::count(held_out, time) > 0) {
                (time <= training ? split.train : (time >= test ? split.test : split.validation))
                    .push_back(n);
            }
        }
        timeline_.fitted_before = validation;
        set_labels();
        if (to_train) {
            require<DataError>(!split.train.empty(), "no ", answers_.type(),
                               " meets the question and has an answer at any time up to ",
                               text(training));
            notes.remark("the question is asked at ", times.size(), " times: ", split.train.size(),
                         " examples to train on up to ", text(training), ", ",
                         split.validation.size(), " for validation from ", text(validation),
                         ", and ", split.test.size(), " for the test from ", text(test));
        }
    }

private:
    static constexpr double most_windows = 24;  // unless the examples would be too few
    static constexpr double enough_to_score = 300;
    static constexpr double enough_to_learn = 4000;
    // Each time of a list costs a pass over all rows, and each example is a hundred pairs.
    static constexpr double windows_of_lists = 6;

    /// Of training, and in each of the other two parts.
    [[nodiscard]] double most_examples() const { return answers_.list ? 25'000 : 100'000; }

    [[nodiscard]] std::vector<Vertex> asked_at(Time time) const {
        std::vector<Vertex> all;
        std::ranges::copy_if(by_id_, std::back_inserter(all),
                             [&](Vertex vertex) { return answers_.asks({vertex, time}); });
        return all;
    }

    /// Four times a window, or once for a list, in whole days or the window's own smaller units.
    [[nodiscard]] std::vector<Time> times_back_from(Time last, Time earliest) const {
        Window window = answers_.longest();
        double units = window.end;
        if (window.seconds > seconds_in_day) {
            units *= std::exchange(window.seconds, seconds_in_day) / seconds_in_day;
        }
        const double parts = answers_.list ? 1 : 4;
        std::vector<Time> times;
        for (double n = 0; shifted(last, -std::round(n * units / parts), window) >= earliest; ++n) {
            times.push_back(shifted(last, -std::round(n * units / parts), window));
        }
        return times;
    }

    /// Where there are too many, a share of each time's examples is taken, by their ids. It halves
    /// with every `half_life` of age.
    void add_samples(const std::vector<Time>& times, const std::vector<Time>& held_out,
                     Time half_life) {
        const Time validation = std::ranges::min(held_out);
        std::vector<std::vector<Vertex>> asked(times.size());
        parallel_tasks(std::ssize(times),
                       [&](Index n, int /*worker*/) { asked[n] = asked_at(times[n]); });
        const auto share = [&](std::size_t n, double level) {
            return std::min(1.0, level * std::exp2((times[n] - times.back()) / half_life));
        };
        const auto total = [&](double level) {
            double sum = 0;
            for (std::size_t n = 0; n < times.size() && times[n] < validation; ++n) {
                sum += share(n, level) * static_cast<double>(asked[n].size());
            }
            return sum;
        };
        double level = 4;
        while (total(level) > most_examples()) {
            level *= 0.95;
        }
        for (std::size_t n = 0; n < times.size(); ++n) {
            const double own =
                std::ranges::count(held_out, times[n]) > 0
                    ? 2 * most_examples() /
                          static_cast<double>(held_out.size() * (asked[n].size() + 1))
                    : share(n, level);
            for (const Vertex vertex : asked[n]) {
                if (own >= 1 ||
                    Random(Digest().add(ids_[vertex]).add(times[n]).value()).uniform() < own) {
                    add({vertex, times[n]});
                }
            }
        }
    }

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
    Notes& notes = loading.notes;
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
    } else {
        picker.in_windows(manifest.windows_back, to_train, notes);
    }
}

}  // namespace hgnn::detail
