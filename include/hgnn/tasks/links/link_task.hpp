// Held-out edges, as `fit` trains a link model for them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "hgnn/inputs/edge_summary.hpp"
#include "hgnn/models/link_module.hpp"
#include "hgnn/tasks/links/link_lessons.hpp"
#include "hgnn/train/fit.hpp"
#include "hgnn/train/mini_batches.hpp"

namespace hgnn {

struct LinkTaskOptions {
    LinkSplitOptions split{};
    Index batch_size = 0;  ///< the most queries in a step; 0 is the model's usual number
    /// The learning rate falls in a straight line over this many epochs. With 0 it stays.
    Index falling_epochs = 0;
    std::size_t memory_budget = default_memory_budget;  ///< for the relations of one batch
    ProgressCallback progress{};  ///< for what is slow before and after the epochs
};

template <Real Scalar>
class PreparedLinks;

/// Refers to the data, which must have `links`.
///
///     const LinkTask task(data);
///     NbfNet<float> model(task.shape_for<NbfNet<float>>({}), {});
///     const LinkScores test = fit(model, task, usual_fit_options<NbfNet<float>>()).test;
template <Real Scalar>
class LinkTask {
public:
    using Module = LinkModule<Scalar>;

    /// Validation ranks no more than this, so that it costs little beside an epoch.
    static constexpr Index most_validation_queries = 2048;

    explicit LinkTask(const Dataset<Scalar>& data, LinkTaskOptions options = {})
        : options_(std::move(options)),
          parts_(data, options_.split),
          validation_(parts_.validation(), parts_.steps(), most_validation_queries) {
        detail::require(options_.batch_size >= 0, "the batch size must not be negative, got ",
                        options_.batch_size);
        detail::require(validation_.graph().candidates().count > 0, "there is no edge to train on");
    }

    [[nodiscard]] const LinkTaskOptions& options() const { return options_; }
    [[nodiscard]] const LinkSplit<Scalar>& parts() const { return parts_; }
    /// Its graph has all the training edges.
    [[nodiscard]] const LinkExam<Scalar>& validation() const { return validation_; }

    [[nodiscard]] LinkShape shape_for(const LinkKind<Scalar>& kind,
                                      const ModelOptions& options) const {
        const HeteroGraph& graph = validation_.graph().graph();
        LinkShape shape{
            {graph.schema(), {}}, parts_.steps(), validation_.graph().features().widths()};
        shape.edge_widths = detail::edge_widths(validation_.graph().rows().tables);
        if (kind.paths_for != nullptr) {
            shape.paths = kind.paths_for(options, graph, shape.steps);
        }
        for (Index type = 0;
             kind.traits.learns_vertices && type < graph.schema().vertex_type_count(); ++type) {
            shape.ids.push_back(graph.ids(type));
        }
        return shape;
    }

    template <SavedLinkModel M>
    [[nodiscard]] LinkShape shape_for(const typename M::Options& options) const {
        return shape_for(*link_kind<M>(), options);
    }

    /// The result refers to this task.
    [[nodiscard]] PreparedLinks<Scalar> prepared_for(const ModelRef<Module>& model) const {
        return {*this, *model};
    }

private:
    LinkTaskOptions options_;
    LinkSplit<Scalar> parts_;
    LinkExam<Scalar> validation_;
};

/// The ExamplesFor one model. In its split, the test's queries are numbered after validation's.
template <Real Scalar>
class PreparedLinks {
public:
    using Module = LinkModule<Scalar>;
    class Batches;

    PreparedLinks(const LinkTask<Scalar>& task, const Module& model)
        : task_(&task),
          lessons_(task.parts(), task.validation(), model.lesson),
          test_(task.parts().test(), task.parts().steps()) {
        detail::require(lessons_.queries.size() > 0,
                        "there is nothing to learn from: no edge to train on joins two vertices "
                        "that both have other edges");
        if (model.traits.shortlists && model.traits.queries_per_epoch > 0) {
            lessons_.queries.sample(model.traits.queries_per_epoch, task.options().split.seed);
        }
        const Index validation = task.validation().queries().size();
        split_ = {detail::first_vertices(lessons_.queries.size()),
                  detail::first_vertices(validation),
                  detail::first_vertices(validation + test_.queries().size())};
        split_.test.erase(split_.test.begin(), split_.test.begin() + validation);
    }

