// The labels that a model may read as input.
#pragma once

#include <span>
#include <utility>
#include <vector>

#include "hgnn/graph/features.hpp"
#include "hgnn/graph/labels.hpp"

namespace hgnn {

/// The classes of the training vertices. They go by id, so they serve a graph that has changed.
class KnownLabels {
public:
    KnownLabels() = default;

    /// Row n of `classes`, and of each of `categories`, belongs to ids[n].
    KnownLabels(IdTable ids, Relation<> classes, CategoryColumns categories = {})
        : ids_(std::move(ids)), classes_(std::move(classes)), categories_(std::move(categories)) {
        detail::require(ids_.size() == classes_.rows(), "shape mismatch: ", classes_.rows(),
                        " known labels for ", ids_.size(), " distinct ids");
        for (const auto& [column, members] : categories_) {
            detail::require(members.rows() == ids_.size(), "shape mismatch: the column '", column,
                            "' has ", members.rows(), " rows for ", ids_.size(), " known labels");
        }
    }

    /// Reads the labels of `vertices`, and no others. `categories` is that of the labelled type.
    KnownLabels(const HeteroGraph& graph, const Labels& labels, std::span<const Vertex> vertices,
                const CategoryColumns& categories = {})
        : KnownLabels(ids_of(graph, labels, vertices), labels.targets(vertices)) {
        for (const auto& [column, members] : categories) {
            categories_.emplace(column, select_rows(members, vertices));
        }
    }

    /// For numeric labels, which have no classes: one for each id, on the scale of a model's
    /// outputs.
    void set_numbers(std::vector<double> numbers) {
        detail::require(numbers.empty() || std::ssize(numbers) == ids_.size(),
                        "shape mismatch: ", numbers.size(), " known numbers for ", ids_.size(),
                        " ids");
        numbers_ = std::move(numbers);
    }

    [[nodiscard]] const std::vector<double>& numbers() const { return numbers_; }
    /// The width of the output of a model that reads these labels.
    [[nodiscard]] Index outputs() const { return numbers_.empty() ? classes_.cols() : 1; }
    [[nodiscard]] const IdTable& ids() const { return ids_; }
    [[nodiscard]] const Relation<>& classes() const { return classes_; }
    /// Those of the known vertices, which still inform a graph that has lost them.
    [[nodiscard]] const CategoryColumns& categories() const { return categories_; }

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
    CategoryColumns categories_;
    std::vector<double> numbers_;
};

}  // namespace hgnn
