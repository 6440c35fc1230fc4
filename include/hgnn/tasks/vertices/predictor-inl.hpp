// Answers about vertices, on a graph that updates keep changing.
//
// An update is only noted beside the graph, which all versions share. An answer then comes from a
// small graph around its vertex, which gives the same bits as the whole one. The whole one is built
// when something needs it, or when the small ones together have cost as much.
#pragma once

#include <algorithm>
#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/tasks/vertices/predictor.hpp"
#include "hgnn/tasks/vertices/served_graph.hpp"

namespace hgnn {

namespace detail {

class UpdatedVertices final : public VertexServing {
public:
    UpdatedVertices(std::shared_ptr<const Run<>> run, std::shared_ptr<const ServedGraph> base)
        : run_(std::move(run)), base_(std::move(base)) {}

    [[nodiscard]] const HeteroGraph& graph() const override { return whole()->graph(); }
    [[nodiscard]] const Features<float>& features() const override { return whole()->features(); }
    [[nodiscard]] const std::vector<std::string>& notes() const override {
        return whole()->notes();
    }
    [[nodiscard]] std::string type() const override { return base_->type(); }

    [[nodiscard]] Index size() const override {
        return pending_ ? edits().vertex_count(target()) : base_->graph().vertex_count(target());
    }
    [[nodiscard]] Vertex example(std::string_view id) const override {
        return pending_ ? edits().present_number({target(), edits().vertex(target(), id)})
                        : base_->graph().vertex(type(),
                                                known_spelling(base_->graph().ids(target()), id));
    }

    [[nodiscard]] std::vector<Prediction<float>> predict(
        std::span<const Vertex> vertices) const override {
        std::vector<Vertex> numbers(vertices.begin(), vertices.end());
        if (const auto around = vicinity(*run_, model().reach(), numbers)) {
            return Served(*run_, model(), *base_, pending_->data, &*around)
                .answers(*run_, model(), numbers);
        }
        return whole()->answers(*run_, model(), vertices);
    }

    [[nodiscard]] std::vector<Prediction<float>> predict_all() const override {
        std::vector<Vertex> all = first_vertices(size());
        std::erase_if(
            all, [&](Vertex vertex) { return base_->was_put_back(graph().ids(target())[vertex]); });
        return predict(all);
    }

    [[nodiscard]] std::vector<ExplainedRelation> attention(std::string_view id) const override {
        std::vector<ExplainedRelation> relations;
        for (const RelationAttention& found : whole()->attention(*run_, model(), example(id))) {
            ExplainedRelation relation{found.relation, found.weight};
            for (const auto& [neighbor, weight] : found.neighbors) {
                relation.neighbors.push_back(
                    {graph().schema().vertex_types()[neighbor.type],
                     std::string(graph().ids(neighbor.type)[neighbor.vertex]), weight});
            }
            sort_descending(relation.neighbors, &ExplainedNeighbor::weight);
            relations.push_back(std::move(relation));
        }
        sort_descending(relations, &ExplainedRelation::weight);
        return relations;
    }

    [[nodiscard]] std::vector<Reason> reasons(std::string_view id) const override {
        return whole()->reasons(*run_, model(), example(id));
    }

    [[nodiscard]] Explanation explain(const std::string& id,
                                      const RecommendOptions& options) const override {
        Explanation explanation = Serving::explain(id, options);
        if (run_->model->traits.explains_vertices || run_->landmarks.paths.empty()) {
            explanation.relations = attention(id);
        }
        return explanation;
    }

    [[nodiscard]] std::shared_ptr<const Serving> updated(const GraphUpdate& update) const override {
        const bool adds_to_pending = pending_ && !pending_->built;
        const auto next =
            std::make_shared<UpdatedVertices>(run_, adds_to_pending ? base_ : whole());
        const Served& base = *next->base_;
        next->pending_ = std::make_shared<Pending>(
            adds_to_pending ? pending_->data : UpdatedData(base.graph(), base.features()));
        Pending& pending = *next->pending_;
        Notes notes;
        base.require_settable(*run_, update);
        pending.data.apply(update, run_->encoding, base.formats(), {run_->edge_widths}, notes);
        pending.build = [run = run_, &base, &pending, notes] {
            return std::make_shared<const Served>(*run, *run->model, base, pending.data, nullptr,
                                                  notes);
        };
        // Each update copies those before it, so they must stay few.
        constexpr Index most_edits = 8192;
        const bool few =
            pending.data.size() <= std::min(most_edits, base.graph().vertex_count() / 64);
        return few ? next : std::make_shared<UpdatedVertices>(run_, next->whole());
    }

private:
    using Served = ServedGraph;