    [[nodiscard]] const Split& split() const { return split_; }
    [[nodiscard]] const LinkTask<Scalar>& task() const { return *task_; }
    [[nodiscard]] RankingLoss<Scalar> loss() const { return {}; }

    [[nodiscard]] Batches batches(Module& model, std::uint64_t seed) const {
        model.study(lesson_graph());
        return Batches(*this, model, seed);
    }

    /// `chosen` are all of validation or all of the test.
    [[nodiscard]] LinkScores scores(const Module& model, std::span<const Vertex> chosen) const {
        const auto first_test = static_cast<Vertex>(split_.validation.size());
        const bool test = !chosen.empty() && chosen[0] >= first_test;
        std::vector<Vertex> numbers(chosen.begin(), chosen.end());
        for (Vertex& number : numbers) {
            number -= test ? first_test : 0;
        }
        const LinkExam<Scalar>& exam = test ? test_ : task_->validation();
        if (chosen.empty()) {
            return exam.scores({}, {});
        }
        const LinkTaskOptions& options = task_->options();
        return test ? exam.scores(make_ranker(model, exam.graph(), {}, options.memory_budget),
                                  numbers, options.progress)
                    : exam.scores(validation_ranker(model), numbers);
    }

    [[nodiscard]] LinkRanker<Scalar> validation_ranker(const Module& model) const {
        return make_ranker(model, task_->validation().graph(), validation_view(model),
                           task_->options().memory_budget);
    }

private:
    [[nodiscard]] const LinkGraph<Scalar>& lesson_graph() const {
        return lessons_.own_graph ? *lessons_.own_graph : task_->validation().graph();
    }

    const detail::Opaque& validation_view(const Module& model) const {
        if (!validation_view_) {
            validation_view_ = model.view(task_->validation().graph());
        }
        return validation_view_;
    }

    const LinkTask<Scalar>* task_;
    detail::LinkLessons<Scalar> lessons_;
    LinkExam<Scalar> test_;
    Split split_;
    mutable detail::Opaque validation_view_;
};

/// The BatchSource of one training. It refers to the examples and the model.
template <Real Scalar>
class PreparedLinks<Scalar>::Batches {
public:
    using Targets = std::vector<RankingTarget>;

    Batches(const PreparedLinks& links, const Module& model, std::uint64_t seed)
        : links_(links), options_(links.task_->options()), model_(model), seed_(seed) {
        detail::report(options_.progress, {"preparing", 0, 1});
        if (links.lessons_.own_graph) {
            own_view_ = model.view(links.lesson_graph());
        }
        Index usual = model.traits.batch_size > 0 ? model.traits.batch_size : 256;
        // Few queries get smaller batches, so that an epoch has enough steps to be judged by.
        usual = std::min(usual, std::max<Index>(std::ssize(links.split_.train) / 32, 8));
        size_ = options_.batch_size > 0 ? options_.batch_size : usual;
        if (model_.traits.shortlists) {
            const Index all = std::ssize(links.split_.train);
            detail::for_each_part<Vertex>(order(0), size_, [&](std::span<const Vertex> chosen) {
                detail::report(options_.progress, {"preparing", std::ssize(kept_) * size_, all});
                kept_.push_back(make(chosen, Purpose::training));
            });
            own_view_ = {};
            detail::for_each_part<Vertex>(
                links.split_.validation, size_, [&](std::span<const Vertex> chosen) {
                    kept_validation_.push_back(make(chosen, Purpose::inference));
                });
        }
    }

    void training(Index epoch, const auto& visit) const {
        if (model_.traits.shortlists) {
            std::vector<Vertex> parts = detail::first_vertices(std::ssize(kept_));
            Random(derive_seed(seed_, -2, epoch)).shuffle(parts);
            for (const Vertex part : parts) {
                visit(kept_[part].first, kept_[part].second);
            }
        } else {
            visit_parts(order(epoch), Purpose::training, visit);
        }
    }

