// The input vectors of a graph's vertices.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/graph/hetero_graph.hpp"

namespace hgnn {

/// By the name of a column that has too many categories for a feature each: which of them each
/// vertex has.
using CategoryColumns = std::map<std::string, Relation<>, std::less<>>;

/// One matrix per vertex type, with a row per vertex and its own width. Every value is finite.
template <Real Scalar>
class Features {
public:
    /// Every type starts with width 0, which means that it has no features.
    explicit Features(const HeteroGraph& graph) : schema_(graph.schema()) {
        for (Index type = 0; type < schema_.vertex_type_count(); ++type) {
            matrices_.emplace_back(graph.vertex_count(type), 0);
            nonzeros_.emplace_back();
            derived_.emplace_back();
            categories_.emplace_back();
        }
    }

    /// `derived` lists the vertices whose rows came from their neighbours, and not from the data.
    /// A Predictor derives those again when the graph changes.
    void set(Index type, Matrix<Scalar> values, std::vector<Vertex> derived = {}) {
        const Index rows = (*this)[type].rows();
        const std::string& name = schema_.vertex_types()[type];
        detail::require(values.rows() == rows, "shape mismatch: the features of '", name, "' have ",
                        values.rows(), " rows for ", rows, " vertices");
        for (Index row = 0; row < rows; ++row) {
            detail::require(values.row(row).allFinite(), "the features of '", name,
                            "' are not finite (NaN or infinity) in row ", row);
        }
        for (const Vertex vertex : derived) {
            detail::require_in_range(vertex, rows, "vertex");
        }
        nonzeros_[type] = list_nonzeros(values);
        matrices_[type] = std::move(values);
        derived_[type] = std::move(derived);
    }
    void set(std::string_view type, Matrix<Scalar> values) {
        set(schema_.vertex_type(type), std::move(values));
    }

    /// `members` is the vertices of the type x the categories of the column.
    void set_categories(std::string_view type, const std::string& column, Relation<> members) {
        detail::require(members.rows() == (*this)[type].rows(), "shape mismatch: the column '",
                        column, "' has ", members.rows(), " rows for ", (*this)[type].rows(),
                        " vertices");
        categories_[schema_.vertex_type(type)].insert_or_assign(column, std::move(members));
    }

    [[nodiscard]] const Matrix<Scalar>& operator[](Index type) const {
        detail::require_in_range(type, types(), "vertex type");
        return matrices_[type];
    }
    [[nodiscard]] const Matrix<Scalar>& operator[](std::string_view type) const {
        return matrices_[schema_.vertex_type(type)];
    }

    /// The same matrix as a relation if it is wide and nearly all zero, as words are; else null.
    [[nodiscard]] const Relation<Weighted<Scalar>>* nonzeros(Index type) const {
        detail::require_in_range(type, types(), "vertex type");
        return nonzeros_[type].get();
    }

    [[nodiscard]] const std::vector<Vertex>& derived(std::string_view type) const {
        return derived_[schema_.vertex_type(type)];
    }

    [[nodiscard]] const CategoryColumns& categories(std::string_view type) const {
        return categories_[schema_.vertex_type(type)];
    }

    [[nodiscard]] Index types() const { return std::ssize(matrices_); }

    [[nodiscard]] std::vector<Index> widths() const {
        std::vector<Index> all;
        all.reserve(matrices_.size());
        for (const auto& matrix : matrices_) {
            all.push_back(matrix.cols());
        }
        return all;
    }

    /// Throws unless there is one row for each vertex of `graph`.
    void check(const HeteroGraph& graph) const {
        detail::require(schema_.vertex_types() == graph.schema().vertex_types(),
                        "the features are for the vertex types of another graph");
        for (Index type = 0; type < types(); ++type) {
            detail::require(matrices_[type].rows() == graph.vertex_count(type),
                            "shape mismatch: the features of '", schema_.vertex_types()[type],
                            "' have ", matrices_[type].rows(), " rows for ",
                            graph.vertex_count(type), " vertices");
        }
    }

private:
    using Nonzeros = std::shared_ptr<const Relation<Weighted<Scalar>>>;

    static Nonzeros list_nonzeros(const Matrix<Scalar>& values) {
        constexpr Index narrowest = 256;
        constexpr Index sparsity = 16;
        Index left = values.cols() >= narrowest ? values.size() / sparsity : -1;
        for (Index row = 0; row < values.rows() && left >= 0; ++row) {
            left -= (values.row(row).array() != 0).count();
        }
        if (left < 0) {
            return nullptr;
        }
        return std::make_shared<const Relation<Weighted<Scalar>>>(
            detail::build_rows<Weighted<Scalar>, Vertex>(
                values.rows(), values.cols(), [&](Index i, auto emit) {
                    const Scalar* row = detail::row_data(values, i);
                    for (Index j = 0; j < values.cols(); ++j) {
                        if (row[j] != 0) {
                            emit(j, row[j]);
                        }
                    }
                }));
    }

    Schema schema_;
    std::vector<Matrix<Scalar>> matrices_;
    std::vector<Nonzeros> nonzeros_;
    std::vector<std::vector<Vertex>> derived_;
    std::vector<CategoryColumns> categories_;
};

}  // namespace hgnn
