// The examples of a list, as `fit` trains a ranker on them.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "hgnn/nn/ranking_loss.hpp"
#include "hgnn/tasks/lists/list_exam.hpp"
#include "hgnn/train/mini_batches.hpp"

namespace hgnn::detail {

/// An example gives a row on whether its vertex chooses anything. If it does, there is a row for
/// each answer among its candidates, and a sample of the rest: mostly the promising candidates, and
/// a few of all other targets, so that any pair gets a fair score. It refers to the history and the
/// timeline.
class ListExamples {
public:
    using Module = ListModule;

    /// With `all`, it is ready to learn from every example too.
    ListExamples(const ChoiceHistory& history, const Timeline& timeline, Index batch_size, bool all)
        : history_(&history), timeline_(&timeline), batch_size_(batch_size), exam_(history) {
        require(batch_size >= 0, "the batch size must not be negative, got ", batch_size);
        exam_.kept_from = timeline.fitted_before;
        const Split& parts = timeline.split;
        const std::span examples(timeline.examples);
        const double share = share_with_pairs();
        std::vector<Lesson> lessons(
            all ? examples.size()
                : (parts.validation.empty() ? parts.train : parts.validation).back() + 1);
        exam_.for_each(examples.first(lessons.size()),
                       [&](Index n, ListScorer& scorer, const auto& answers) {
                           lessons[n] = lesson(examples[n], scorer, answers, share);
                       });
        std::vector<Vertex> starts = {0};
        for (const Lesson& own : lessons) {
            std::ranges::copy(own.targets, std::back_inserter(targets_));
            starts.push_back(static_cast<Vertex>(targets_.size()));
        }
        inputs_.resize(starts.back(), PairLayout(history.shape).width);
        for (std::size_t n = 0; n < lessons.size(); ++n) {
            std::ranges::copy(std::exchange(lessons[n].inputs, {}),
                              inputs_.data() + starts[n] * inputs_.cols());
        }
        for (const auto part : {&Split::train, &Split::validation}) {
            for (const Vertex example : parts.*part) {
                for (Vertex row = starts[example]; row < starts[example + 1]; ++row) {
                    (rows_.*part).push_back(row);
                }
            }
        }
        require<DataError>(
            std::ranges::any_of(rows_.train, [&](Vertex row) { return targets_[row].present; }),
            "there is nothing to learn from: no window before validation has an answer");
    }

    /// From now on, training is on all examples.
    void use_all_rows() const { rows_ = {first_vertices(inputs_.rows())}; }

    [[nodiscard]] const Split& split() const { return timeline_->split; }
    [[nodiscard]] const ListExam& exam() const { return exam_; }
    [[nodiscard]] static SampledLinkLoss<float> loss() { return {}; }

    [[nodiscard]] auto batches(Module& model, std::uint64_t seed) const {
        model.calibrate(Opaque::of(InputRows<float>{&inputs_, rows_.train}));
        const Index usual = std::clamp<Index>(std::ssize(rows_.train) / 256, 32, 512);
        return MiniBatches(
            rows_, {batch_size_ > 0 ? batch_size_ : usual, derive_seed(seed, -1)},
            [this](std::span<const Vertex> rows, Purpose /*purpose*/, std::uint64_t /*draw*/) {
                std::vector<SampledLink> targets(rows.size());
                std::ranges::transform(rows, targets.begin(),
                                       [&](Vertex row) { return targets_[row]; });
                return std::pair(Opaque::of(InputRows<float>{&inputs_, {rows.begin(), rows.end()}}),
                                 std::move(targets));
            });
    }

    /// `chosen` is a part of the split. Validation takes a sample, so that it costs little beside
    /// an epoch.
    [[nodiscard]] LinkScores scores(const Module& model, std::span<const Vertex> chosen) const {
        constexpr Index most_validation = 2048;
        const bool test = !chosen.empty() && !split().test.empty() && chosen[0] >= split().test[0];
        return exam_.scores(model, evenly(chosen, test ? std::ssize(chosen) : most_validation));
    }

