// The input vectors of a graph's vertices.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/core/parallel.hpp"
#include "hgnn/graph/feature_matrix.hpp"
#include "hgnn/graph/hetero_graph.hpp"

namespace hgnn {

/// By the name of a column that has too many categories for a feature each: which of them each
/// vertex has.
using CategoryColumns = std::map<std::string, Relation<>, std::less<>>;

/// The width of the features of each edge type that has some.
using EdgeWidths = std::map<std::string, Index, std::less<>>;

/// What is known of the edges of one type, beside their weights. Each member has a row for each
/// entry of HeteroGraph::edges along the type's direction, or is empty.
struct EdgeFeatures {
    Matrix<float> values{};
    std::vector<float> ages{};  ///< log(1 + days), or of plain times
};

/// One matrix per vertex type, with a row per vertex and its own width. Every value is finite.
/// Copies share their matrices, and so are cheap.
template <Real Scalar>
class Features {
public:
    /// Every type starts with width 0, which means that it has no features.
    explicit Features(const HeteroGraph& graph) : schema_(graph.schema()) {
        for (Index type = 0; type < schema_.vertex_type_count(); ++type) {
            matrices_.push_back(std::make_shared<detail::FeatureMatrix<Scalar>>(
                Matrix<Scalar>(graph.vertex_count(type), 0)));
            derived_.emplace_back();
            categories_.emplace_back();
        }
    }

    /// The same numbers in the other precision.
    template <Real Other>
    explicit Features(const Features<Other>& other)
        : schema_(other.schema_),
          derived_(other.derived_),
          categories_(other.categories_),
          edges_(other.edges_) {
        for (Index type = 0; type < other.types(); ++type) {
            matrices_.push_back(std::make_shared<detail::FeatureMatrix<Scalar>>(
                Matrix<Scalar>(other[type].template cast<Scalar>())));
        }
    }

    /// `derived` lists the vertices whose rows came from their neighbours, and not from the data.
    /// A Predictor derives those again when the graph changes.
    void set(Index type, Matrix<Scalar> values, std::vector<Vertex> derived = {}) {
        const Index rows = values.rows();
        require_rows(type, rows);
        const std::string& name = schema_.vertex_types()[type];
        detail::parallel_rows(rows, values.cols(), [&](Index row) {
            detail::require((values.row(row) * 0).sum() == 0, "the features of '", name,
                            "' are not finite (NaN or infinity) in row ", row);
        });
        for (const Vertex vertex : derived) {
            detail::require_in_range(vertex, rows, "vertex");
        }
        store(type, detail::FeatureMatrix<Scalar>(std::move(values)));
        std::ranges::sort(derived);
        derived_[type] = std::move(derived);
    }
    void set(std::string_view type, Matrix<Scalar> values) {
        set(schema_.vertex_type(type), std::move(values));
    }

    /// The same from the entries that are not zero. A wide and nearly empty matrix is then held in
    /// full only once operator[] is asked for it, which a model that projects it never does.
    void set_nonzeros(Index type, Relation<Weighted<Scalar>> entries) {
        require_rows(type, entries.rows());
        for (Index at = 0; at < entries.entries(); ++at) {
            detail::require(std::isfinite(entries.value(at)), "the features of '",
                            schema_.vertex_types()[type], "' are not finite (NaN or infinity)");
        }
        store(type, detail::FeatureMatrix<Scalar>(std::move(entries)));
        derived_[type].clear();
    }

    /// `members` is the vertices of the type x the categories of the column.
    void set_categories(std::string_view type, const std::string& column, Relation<> members) {
        const Index rows = stored(schema_.vertex_type(type)).rows();
        detail::require(members.rows() == rows, "shape mismatch: the column '", column, "' has ",
                        members.rows(), " rows for ", rows, " vertices");
        categories_[schema_.vertex_type(type)].insert_or_assign(column, std::move(members));
    }

