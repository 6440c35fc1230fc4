// Timed links as a question: to which targets will a vertex have a row in the next window?
#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "hgnn/inputs/find_list_shape.hpp"
#include "hgnn/run/detail/evidence.hpp"
#include "hgnn/time/last_row.hpp"

namespace hgnn::detail {

/// Validation and the test are each asked once, at their start, and their answers are all their
/// rows. Training is asked about the windows before, which are as long as validation.
class AskedLinks final : public Asked {
public:
    /// Data whose validation starts at `always` gets only the test's examples.
    static void add_to(Dataset<float>& data) {
        const auto asked = std::make_shared<AskedLinks>(data);
        Timeline& timeline = data.timeline.value();
        const Index type = data.graph.schema().from({data.links.value().edge_types[0]});
        timeline.labels = Labels::of_numbers(data.graph.schema().vertex_types()[type], {});
        timeline.horizon = asked->window_;
        asked->pick_examples(IdOrder(data.graph.ids(type)), timeline);
        timeline.asked = asked;
    }

    explicit AskedLinks(const Dataset<float>& data)
        : validation_(data.timeline.value().fitted_before), test_(data.links.value().test_from) {
        read_rows(data);
        const Time end = after_last_row(data, 0);
        last_time = std::min(validation_, end);
        const Time span = std::max(last_time - first_time, 0.0);
        window_ =
            std::min(test_, end) > validation_ ? std::min(test_, end) - validation_ : end - test_;
        window_ = std::min(window_ > 0 ? window_ : span / 8, span / 3);
        if (data.timeline->dates && window_ > seconds_in_day / 2) {
            window_ = std::round(window_ / seconds_in_day) * seconds_in_day;
        }
    }

    [[nodiscard]] bool asks(const Example& example) const override {
        return known_[example.vertex] < example.time;
    }

    [[nodiscard]] std::vector<Vertex> targets(const Example& example) const override {
        const Time end = example.time >= test_
                             ? never
                             : (example.time >= validation_ ? test_ : example.time + window_);
        std::vector<Vertex> all;
        for (const Choice& choice :
             std::ranges::equal_range(list.value().past, example.vertex, {}, &Choice::from)) {
            if (choice.time >= example.time && choice.time < end) {
                all.push_back(choice.to);
            }
        }
        std::ranges::sort(all);
        all.erase(std::ranges::unique(all).begin(), all.end());
        return all;
    }

    [[nodiscard]] std::optional<double> answer(const Example& example) const override {
        return static_cast<double>(targets(example).size());
    }
    [[nodiscard]] std::vector<double> last_answers(const Example& /*example*/) const override {
        return {};
    }

private:
    /// A row whose weight is 0 or less is no link.
    void read_rows(const Dataset<float>& data) {
        const Schema& schema = data.graph.schema();
        const Step step{data.links.value().edge_types[0]};
        const std::string& name = schema.type_of(step).name;
        const std::string& type = schema.vertex_types()[schema.from(step)];
        const History<float> history(data, schema);
        require(
            history.has_times(step) || !history.vertices(schema.from(step)).loaded().times.empty(),
            "the '", name, "' edges have no times, so a list would see the future");
        const auto table = data.edge_tables.find(name);
        const std::span<const float> weights =
            table != data.edge_tables.end() ? table->second.weights : std::span<const float>();
        const std::span<const Time> created = history.vertices(schema.from(step)).loaded().times;
        const Matrix<float>& features = data.features[type];
        const Matrix<float> blank = blank_row(data.encoding, type, features.cols());
        std::vector<Choice>& all = list.emplace(AskedList{schema.vertex_types()[schema.to(step)],
                                                          {},
                                                          name,
                                                          name,
                                                          edge_encoding_key(name)})
                                       .past;
        first_time = never;
        for (Vertex from = 0; from < features.rows(); ++from) {
            const Time own = created.empty() ? always : created[from];
            Time& known =
                known_.emplace_back(own != always || features.row(from) != blank ? own : never);
            for (const auto& edge : history.before(step, from, never)) {
                const Choice choice{from, edge.end, std::max(edge.time, own), edge.edge,
                                    weights.empty() ? 1 : weights[edge.edge]};
                if (choice.weight > 0 && std::isfinite(choice.time)) {
                    all.push_back(choice);
                    known = std::min(known, choice.time);
                    first_time = std::min(first_time, dated(choice.time));
                }
            }
        }
    }

    /// A vertex of which nothing is known yet is an example only if it has an answer.
    void pick_examples(const IdOrder& order, Timeline& timeline) const {
        constexpr double most_examples =
            25'000;  // of training, and a quarter of that of validation
        constexpr double enough_to_learn = 4000;
        const double vertices = static_cast<double>(std::ranges::count_if(
                                    known_, [&](Time time) { return time < last_time; })) +
                                1;
        const double windows =
            window_ > 0 ? std::min(std::clamp(std::floor(enough_to_learn / vertices), 6.0, 60.0),
                                   std::ceil((last_time - first_time) / window_) - 1)
                        : 0;
        const auto add = [&](Time time, double share, std::vector<Vertex>& part) {
            for (const Vertex vertex : order.vertices) {
                const Example example{vertex, time};
                if (Random(Digest().add((*order.ids)[vertex]).add(time).value()).uniform() <
                        share &&
                    (asks(example) || !targets(example).empty())) {
                    part.push_back(static_cast<Vertex>(timeline.examples.size()));
                    timeline.examples.push_back(example);
                }
            }
        };
        for (auto back = static_cast<int>(windows); back > 0; --back) {
            add(last_time - back * window_, most_examples / (windows * vertices),
                timeline.split.train);
        }
        if (validation_ != always && validation_ < test_) {
            add(validation_, most_examples / (4 * vertices), timeline.split.validation);
        }
        if (test_ != never) {
            add(test_, 1, timeline.split.test);
        }
    }

    Time validation_;
    Time test_;
    Time window_ = 0;
    std::vector<Time> known_;  // by vertex: from when it is known to exist
};

}  // namespace hgnn::detail