    [[nodiscard]] std::vector<Example> evenly(std::span<const Vertex> chosen, Index most) const {
        std::vector<Example> examples(std::min(most, std::ssize(chosen)));
        for (std::size_t n = 0; n < examples.size(); ++n) {
            examples[n] = timeline_->examples[chosen[n * chosen.size() / examples.size()]];
        }
        return examples;
    }

private:
    struct Lesson {
        std::vector<float> inputs{};
        std::vector<SampledLink> targets{};
    };

    /// Of the examples, so that training has about 300,000 rows at most.
    [[nodiscard]] double share_with_pairs() const {
        constexpr double most_rows = 300'000;
        const double others = std::min(45.0, static_cast<double>(first_targets()) / 3);
        double rows = 1;
        for (const Vertex n : split().train) {
            const double answers = history_->asked.answer(timeline_->examples[n]).value_or(0);
            rows += answers > 0 ? others + std::min(answers / 2, 60.0) : 0;
        }
        return most_rows / rows;
    }

    /// How many were chosen before validation.
    [[nodiscard]] Index first_targets() const {
        std::vector<bool> chosen(history_->to.order.size());
        for (const Choice& choice : history_->asked.list.value().past) {
            chosen[choice.to] = chosen[choice.to] || choice.time < timeline_->fitted_before;
        }
        return std::ranges::count(chosen, true);
    }

    [[nodiscard]] Lesson lesson(const Example& example, ListScorer& scorer,
                                std::span<const Vertex> answers, double share) const {
        constexpr double others = 3;  // of each kind, from outside the candidates
        PairInputs& inputs = scorer.inputs;
        const ChoiceView& view = inputs.view();
        Lesson own;
        const auto add_row = [&](SampledLink target) {
            own.targets.push_back(target);
            own.inputs.resize(own.inputs.size() + inputs.layout().width);
            return &own.inputs.end()[-inputs.layout().width];
        };
        const auto add = [&](Vertex to, bool present, double odds) {
            inputs.describe(
                to, add_row({present, usual_pair_logit + static_cast<float>(std::log(odds))}));
        };
        if (history_->asked.asks(example)) {
            inputs.describe(add_row({!answers.empty()}));
        }
        Random random(
            Digest().add(history_->from.order.id(inputs.from())).add(example.time).add(1).value());
        if (answers.empty() || random.uniform() >= share) {
            return own;
        }
        inputs.ask(inputs.from());
        std::vector<Vertex> listed;
        for (const auto [to, promise] : inputs.candidates(history_->shape.repeats)) {
            const bool present = std::ranges::binary_search(answers, to);
            if (const double chance = std::min(1.5 * promise + 0.03, 1.0);
                present || random.uniform() < chance) {
                add(to, present, 1 / chance);
            }
            listed.push_back(to);
        }
        std::ranges::sort(listed);
        std::vector<Vertex> missed;
        std::ranges::set_difference(answers, listed, std::back_inserter(missed));
        std::erase_if(missed, [&](Vertex to) { return !view.exists[to]; });
        const double if_present = others / std::max(others, static_cast<double>(missed.size()));
        const double odds = if_present * static_cast<double>(view.popular.size()) / others;
        for (const Vertex to : missed) {
            if (random.uniform() < if_present) {
                add(to, true, odds);
            }
        }
        for (int n = 0; n < others && !view.popular.empty(); ++n) {
            const Vertex to = view.popular[random.below(view.popular.size())].vertex;
            if (inputs.is_open(to, history_->shape.repeats) &&
                !std::ranges::binary_search(listed, to) &&
                !std::ranges::binary_search(answers, to)) {
                add(to, false, odds);
            }
        }
        return own;
    }

    const ChoiceHistory* history_;
    const Timeline* timeline_;
    Index batch_size_;
    ListExam exam_;
    Matrix<float> inputs_;
    std::vector<SampledLink> targets_;
    mutable Split rows_;  // of the inputs
};

}  // namespace hgnn::detail