    void set_edges(Index edge_type, EdgeFeatures own) {
        detail::require_in_range(edge_type, schema_.edge_type_count(), "edge type");
        detail::require(
            own.values.allFinite() &&
                std::ranges::all_of(own.ages, [](float age) { return std::isfinite(age); }),
            "the features of '", schema_.edge_types()[edge_type].name,
            "' are not finite (NaN or infinity)");
        edges_[edge_type] = std::make_shared<const EdgeFeatures>(std::move(own));
    }
    [[nodiscard]] const EdgeFeatures& of_edges(Index edge_type) const {
        static const EdgeFeatures none;
        const auto found = edges_.find(edge_type);
        return found != edges_.end() ? *found->second : none;
    }

    [[nodiscard]] const Matrix<Scalar>& operator[](Index type) const { return stored(type).full(); }
    [[nodiscard]] const Matrix<Scalar>& operator[](std::string_view type) const {
        return (*this)[schema_.vertex_type(type)];
    }

    /// The same matrix as a relation if it is wide and nearly all zero, as words are; else null.
    [[nodiscard]] const Relation<Weighted<Scalar>>* nonzeros(Index type) const {
        return stored(type).nonzeros();
    }

    [[nodiscard]] const std::vector<Vertex>& derived(std::string_view type) const {
        return derived_[schema_.vertex_type(type)];
    }

    [[nodiscard]] const CategoryColumns& categories(std::string_view type) const {
        return categories_[schema_.vertex_type(type)];
    }

    [[nodiscard]] Index types() const { return std::ssize(matrices_); }

    [[nodiscard]] Index width(Index type) const { return stored(type).cols(); }
    [[nodiscard]] std::vector<Index> widths() const {
        std::vector<Index> all;
        all.reserve(matrices_.size());
        for (const auto& matrix : matrices_) {
            all.push_back(matrix->cols());
        }
        return all;
    }

    /// Throws unless there is one row for each vertex of `graph`.
    void check(const HeteroGraph& graph) const {
        detail::require(schema_.vertex_types() == graph.schema().vertex_types(),
                        "the features are for the vertex types of another graph");
        for (Index type = 0; type < types(); ++type) {
            detail::require(matrices_[type]->rows() == graph.vertex_count(type),
                            "shape mismatch: the features of '", schema_.vertex_types()[type],
                            "' have ", matrices_[type]->rows(), " rows for ",
                            graph.vertex_count(type), " vertices");
        }
    }

    /// Whether one is a copy of the other, and neither has been set since.
    [[nodiscard]] bool shares_matrices(const Features& other) const {
        return matrices_ == other.matrices_ && edges_ == other.edges_;
    }

private:
    template <Real>
    friend class Features;

    [[nodiscard]] const detail::FeatureMatrix<Scalar>& stored(Index type) const {
        detail::require_in_range(type, types(), "vertex type");
        return *matrices_[type];
    }

    void require_rows(Index type, Index rows) const {
        detail::require(rows == stored(type).rows(), "shape mismatch: the features of '",
                        schema_.vertex_types()[type], "' have ", rows, " rows for ",
                        stored(type).rows(), " vertices");
    }

    /// In place unless a copy shares the old matrix, so that references to it stay good.
    void store(Index type, detail::FeatureMatrix<Scalar> matrix) {
        if (matrices_[type].use_count() == 1) {
            *matrices_[type] = std::move(matrix);
        } else {
            matrices_[type] = std::make_shared<detail::FeatureMatrix<Scalar>>(std::move(matrix));
        }
    }

    Schema schema_;
    std::vector<std::shared_ptr<detail::FeatureMatrix<Scalar>>> matrices_;
    std::vector<std::vector<Vertex>> derived_;
    std::vector<CategoryColumns> categories_;
    std::map<Index, std::shared_ptr<const EdgeFeatures>> edges_;
};

}  // namespace hgnn