    struct Pending {
        explicit Pending(UpdatedData so_far) : data(std::move(so_far)) {}

        UpdatedData data;
        std::function<std::shared_ptr<const Served>()> build;
        std::mutex building;
        std::shared_ptr<const Served> whole;
        std::atomic<bool> built = false;
        std::atomic<Index> spent = 0;  // the vertices of the small graphs so far
    };

    [[nodiscard]] const VertexModule<float>& model() const { return *run_->model; }

    [[nodiscard]] Index target() const {
        return base_->graph().schema().vertex_type(base_->type());
    }
    [[nodiscard]] const GraphEdits& edits() const { return pending_->data.edits(); }

    [[nodiscard]] const std::shared_ptr<const Served>& whole() const {
        if (pending_ && !pending_->built) {
            const std::scoped_lock lock(pending_->building);
            if (!pending_->built) {
                pending_->whole = pending_->build();
                pending_->built = true;
            }
        }
        return pending_ ? pending_->whole : base_;
    }

    /// The small graph for these vertices, whose numbers then become those in it, if one will do.
    [[nodiscard]] std::optional<Vicinity> vicinity(const VertexLabeling& task,
                                                   std::optional<Index> reach,
                                                   std::vector<Vertex>& numbers) const {
        const Index all = base_->graph().vertex_count();
        if (!pending_ || pending_->built || !reach || !task.edge_widths.empty() ||
            pending_->spent > all || std::ssize(numbers) > all / 8) {
            return std::nullopt;
        }
        for (Vertex& number : numbers) {
            number = edits().lasting_number(target(), number);
        }
        auto around = find_vicinity(
            edits(), target(), numbers,
            std::max(*reach, task.landmarks.paths.empty() ? 0 : Landmarks::most_steps), all / 8,
            [&](Index type, TypedVertex one) {
                return base_->has_vector(task, pending_->data, type, one);
            });
        if (around) {
            pending_->spent += around->size;
            for (Vertex& number : numbers) {
                number = place_among(around->kept[target()], number);
            }
        }
        return around;
    }

    std::shared_ptr<const Run<>> run_;
    std::shared_ptr<const Served> base_;
    std::shared_ptr<Pending> pending_;  // the updates since, if there are any
};

}  // namespace detail

HGNN_INLINE std::shared_ptr<const VertexServing> serve(std::shared_ptr<const Run<>> run,
                                                       Dataset<float> data,
                                                       const PredictorOptions& options) {
    auto base =
        std::make_shared<const detail::ServedGraph>(*run, *run->model, std::move(data), options);
    return std::make_shared<const detail::UpdatedVertices>(std::move(run), std::move(base));
}

HGNN_INLINE Evaluation<> evaluate_run(const Run<>& run, Dataset<float> data,
                                      const PredictorOptions& options) {
    const Labels given = data.labels;
    const std::vector<Vertex> test = data.split ? data.split->test : std::vector<Vertex>();
    detail::require(!given.labelled().empty() && given.type() == run.target_type,
                    "the data has no labels of '", run.target_type, "' to score the run on");
    const detail::ServedGraph served(run, *run.model, std::move(data), options);
    const Index type = served.graph().schema().vertex_type(run.target_type);
    const IdTable& seen = run.seen.size() > 0 ? run.seen : run.known_labels.ids();
    detail::require<DataError>(!served.has_other_rows(type) || !served.learned().empty(),
                               "the rows of ", run.target_type,
                               " have no ids and are not those of training, so the run cannot tell "
                               "which of them it has learned from. Give them a column of ids");
    const auto was_seen = [&](Vertex vertex) -> bool {
        if (served.has_other_rows(type)) {
            return served.learned()[vertex];
        }
        return seen.find(detail::known_spelling(seen, served.graph().ids(type)[vertex]))
            .has_value();
    };
    std::vector<Vertex> rows =
        test.empty() || std::ranges::any_of(test, was_seen) ? given.labelled() : test;
    std::erase_if(rows, was_seen);
    Evaluation<> evaluation{.notes = served.notes()};
    const Labels labels =
        detail::in_classes_of(run.class_names, run.multi_label, given, rows, evaluation.notes);
    detail::require(!rows.empty(),
                    "the data has no labelled example that the run has not learned from");
    evaluation.scores = run.checked_objective().scores<float>(
        labels, rows, served.outputs(run, *run.model, rows).logits, run.model->threshold());

    if (run.seen.size() == 0) {
        evaluation.notes.emplace_back(
            "the run does not list all the vertices that it learned from; if the data has any of "
            "them, these scores are too good");
    }
    return evaluation;
}

}  // namespace hgnn