    void validation(const auto& visit) const {
        for (const Part& part : kept_validation_) {
            visit(part.first, part.second);
        }
        if (!model_.traits.shortlists) {
            visit_parts(links_.split_.validation, Purpose::inference, visit);
        }
    }

    [[nodiscard]] double rate_factor(Index epoch) const {
        const Index all = options_.falling_epochs;
        return all > 0
                   ? static_cast<double>(std::max<Index>(all - epoch, 1)) / static_cast<double>(all)
                   : 1;
    }

private:
    using Part = std::pair<detail::Opaque, Targets>;

    /// The epoch's part of an endless list, in which all queries are shuffled again and again.
    [[nodiscard]] std::vector<Vertex> order(Index epoch) const {
        const Index all = std::ssize(links_.split_.train);
        const Index most = model_.traits.queries_per_epoch;
        const Index count = most > 0 ? std::min(all, most) : all;
        std::vector<Vertex> chosen;
        for (Index at = epoch * count; std::ssize(chosen) < count;) {
            std::vector<Vertex> round = links_.split_.train;
            Random(derive_seed(seed_, -1, at / all)).shuffle(round);
            const Index taken = std::min(count - std::ssize(chosen), all - at % all);
            std::copy_n(round.begin() + at % all, taken, std::back_inserter(chosen));
            at += taken;
        }
        return chosen;
    }

    void visit_parts(std::span<const Vertex> chosen, Purpose purpose, const auto& visit) const {
        detail::for_each_part(chosen, size_, [&](std::span<const Vertex> some) {
            const Part part = make(some, purpose);
            visit(part.first, part.second);
        });
    }

    [[nodiscard]] Part make(std::span<const Vertex> chosen, Purpose purpose) const {
        const detail::LinkLessons<Scalar>& lessons = links_.lessons_;
        const bool training = purpose == Purpose::training;
        const LinkExam<Scalar>& exam = links_.task_->validation();
        const detail::LinkQueries& all = training ? lessons.queries : exam.queries();
        // Only a model that must hide the answers, or that reads no edge, is told them.
        const bool told = training && lessons.kind != LinkLesson::hide_share;
        std::vector<LinkQuery> queries;
        for (const Vertex n : chosen) {
            queries.push_back(told ? all[n] : LinkQuery{all[n].step, all[n].vertex});
        }
        Part part{model_.batch(training && own_view_ ? own_view_ : links_.validation_view(model_),
                               {queries, purpose, lessons.hide_pairs, options_.memory_budget}),
                  {}};
        for (const Vertex n : chosen) {
            if (model_.traits.shortlists) {
                part.second.push_back(detail::ranking_target(
                    all[n], model_.shortlist(part.first, part.second.size())));
            } else {
                const bool memorised = training && lessons.kind == LinkLesson::memorise;
                part.second.push_back(detail::ranking_target(
                    training ? links_.lesson_graph() : exam.graph(), all[n], !memorised));
                part.second.back().weight = static_cast<double>(all[n].answers.size());
            }
            if (const HeteroGraph& whole = exam.graph().graph();
                training && whole.has_weights(all[n].step)) {
                std::vector<Vertex> answers = part.second.back().answers;
                for (Vertex& column : answers) {
                    column = model_.traits.shortlists
                                 ? model_.shortlist(part.first, part.second.size() - 1)[column]
                                 : column - links_.lesson_graph().columns(all[n].step).first;
                }
                detail::weigh_answers(whole, all[n], answers, part.second.back());
            }
        }
        return part;
    }

    const PreparedLinks& links_;
    const LinkTaskOptions& options_;
    const Module& model_;
    std::uint64_t seed_;
    Index size_ = 0;
    detail::Opaque own_view_;
    std::vector<Part> kept_;
    std::vector<Part> kept_validation_;
};

}  // namespace hgnn
