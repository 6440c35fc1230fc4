// Reads the edge tables that a manifest names.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hgnn/data/detail/feature_columns.hpp"
#include "hgnn/data/detail/tally.hpp"
#include "hgnn/graph/graph_builder.hpp"

namespace hgnn::detail {

/// Lists the values in some cells of a table's current row.
class CellReader {
public:
    CellReader(const Table& table, const Cells& cells)
        : table_(table), delimiter_(cells.delimiter) {
        for (const std::string& name : cells.columns) {
            columns_.push_back(table.column(name));
        }
    }

    const std::vector<std::string_view>& values() {
        values_.clear();
        for (const std::size_t column : columns_) {
            split_values(table_[column], delimiter_, parts_);
            values_.insert(values_.end(), parts_.begin(), parts_.end());
        }
        return values_;
    }

private:
    const Table& table_;
    std::string delimiter_;
    std::vector<std::size_t> columns_;
    std::vector<std::string_view> parts_;
    std::vector<std::string_view> values_;
};

/// Holds rows of an edge table back until a few dozen ids wait, which are then looked up together.
/// A row joins each of its `from` ids to each of its `to` ids.
class EdgeQueue {
public:
    EdgeQueue(GraphBuilder& builder, Index type) : builder_(builder), type_(type) {}

    void push(std::span<const std::string_view> from, std::span<const std::string_view> to,
              std::optional<double> weight) {
        for (const std::string_view id : from) {
            ids_[0].push_back(id);
        }
        for (const std::string_view id : to) {
            ids_[1].push_back(id);
        }
        rows_.push_back({{ids_[0].size(), ids_[1].size()}, weight});
        if (ids_[0].size() + ids_[1].size() >= ids_at_once) {
            flush();
        }
    }

    void flush() {
        const EdgeType& type = builder_.schema().edge_types()[type_];
        const std::array types = {type.from, type.to};
        for (const int side : {0, 1}) {
            views_.resize(ids_[side].size());
            std::ranges::generate(views_, [&, n = Index{0}]() mutable { return ids_[side][n++]; });
            builder_.ids(types[side]).prefetch(views_);
        }
        std::array<Index, 2> next = {0, 0};
        for (const Row& row : rows_) {
            for (const int side : {0, 1}) {
                vertices_[side].clear();
                while (next[side] < row.ends[side]) {
                    vertices_[side].push_back(
                        builder_.add_vertex(types[side], ids_[side][next[side]++]));
                }
            }
            for (const Vertex head : vertices_[0]) {
                for (const Vertex tail : vertices_[1]) {
                    builder_.add_edge(type_, head, tail, row.weight);
                }
            }
        }
        rows_.clear();
        ids_[0].clear();
        ids_[1].clear();
    }

private:
    static constexpr Index ids_at_once = 64;

    struct Row {
        std::array<Index, 2> ends;  // in ids_
        std::optional<double> weight;
    };

    GraphBuilder& builder_;
    Index type_;
    std::array<TextColumn, 2> ids_;
    std::vector<Row> rows_;
    std::vector<std::string_view> views_;
    std::array<std::vector<Vertex>, 2> vertices_;
};

inline void read_edge_table(const EdgeSource& source, Index type, GraphBuilder& builder,
                            std::vector<std::string>& notes) {
    constexpr std::size_t most_edges_per_row = 1'000'000;
    std::vector<std::string> wanted = source.from.columns;
    wanted.insert(wanted.end(), source.to.columns.begin(), source.to.columns.end());
    const bool weighted = !source.weight.empty();
    if (weighted) {
        wanted.push_back(source.weight);
    }
    Table table(source.table.file, wanted, source.table.format);
    const std::size_t weight_column = weighted ? table.column(source.weight) : 0;
    const std::string& name = builder.schema().edge_types()[type].name;
    CellReader from(table, source.from);
    CellReader to(table, source.to);
    NumberReader numbers = table.number_reader();
    EdgeQueue queue(builder, type);
    Tally blank;
    Tally unweighted;
    Tally unwalkable;
    while (table.next()) {
        const auto& heads = from.values();
        const auto& tails = to.values();
        if (heads.empty() || tails.empty()) {
            queue.push(heads, tails, std::nullopt);  // the other end is still a vertex
            blank.add(table.line());
            continue;
        }
        require<LimitError>(heads.size() * tails.size() <= most_edges_per_row, table.name(), ":",
                            table.line(), ": one row may give ", most_edges_per_row, " edges");
        std::optional<double> weight;
        if (weighted && is_missing_number(table[weight_column])) {
            unweighted.add(table.line());
        } else if (weighted) {
            weight = numbers.read(table[weight_column], table.line());
            if (!weight) {
                table.fail(
                    "the weight ", excerpt(table[weight_column]),
                    R"( is not a plain number. Correct it, or state the table's "decimal" mark in the manifest)");
            }
        }
        if (weight.value_or(1) <= 0) {
            unwalkable.add(table.line());
        }
        queue.push(heads, tails, weight);
    }
    queue.flush();
    numbers.finish();
    table.report(notes);
    blank.report(table.name(), "rows with a blank id, which give no '" + name + "' edge", notes);
    unwalkable.report(table.name(), "weights of 0 or less, which random walks do not follow",
                      notes);
    unweighted.report(table.name(), "rows without a weight, which counts as 1", notes);
}

}  // namespace hgnn::detail
