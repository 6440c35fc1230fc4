// The times at which a question with windows is asked for training, and how many examples each
// gets.
//
// The test is the last window of the data, and validation the one before. Training has the windows
// that are over by then. The times in between are in no part: only the model that learns from all
// examples reads them. Where the entities are few, each part has more windows.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/core/digest.hpp"
#include "hgnn/core/random.hpp"
#include "hgnn/data/detail/question/answers.hpp"
#include "hgnn/formats/time.hpp"

namespace hgnn::detail {

/// It refers to the answers.
class ExampleTimes {
public:
    /// The answers are from a `share` of the `vertices` that there are. `back` is how many tests
    /// before the data's end this one is over.
    ExampleTimes(const Answers& answers, Index vertices, double share, int back, bool dates)
        : answers_(answers), dates_(dates), back_(back) {
        require<DataError>(answers.last_time != always, "the question's table ",
                           answers.longest().table.text, " has no row with a time");
        double entities = 0;
        for (Vertex vertex = 0; vertex < vertices; ++vertex) {
            entities += answers.asks({vertex, answers.last_time}) ? 1 : 0;
        }
        entities = entities / share + 1;
        const double window_length = before(answers.last_time, -1) - answers.last_time;
        scored_ = static_cast<int>(
            std::max(1.0, std::min({enough_to_score / entities,
                                    (answers.last_time - answers.first_time) / window_length / 8,
                                    most_windows})));
        const Time last = before(answers.last_time, back * scored_);
        test_ = before(last, scored_ - 1);
        validation_ = before(test_, scored_);
        training_ = before(validation_, 1);
        const double reach =
            std::clamp(enough_to_learn / entities, answers.list ? windows_of_lists : most_windows,
                       10 * most_windows);
        half_life_ = std::max(reach, most_windows) / 6 * window_length;
        for (int n = 0; n < scored_; ++n) {
            held_out_.insert(held_out_.end(), {before(test_, n + 1), before(last, n)});
        }
        all_ = times_back_from(training_,
                               std::min(training_, std::max(before(answers.first_time, -1),
                                                            before(training_, std::floor(reach)))));
        for (const Time time : std::vector(all_)) {
            for (int n = 1; n <= 2 * scored_; ++n) {
                if (const Time later = before(time, -n); later > training_ && later <= last) {
                    all_.push_back(later);
                }
            }
        }
        all_.insert(all_.end(), held_out_.begin(), held_out_.end());
        std::ranges::sort(all_);
        all_.erase(std::ranges::unique(all_).begin(), all_.end());
    }

    [[nodiscard]] const std::vector<Time>& all() const { return all_; }
    [[nodiscard]] bool is_held_out(Time time) const {
        return std::ranges::count(held_out_, time) > 0;
    }

    void require_time_to_train() const {
        require<DataError>(
            training_ > answers_.first_time, "the rows of ", answers_.longest().table.text,
            " go from ", text(answers_.first_time), " to ", text(before(answers_.last_time, -1)),
            ", and the question needs more than ", 1 + (2 + back_) * scored_,
            " of its windows: to learn, to validate and to test. Ask about a shorter window");
    }

    /// The share of each time's entities to take, where so many are `asked` about at each. In
    /// training it halves with every few windows of age. More entities never raise any share.
    [[nodiscard]] std::vector<double> shares(std::span<const double> asked) const {
        const double most = answers_.list ? 25'000 : 100'000;  // in each part
        const Time first_held_out = std::ranges::min(held_out_);
        const auto share = [&](std::size_t n, double level) {
            return std::min(1.0, level * std::exp2((all_[n] - all_.back()) / half_life_));
        };
        const auto total = [&](double level) {
            double sum = 0;
            for (std::size_t n = 0; n < all_.size() && all_[n] < first_held_out; ++n) {
                sum += share(n, level) * asked[n];
            }
            return sum;
        };
        double level = 4;
        while (total(level) > most) {
            level *= 0.95;
        }
        std::vector<double> own(all_.size());
        for (std::size_t n = 0; n < all_.size(); ++n) {
            own[n] = is_held_out(all_[n])
                         ? 2 * most / (static_cast<double>(held_out_.size()) * (asked[n] + 1))
                         : share(n, level);
        }
        return own;
    }

    /// It goes by the id, and so not by which other entities there are.
    static bool takes(double share, std::string_view id, Time time) {
        return share >= 1 || Random(Digest().add(id).add(time).value()).uniform() < share;
    }

    void split(Timeline& timeline) const {
        Split& split = timeline.split;
        for (Vertex n = 0; n < std::ssize(timeline.examples); ++n) {
            if (const Time time = timeline.examples[n].time;
                time <= training_ || is_held_out(time)) {
                (time <= training_ ? split.train : (time >= test_ ? split.test : split.validation))
                    .push_back(n);
            }
        }
        timeline.fitted_before = validation_;
    }

    /// Refuses a split that cannot be trained on, and otherwise describes it.
    void report(const Split& split, Notes& notes) const {
        require<DataError>(!split.train.empty(), "no ", answers_.type(),
                           " meets the question and has an answer at any time up to ",
                           text(training_));
        notes.remark("the question is asked at ", all_.size(), " times: ", split.train.size(),
                     " examples to train on up to ", text(training_), ", ", split.validation.size(),
                     " for validation from ", text(validation_), ", and ", split.test.size(),
                     " for the test from ", text(test_));
    }

private:
    static constexpr double most_windows = 24;  // unless the examples would be too few
    static constexpr double enough_to_score = 300;
    static constexpr double enough_to_learn = 4000;
    // Each time of a list costs a pass over all rows, and each example is a hundred pairs.
    static constexpr double windows_of_lists = 6;

    [[nodiscard]] std::string text(Time time) const { return tools::format_time(time, dates_); }

    [[nodiscard]] Time before(Time time, double windows) const {
        return shifted(time, -windows * answers_.longest().end, answers_.longest());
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
        const auto back = [&](int n) {
            return shifted(last, -std::round(n * units / parts), window);
        };
        for (int n = 0; back(n) >= earliest; ++n) {
            times.push_back(back(n));
        }
        return times;
    }

    const Answers& answers_;
    bool dates_;
    int back_;
    int scored_ = 1;     // windows, in validation and in the test
    Time training_ = 0;  // its last
    Time validation_ = 0;
    Time test_ = 0;
    Time half_life_ = 0;
    std::vector<Time> held_out_;
    std::vector<Time> all_;
};

}  // namespace hgnn::detail
