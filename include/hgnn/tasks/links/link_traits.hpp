// Brings columns to the link models, all of which read edges.
//
// A categorical column of a vertex type becomes edges, "film [has]", to vertices such as
// "genre=drama". So a vertex that has nothing but attributes can be reached. A feature of an edge
// type becomes a second type, "rates [high stars]", with the edges that have it. The encoding alone
// decides which types there are, so new data has the same.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/graph/dataset.hpp"
#include "hgnn/graph/graph_builder.hpp"
#include "hgnn/graph/link_graph.hpp"

namespace hgnn::detail {

inline std::string attribute_edges(const std::string& type) {
    return edge_type_name(type) + " [has]";
}

/// Calls visit(column, id) for each attribute in a row of features. coded(column) gives those of a
/// column with codes.
template <Real Scalar>
void for_each_attribute(std::span<const ColumnEncoding> columns, const Scalar* row,
                        const std::function<std::vector<Vertex>(const std::string&)>& coded,
                        const std::function<void(const std::string&, const std::string&)>& visit) {
    for (const ColumnEncoding& column : columns) {
        std::vector<Vertex> own = column.categorical && column.code_width > 0
                                      ? coded(column.name)
                                      : std::vector<Vertex>();
        for (Vertex n = 0; column.code_width == 0 && n < std::ssize(column.categories); ++n) {
            own.insert(own.end(), row[n] != 0 ? 1 : 0, n);
        }
        for (const Vertex category : own) {
            visit(column.name, column.name + '=' + column.categories[category]);
        }
        row += column.width();
    }
}

/// The names of the marks of an edge type, each with its feature. They are the first few of: a
/// number above its mean, and each but the first of a few categories.
inline std::vector<std::pair<std::string, Index>> marks_of(
    const std::string& type, std::span<const ColumnEncoding> columns) {
    constexpr Index most = 3;
    std::vector<std::pair<std::string, Index>> marks;
    const auto add = [&](const std::string& what, Index feature) {
        marks.emplace_back(edge_type_name(concat(type, " [", what, ']')), feature);
    };
    for (Index first = 0; const ColumnEncoding& column : columns) {
        if (!column.categorical && column.means.empty() && !column.date) {
            add("high " + column.name, first);
        }
        const Index kinds = std::ssize(column.categories);
        for (Index n = kinds > 1 ? 1 : 0; n < kinds && kinds <= most + 1 && column.code_width == 0;
             ++n) {
            add(column.name + '=' + column.categories[n], first + n);
        }
        first += column.width();
    }
    marks.resize(std::min(std::ssize(marks), most));
    return marks;
}

/// A pair has a mark if the feature's sum over its rows is above 0.
template <Real Scalar>
void add_marks(GraphBuilder& builder, const FeatureEncoding& encoding,
               const EdgeTables<Scalar>& tables) {
    const Schema schema = builder.schema();
    for (const EdgeType& ends : schema.edge_types()) {
        const auto columns = encoding.find(edge_encoding_key(ends.name));
        const auto table = tables.find(ends.name);
        if (columns == encoding.end() || table == tables.end()) {
            continue;
        }
        const EdgeRows<Scalar>& rows = table->second;
        for (const auto& [name, feature] : marks_of(ends.name, columns->second)) {
            const Index type = builder.add_edge_type(
                name, schema.vertex_types()[ends.from], schema.vertex_types()[ends.to],
                {.symmetric = ends.symmetric, .one_way = ends.one_way});
            std::vector<typename Relation<Weighted<Scalar>>::Entry> terms(
                feature < rows.features.cols() ? rows.from.size() : 0);
            for (Index n = 0; n < std::ssize(terms); ++n) {
                terms[n] = {rows.from[n], rows.to[n], rows.features(n, feature)};
            }
            const Relation<Weighted<Scalar>> sums(builder.ids(ends.from).size(),
                                                  builder.ids(ends.to).size(), terms);
            for (Vertex from = 0; from < sums.rows(); ++from) {
                sums.for_each_in_row(from, [&](Index to, Scalar sum) {
                    if (sum > 0) {
                        builder.add_edge(type, from, static_cast<Vertex>(to));
                    }
                });
            }
        }
    }
}

/// The rows for which wanted(n) holds.
template <Real Scalar>
EdgeRows<Scalar> some_rows(const EdgeRows<Scalar>& all, const std::function<bool(Index)>& wanted) {
    EdgeRows<Scalar> rows{.features = Matrix<Scalar>(std::ssize(all.from), all.features.cols())};
    for (Index n = 0; n < std::ssize(all.from); ++n) {
        if (wanted(n)) {
            rows.features.row(std::ssize(rows.from)) = all.features.row(n);
            rows.from.push_back(all.from[n]);
            rows.to.push_back(all.to[n]);
            if (!all.times.empty()) {
                rows.times.push_back(all.times[n]);
            }
            if (!all.weights.empty()) {
                rows.weights.push_back(all.weights[n]);
            }
        }
    }
    rows.features.conservativeResize(std::ssize(rows.from), Eigen::NoChange);
    return rows;
}

/// `numbers` are those of the type's vertices in the builder, or -1.
template <Real Scalar>
void add_attributes(const Dataset<Scalar>& data, GraphBuilder& builder, const std::string& type,
                    std::span<const Vertex> numbers) {
    const auto columns = data.encoding.find(type);
    if (columns == data.encoding.end() ||
        std::ranges::none_of(columns->second, &ColumnEncoding::categorical)) {
        return;
    }
    const Index edges = builder.add_edge_type(attribute_edges(type), type, type + " attribute");
    const Index attributes = builder.schema().vertex_type(type + " attribute");
    std::vector<Vertex> kept = first_vertices(std::ssize(numbers));
    std::erase_if(kept, [&](Vertex vertex) {
        return numbers[vertex] < 0 ||
               std::ranges::binary_search(data.features.derived(type), vertex);
    });
    std::ranges::sort(kept, {}, [&](Vertex vertex) { return numbers[vertex]; });
    const CategoryColumns& coded = data.features.categories(type);
    const auto late = data.timeline ? &data.timeline->late_columns : nullptr;
    for (const Vertex vertex : kept) {
        for_each_attribute(
            columns->second, row_data(data.features[type], vertex),
            [&](const std::string& column) {
                // The list of a coded column has no times.
                const bool known =
                    coded.contains(column) && (late == nullptr || !late->contains(type));
                const auto own = known ? coded.at(column).row(vertex) : std::span<const Vertex>();
                return std::vector(own.begin(), own.end());
            },
            [&](const std::string& /*column*/, const std::string& id) {
                builder.add_edge(edges, numbers[vertex], builder.add_vertex(attributes, id));
            });
    }
}

}  // namespace hgnn::detail
