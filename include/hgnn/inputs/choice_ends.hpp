// One end of a list's pairs in a data set: its vertices, their features and their traits, as of any
// time.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/inputs/list_shape.hpp"
#include "hgnn/inputs/short_lists.hpp"
#include "hgnn/time/history.hpp"

namespace hgnn::detail {

/// Places vertices in the order of their ids. Their numbers depend on later rows too, so those must
/// break no tie and order no sum.
struct IdOrder {
    explicit IdOrder(const IdTable& table)
        : ids(&table), vertices(first_vertices(table.size())), places(table.size()) {
        std::ranges::sort(vertices, {}, [&](Vertex vertex) { return table[vertex]; });
        for (Vertex place = 0; const Vertex vertex : vertices) {
            places[vertex] = place++;
        }
    }

    [[nodiscard]] Index size() const { return std::ssize(vertices); }
    [[nodiscard]] std::string_view id(Vertex place) const { return (*ids)[vertices[place]]; }

    const IdTable* ids;
    std::vector<Vertex> vertices;  ///< by place
    std::vector<Vertex> places;    ///< by vertex
};

inline std::optional<Step> step_named(const Schema& schema, std::string_view name) {
    for (const Step step : schema.steps()) {
        if (schema.name(step) == name) {
            return step;
        }
    }
    return std::nullopt;
}

/// The features under a key of the encoding, of vertices or of edges. It refers to the data.
class TimedCells {
public:
    TimedCells(const Dataset<float>& data, const std::string& key) {
        if (data.graph.schema().has_vertex_type(key)) {
            matrix_ = &data.features[key];
        }
        for (const auto& [name, rows] : data.edge_tables) {
            matrix_ = edge_encoding_key(name) == key ? &rows.features : matrix_;
        }
        if (const auto found = data.encoding.find(key);
            found != data.encoding.end() && matrix_ != nullptr) {
            columns = found->second;
        }
        const auto& late = data.timeline.value().late_columns;
        if (const auto found = late.find(key); found != late.end()) {
            late_ = found->second;
        }
    }

    [[nodiscard]] Index width() const { return matrix_ != nullptr ? matrix_->cols() : 0; }

    [[nodiscard]] bool is_known(Vertex row, Index at, Time time) const {
        return row >= 0 && at < width() &&
               std::ranges::none_of(
                   late_,
                   [&](const LateColumn& column) {
                       return at >= column.first && at < column.first + column.width &&
                              column.times[row] >= time;
                   });
    }

    /// 0 until it is known.
    [[nodiscard]] float operator()(Vertex row, Index at, Time time) const {
        return is_known(row, at, time) ? (*matrix_)(row, at) : 0;
    }

    std::span<const ColumnEncoding> columns;

private:
    const Matrix<float>* matrix_ = nullptr;
    std::span<const LateColumn> late_;
};

/// It refers to the data and the history. Vertices go by their places in `order`.
class ChoiceEnd {
public:
    /// A vertex has at most so many of one trait.
    static constexpr Index most_groups = 16;

    struct Trait {
        std::string name{};
        const ColumnEncoding* column = nullptr;
        Index first = 0;        ///< of that column's features
        Lists<Vertex> fixed{};  ///< and its categories, by place
        std::optional<Step> step{};
        std::optional<IdOrder> ends{};  ///< of that step
        bool neighbours = false;        ///< the step leads to this very type

        [[nodiscard]] Index groups() const {
            return ends ? ends->size() : (column != nullptr ? std::ssize(column->categories) : 0);
        }
        [[nodiscard]] std::string group_name(Vertex group) const {
            return ends ? std::string(ends->id(group)) : column->categories[group];
        }
    };

    /// With `values`, the end is a column's values and no vertex type.
    ChoiceEnd(const Dataset<float>& data, const History<float>& history, const ListEnd& shape,
              const std::optional<IdTable>& values)
        : order(values ? *values : data.graph.ids(data.graph.schema().vertex_type(shape.type))),
          cells(data, values ? "" : shape.type),
          history_(&history) {
        const Schema& schema = data.graph.schema();
        if (!values) {
            times_ = history.vertices(schema.vertex_type(shape.type)).loaded().times;
        }
        for (const std::string& name : shape.columns) {
            traits.push_back(column_trait(data, shape.type, name));
        }
        for (const std::string& name : shape.steps) {
            Trait& trait = traits.emplace_back(Trait{name});
            if (const auto step = step_named(schema, name);
                step && schema.vertex_types()[schema.from(*step)] == shape.type) {
                trait.step = step;
                trait.ends.emplace(data.graph.ids(schema.to(*step)));
                trait.neighbours = schema.to(*step) == schema.from(*step);
            }
        }
    }

    /// The groups of each vertex.
    [[nodiscard]] Lists<Vertex> groups(const Trait& trait, Time time) const {
        Lists<Vertex> all;
        for (Vertex place = 0; const Vertex vertex : order.vertices) {
            const bool there = times_.empty() || times_[vertex] < time;
            if (there && trait.step && trait.ends) {
                const auto edges = history_->before(*trait.step, vertex, time);
                for (const auto& edge : edges.last(std::min(most_groups, std::ssize(edges)))) {
                    all.add(trait.ends->places[edge.end]);
                }
            }
            all.add_list(there && cells.is_known(vertex, trait.first, time)
                             ? trait.fixed[place]
                             : std::span<const Vertex>());
            ++place;
        }
        return all;
    }

    /// Whether its own row shows by then that the vertex exists. One that only later rows name is
    /// the future.
    [[nodiscard]] bool is_listed(Vertex place, Time time) const {
        const Vertex vertex = order.vertices[place];
        if (!times_.empty()) {
            return times_[vertex] != always && times_[vertex] < time;
        }
        for (Index first = 0; const ColumnEncoding& column : cells.columns) {
            if (!column.categorical && cells(vertex, first, time) != 0) {
                return true;
            }
            first += column.width();
        }
        return false;
    }

    [[nodiscard]] float feature(Vertex place, Index at, Time time) const {
        const Vertex vertex = place >= 0 ? order.vertices[place] : -1;
        return vertex >= 0 && (times_.empty() || times_[vertex] < time) ? cells(vertex, at, time)
                                                                        : 0;
    }

    IdOrder order;
    TimedCells cells;
    std::vector<Trait> traits;

private:
    [[nodiscard]] Trait column_trait(const Dataset<float>& data, const std::string& type,
                                     const std::string& name) const {
        Trait trait{name};
        const auto column = std::ranges::find(cells.columns, name, &ColumnEncoding::name);
        if (column == cells.columns.end()) {
            return trait;
        }
        trait.column = &*column;
        std::for_each(cells.columns.begin(), column,
                      [&](auto& other) { trait.first += other.width(); });
        const CategoryColumns& coded = data.features.categories(type);
        const auto members = coded.find(name);
        const Matrix<float>& features = data.features[type];
        std::vector<Vertex> own;
        for (const Vertex vertex : order.vertices) {
            own.clear();
            for (Vertex n = 0; column->code_width == 0 && n < trait.groups(); ++n) {
                if (features(vertex, trait.first + n) != 0) {
                    own.push_back(n);
                }
            }
            trait.fixed.add_list(first_few<Vertex>(
                members != coded.end() ? members->second.row(vertex) : std::span<const Vertex>(own),
                most_groups));
        }
        return trait;
    }

    const History<float>* history_;
    std::span<const Time> times_;
};

}  // namespace hgnn::detail
