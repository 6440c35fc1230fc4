// Answers about vertices, on a graph that updates keep changing.
//
// An update is only noted beside the graph, which all versions share. An answer then comes from a
// small graph around its vertex, which gives the same bits as the whole one. The whole one is built
// when something needs it, or when the small ones together have cost as much.
#pragma once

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

#include "hgnn/run/detail/served_graph.hpp"
#include "hgnn/run/detail/vicinity.hpp"
#include "hgnn/run/prediction.hpp"

namespace hgnn::detail {

template <Real Scalar>
class VertexServing {
public:
    using Labeling = VertexLabeling<Scalar>;

    template <SavedVertexModel M>
    VertexServing(const Labeling& task, const M& model, Dataset<Scalar> data,
                  const PredictorOptions& options)
        : base_(std::make_shared<const Served>(task, model, std::move(data), options)) {}

    [[nodiscard]] const HeteroGraph& graph() const { return whole()->graph(); }
    [[nodiscard]] const Features<Scalar>& features() const { return whole()->features(); }
    [[nodiscard]] const std::vector<std::string>& notes() const { return whole()->notes(); }
    [[nodiscard]] const std::string& type() const { return base_->type(); }
    [[nodiscard]] bool has_other_rows() const { return base_->has_other_rows(target()); }

    [[nodiscard]] Index size() const {
        return pending_ ? edits().vertex_count(target()) : base_->graph().vertex_count(target());
    }
    [[nodiscard]] Vertex example(std::string_view id) const {
        return pending_ ? edits().present_number({target(), edits().vertex(target(), id)})
                        : base_->graph().vertex(type(),
                                                known_spelling(base_->graph().ids(target()), id));
    }

    template <SavedVertexModel M>
    [[nodiscard]] std::vector<Prediction<Scalar>> answers(const Labeling& task, const M& model,
                                                          std::span<const Vertex> vertices) const {
        std::vector<Vertex> numbers(vertices.begin(), vertices.end());
        if constexpr (hooks::Local<M>) {
            if (const auto around = vicinity(task, model.reach(), numbers)) {
                return Served(task, model, *base_, pending_->data, &*around)
                    .answers(task, model, numbers);
            }
        }
        return whole()->answers(task, model, vertices);
    }

    template <SavedVertexModel M>
    [[nodiscard]] Inference<Scalar> outputs(const Labeling& task, const M& model,
                                            std::span<const Vertex> vertices) const {
        return whole()->outputs(task, model, vertices);
    }
    template <SavedVertexModel M>
    [[nodiscard]] auto attention(const Labeling& task, const M& model, Vertex vertex) const {
        return whole()->attention(task, model, vertex);
    }
    template <SavedVertexModel M>
    [[nodiscard]] auto reasons(const Labeling& task, const M& model, Vertex vertex) const {
        return whole()->reasons(task, model, vertex);
    }

    /// The result refers to the task and the model.
    template <SavedVertexModel M>
    [[nodiscard]] VertexServing updated(const Labeling& task, const M& model,
                                        const GraphUpdate& update) const {
        const bool adds_to_pending = pending_ && !pending_->built;
        VertexServing next(adds_to_pending ? base_ : whole());
        const Served& base = *next.base_;
        next.pending_ = std::make_shared<Pending>(
            adds_to_pending ? pending_->data : UpdatedData<Scalar>(base.graph(), base.features()));
        Pending& pending = *next.pending_;
        Notes notes;
        base.require_settable(task, update);
        pending.data.apply(update, task.encoding, base.formats(), notes);
        pending.build = [&task, &model, &base, &pending, notes] {
            return std::make_shared<const Served>(task, model, base, pending.data, nullptr, notes);
        };
        // Each update copies those before it, so they must stay few.
        constexpr Index most_edits = 8192;
        const bool few =
            pending.data.size() <= std::min(most_edits, base.graph().vertex_count() / 64);
        return few ? next : VertexServing(next.whole());
    }

private:
    using Served = ServedGraph<Scalar>;

    struct Pending {
        explicit Pending(UpdatedData<Scalar> so_far) : data(std::move(so_far)) {}

        UpdatedData<Scalar> data;
        std::function<std::shared_ptr<const Served>()> build;
        std::mutex building;
        std::shared_ptr<const Served> whole;
        std::atomic<bool> built = false;
        std::atomic<Index> spent = 0;  // the vertices of the small graphs so far
    };

    explicit VertexServing(std::shared_ptr<const Served> base) : base_(std::move(base)) {}

    [[nodiscard]] Index target() const { return base_->graph().schema().vertex_type(type()); }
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
    [[nodiscard]] std::optional<Vicinity> vicinity(const Labeling& task, std::optional<Index> reach,
                                                   std::vector<Vertex>& numbers) const {
        const Index all = base_->graph().vertex_count();
        if (!pending_ || pending_->built || !reach || !task.edge_widths.empty() ||
            pending_->spent > all || std::ssize(numbers) > all / 8) {
            return std::nullopt;
        }
        for (Vertex& number : numbers) {
            number = edits().lasting_number(target(), number);
        }
        auto around = find_vicinity(edits(), target(), numbers, *reach, all / 8,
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

    std::shared_ptr<const Served> base_;
    std::shared_ptr<Pending> pending_;  // the updates since, if there are any
};

}  // namespace hgnn::detail
