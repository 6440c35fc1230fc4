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

/// It refers to the data.
template <Real Scalar>
class LinkTraits {
public:
    explicit LinkTraits(const Dataset<Scalar>& data) : data_(&data) {
        const Schema& schema = data.graph.schema();
        // With times, a pair's rows go on into the future.
        for (Index type = 0;
             type < schema.edge_type_count() && !data.timeline && !data.earlier_rules; ++type) {
            find_marks(type);
        }
    }

    /// `numbers` are those of the data's vertices in the builder, by type, or -1. keep(type,
    /// position) tells the edges that it has.
    void add_to(GraphBuilder& builder, const std::vector<std::vector<Vertex>>& numbers,
                const std::function<bool(Index, Index)>& keep) const {
        const Schema& schema = data_->graph.schema();
        for (const Mark& mark : marks_) {
            const EdgeType& ends = schema.edge_types()[mark.type];
            const Index own = builder.add_edge_type(
                mark.name, schema.vertex_types()[ends.from], schema.vertex_types()[ends.to],
                {.symmetric = ends.symmetric, .one_way = ends.one_way});
            const Relation<>& edges = data_->graph.edges({mark.type, false});
            for (Vertex from = 0; from < edges.rows(); ++from) {
                for (Index at = edges.offsets()[from]; at < edges.offsets()[from + 1]; ++at) {
                    if (mark.sums[at] > 0 && keep(mark.type, at)) {
                        builder.add_edge(own, numbers[ends.from][from],
                                         numbers[ends.to][edges.columns()[at]]);
                    }
                }
            }
        }
        for (Index type = 0; type < schema.vertex_type_count() && !data_->earlier_rules; ++type) {
            add_attributes(builder, schema.vertex_types()[type], numbers[type]);
        }
    }

private:
    struct Mark {
        Index type = 0;
        std::string name{};
        std::vector<Scalar> sums{};  // by edge: of the feature over its rows
    };

    /// The first few of: a number above its mean, and each but the first of a few categories.
    void find_marks(Index type) {
        constexpr Index most = 3;
        const EdgeType& ends = data_->graph.schema().edge_types()[type];
        const auto columns = data_->encoding.find(edge_encoding_key(ends.name));
        const auto rows = data_->edge_tables.find(ends.name);
        if (columns == data_->encoding.end() || rows == data_->edge_tables.end()) {
            return;
        }
        Index count = 0;
        const auto add = [&](const std::string& what, Index at) {
            if (at < rows->second.features.cols() && count++ < most) {
                marks_.push_back({type, edge_type_name(concat(ends.name, " [", what, ']')),
                                  sums_by_edge(type, rows->second, at)});
            }
        };
        for (Index first = 0; const ColumnEncoding& column : columns->second) {
            if (!column.categorical && column.means.empty() && !column.date) {
                add("high " + column.name, first);
            }
            const Index kinds = std::ssize(column.categories);
            for (Index n = kinds > 1 ? 1 : 0;
                 n < kinds && kinds <= most + 1 && column.code_width == 0; ++n) {
                add(column.name + '=' + column.categories[n], first + n);
            }
            first += column.width();
        }
    }

    [[nodiscard]] std::vector<Scalar> sums_by_edge(Index type, const EdgeRows<Scalar>& rows,
                                                   Index at) const {
        const Relation<>& edges = data_->graph.edges({type, false});
        std::vector<Scalar> sums(edges.entries());
        for (std::size_t n = 0; n < rows.from.size(); ++n) {
            const auto row = edges.row(rows.from[n]);
            sums[edges.offsets()[rows.from[n]] +
                 (std::ranges::lower_bound(row, rows.to[n]) - row.begin())] +=
                rows.features(static_cast<Index>(n), at);
        }
        return sums;
    }

    void add_attributes(GraphBuilder& builder, const std::string& type,
                        std::span<const Vertex> numbers) const {
        const auto columns = data_->encoding.find(type);
        if (columns == data_->encoding.end() ||
            std::ranges::none_of(columns->second, &ColumnEncoding::categorical)) {
            return;
        }
        const Index edges = builder.add_edge_type(attribute_edges(type), type, type + " attribute");
        const Index attributes = builder.schema().vertex_type(type + " attribute");
        std::vector<Vertex> kept = first_vertices(std::ssize(numbers));
        std::erase_if(kept, [&](Vertex vertex) {
            return numbers[vertex] < 0 ||
                   std::ranges::binary_search(data_->features.derived(type), vertex);
        });
        std::ranges::sort(kept, {}, [&](Vertex vertex) { return numbers[vertex]; });
        const CategoryColumns& coded = data_->features.categories(type);
        const auto late = data_->timeline ? &data_->timeline->late_columns : nullptr;
        for (const Vertex vertex : kept) {
            for_each_attribute(
                columns->second, row_data(data_->features[type], vertex),
                [&](const std::string& column) {
                    // The list of a coded column has no times.
                    const bool known =
                        coded.contains(column) && (late == nullptr || !late->contains(type));
                    const auto own =
                        known ? coded.at(column).row(vertex) : std::span<const Vertex>();
                    return std::vector(own.begin(), own.end());
                },
                [&](const std::string& /*column*/, const std::string& id) {
                    builder.add_edge(edges, numbers[vertex], builder.add_vertex(attributes, id));
                });
        }
    }

    const Dataset<Scalar>* data_;
    std::vector<Mark> marks_;
};

}  // namespace hgnn::detail
