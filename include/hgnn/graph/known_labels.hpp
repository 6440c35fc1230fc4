// The labels that a model may read as input.
#pragma once

#include <span>
#include <utility>

#include "hgnn/graph/labels.hpp"

namespace hgnn {

/// The classes of the training vertices. They go by id, so they serve a graph that has changed.
class KnownLabels {
public:
    KnownLabels() = default;

    /// Row n of `classes` belongs to ids[n].
    KnownLabels(IdTable ids, Relation<> classes)
        : ids_(std::move(ids)), classes_(std::move(classes)) {
        detail::require(ids_.size() == classes_.rows(), "shape mismatch: ", classes_.rows(),
                        " known labels for ", ids_.size(), " distinct ids");
    }

    /// Reads the labels of `vertices`, and no others.
    KnownLabels(const HeteroGraph& graph, const Labels& labels, std::span<const Vertex> vertices)
        : KnownLabels(ids_of(graph, labels, vertices), labels.targets(vertices)) {}

    [[nodiscard]] const IdTable& ids() const { return ids_; }
    [[nodiscard]] const Relation<>& classes() const { return classes_; }

private:
    static IdTable ids_of(const HeteroGraph& graph, const Labels& labels,
                          std::span<const Vertex> vertices) {
        const IdTable& all = graph.ids(graph.schema().vertex_type(labels.type()));
        IdTable ids;
        for (const Vertex vertex : vertices) {
            detail::require_in_range(vertex, all.size(), "vertex");
            ids.add(all[vertex]);
        }
        return ids;
    }

    IdTable ids_;
    Relation<> classes_;
};

}  // namespace hgnn
