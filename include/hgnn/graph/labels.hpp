// The known classes, or numbers, of some vertices of one type.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/core/algebra.hpp"
#include "hgnn/core/relation.hpp"
#include "hgnn/graph/hetero_graph.hpp"

namespace hgnn {

struct LabelOptions {
    bool multi_label = false;  ///< a vertex may have several classes
};

/// Labels are a relation from vertices to classes; a vertex with an empty row is unlabelled.
///
///     const Labels labels(graph, "author", {"databases", "learning"}, {{0, 1}, {4, 0}});
class Labels {
public:
    /// No labels, and no labelled type.
    Labels() = default;

    /// `pairs` lists (vertex, class).
    Labels(const HeteroGraph& graph, const std::string& type, std::vector<std::string> class_names,
           const std::vector<Relation<>::Entry>& pairs, const LabelOptions& options = {})
        : Labels(of_classes(type, graph.vertex_count(type), std::move(class_names), pairs,
                            {.multi_label = true})) {
        multi_label_ = options.multi_label;
        require_one_class(
            [&](Vertex vertex) { return graph.ids(graph.schema().vertex_type(type_))[vertex]; });
    }

    /// The same for so many rows, which need not be vertices.
    static Labels of_classes(std::string type, Index rows, std::vector<std::string> class_names,
                             const std::vector<Relation<>::Entry>& pairs,
                             const LabelOptions& options = {}) {
        Labels labels;
        labels.type_ = std::move(type);
        labels.class_names_ = std::move(class_names);
        labels.multi_label_ = options.multi_label;
        for (const auto& pair : pairs) {
            detail::require_in_range(pair.row, rows, "labelled vertex");
            detail::require_in_range(pair.column, labels.classes(), "class");
        }
        labels.membership_ = Relation<>(rows, labels.classes(), pairs);
        labels.list_labelled();
        labels.require_one_class([](Vertex row) { return row; });
        return labels;
    }

    /// A number for each row, which is NaN where it is not known. There are no classes then.
    static Labels of_numbers(std::string type, std::vector<double> values) {
        detail::require(
            std::ranges::none_of(values, [](double value) { return std::isinf(value); }),
            "a label must not be infinite");
        Labels labels = of_classes(std::move(type), std::ssize(values), {}, {});
        labels.numeric_ = true;
        labels.values_ = std::move(values);
        labels.list_labelled();
        return labels;
    }

    [[nodiscard]] const std::string& type() const { return type_; }
    [[nodiscard]] Index classes() const { return std::ssize(class_names_); }
    [[nodiscard]] const std::vector<std::string>& class_names() const { return class_names_; }
    [[nodiscard]] bool multi_label() const { return multi_label_; }

    [[nodiscard]] bool numeric() const { return numeric_; }
    /// The width of a model's output: one for each class, or one for a number.
    [[nodiscard]] Index outputs() const { return numeric_ ? 1 : classes(); }
    [[nodiscard]] Index rows() const { return membership_.rows(); }

    [[nodiscard]] bool has(Vertex vertex) const {
        return !of(vertex).empty() || (numeric_ && !std::isnan(values_[vertex]));
    }

    /// The numbers of these vertices.
    [[nodiscard]] std::vector<double> values(std::span<const Vertex> vertices) const {
        std::vector<double> chosen(vertices.size());
        std::ranges::transform(vertices, chosen.begin(), [&](Vertex vertex) {
            detail::require_in_range(vertex, std::ssize(values_), "vertex");
            return values_[vertex];
        });
        return chosen;
    }

    /// The labels of these rows, as rows 0, 1 and so on.
    [[nodiscard]] Labels select(std::span<const Vertex> rows) const {
        Labels chosen = numeric_ ? of_numbers(type_, values(rows))
                                 : of_classes(type_, 0, class_names_, {}, {multi_label_});
        if (!numeric_) {
            chosen.membership_ = targets(rows);
            chosen.list_labelled();
        }
        return chosen;
    }

    /// The vertices that have a label, ascending.
    [[nodiscard]] const std::vector<Vertex>& labelled() const { return labelled_; }

    /// The classes of one vertex, ascending.
    [[nodiscard]] std::span<const Vertex> of(Vertex vertex) const {
        return membership_.row(vertex);
    }

    /// A relation whose row n holds the classes of vertices[n].
    [[nodiscard]] Relation<> targets(std::span<const Vertex> vertices) const {
        return select_rows(membership_, vertices);
    }

    /// Throws unless the labels fit the vertices of `graph`.
    void check(const HeteroGraph& graph) const {
        detail::require(membership_.rows() == graph.vertex_count(type_),
                        "shape mismatch: the labels are for ", membership_.rows(),
                        " vertices of type '", type_, "' and the graph has ",
                        graph.vertex_count(type_));
    }

private:
    void list_labelled() {
        for (Vertex vertex = 0; vertex < rows(); ++vertex) {
            if (has(vertex)) {
                labelled_.push_back(vertex);
            }
        }
    }

    void require_one_class(const auto& name_of) const {
        for (const Vertex vertex : labelled_) {
            if (of(vertex).size() > 1 && !multi_label_) {
                detail::fail(type_, " '", name_of(vertex),
                             "' has several classes, but the labels are not multi-label");
            }
        }
    }

    std::string type_;
    std::vector<std::string> class_names_;
    bool multi_label_ = false;
    Relation<> membership_;
    std::vector<Vertex> labelled_;
    bool numeric_ = false;
    std::vector<double> values_;
};

/// Which labelled vertices, or graphs, train a model, choose among its epochs, and score it.
struct Split {
    std::vector<Vertex> train{};
    std::vector<Vertex> validation{};
    std::vector<Vertex> test{};

    bool operator==(const Split&) const = default;
};

}  // namespace hgnn
