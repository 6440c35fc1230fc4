// The known classes of some vertices of one type.
#pragma once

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
    Labels(const HeteroGraph& graph, std::string type, std::vector<std::string> class_names,
           const std::vector<Relation<>::Entry>& pairs, const LabelOptions& options = {})
        : type_(std::move(type)),
          class_names_(std::move(class_names)),
          multi_label_(options.multi_label) {
        for (const auto& pair : pairs) {
            detail::require_in_range(pair.row, graph.vertex_count(type_), "labelled vertex");
            detail::require_in_range(pair.column, classes(), "class");
        }
        membership_ = Relation<>(graph.vertex_count(type_), classes(), pairs);
        for (Vertex vertex = 0; vertex < membership_.rows(); ++vertex) {
            if (of(vertex).size() > 1 && !multi_label_) {
                detail::fail(type_, " '", graph.ids(graph.schema().vertex_type(type_))[vertex],
                             "' has several classes, but the labels are not multi-label");
            }
            if (!of(vertex).empty()) {
                labelled_.push_back(vertex);
            }
        }
    }

    [[nodiscard]] const std::string& type() const { return type_; }
    [[nodiscard]] Index classes() const { return std::ssize(class_names_); }
    [[nodiscard]] const std::vector<std::string>& class_names() const { return class_names_; }
    [[nodiscard]] bool multi_label() const { return multi_label_; }

    /// The vertices that have a class, ascending.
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
    std::string type_;
    std::vector<std::string> class_names_;
    bool multi_label_ = false;
    Relation<> membership_;
    std::vector<Vertex> labelled_;
};

/// Which labelled vertices, or graphs, train a model, choose among its epochs, and score it.
struct Split {
    std::vector<Vertex> train{};
    std::vector<Vertex> validation{};
    std::vector<Vertex> test{};

    bool operator==(const Split&) const = default;
};

}  // namespace hgnn
