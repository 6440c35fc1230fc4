// The rows that updates add to the tables of edges.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/formats/time.hpp"
#include "hgnn/graph/features.hpp"
#include "hgnn/run/detail/encode_vertex.hpp"
#include "hgnn/run/detail/graph_edits.hpp"

namespace hgnn::detail {

/// What a data set's tables of edges hold.
struct EdgeLayout {
    EdgeWidths widths{};          ///< of each table, which may be 0
    std::optional<bool> dates{};  ///< whether the times are dates; none if they are not read
};

inline EdgeLayout layout_of(const EdgeTables<float>& tables, std::optional<bool> dates) {
    EdgeLayout layout{{}, dates};
    for (const auto& [name, rows] : tables) {
        layout.widths[name] = rows.features.cols();
    }
    return layout;
}

/// A row that is dated by day is known from the end of that day.
inline Time time_of_row(const std::string& text, bool dates) {
    constexpr std::size_t letters_of_a_day = 10;
    const Time time = tools::time_named(text, dates, "the `time` of a new row");
    return dates && text.size() <= letters_of_a_day ? end_of_day(time) : time;
}

/// Vertices go by GraphEdits' numbers.
class AddedRows {
public:
    [[nodiscard]] Index size() const { return std::ssize(rows_); }

    void add(const NewEdge& edge, const GraphEdits::EdgeKey& key, const EdgeLayout& layout,
             const FeatureEncoding& encoding, Notes& notes) {
        const std::string name = concat(edge.from, " to ", edge.to);
        require(std::isfinite(edge.weight.value_or(1)), "the weight of the edge from ", name,
                " is not finite");
        require(edge.time.empty() || layout.dates, "the edge from ", name,
                " has a `time`, and the run has no times");
        const std::string columns = edge_encoding_key(edge.type);
        Index width = 0;
        for (const ColumnEncoding& column :
             encoding.contains(columns) ? encoding.at(columns) : std::vector<ColumnEncoding>()) {
            width += column.width();
        }
        CategoryPairs unused;
        Row row{key,
                encode_vertex({columns, name, edge.columns}, encoding, {}, width, 0, unused, notes),
                edge.weight};
        if (!edge.time.empty()) {
            row.time = time_of_row(edge.time, layout.dates.value());
        }
        if (const auto table = layout.widths.find(edge.type); table != layout.widths.end()) {
            row.cells.conservativeResizeLike(Matrix<float>::Zero(1, table->second));
            rows_.push_back(std::move(row));
        }
    }

    void drop_removed(const GraphEdits& edits) {
        std::erase_if(rows_, [&](const Row& row) {
            const auto edit = edits.edges().find(row.key);
            return edit == edits.edges().end() || edit->second.added == 0;
        });
    }

    /// The tables for the whole edited graph. A new row without a time is as late as the latest.
    [[nodiscard]] EdgeTables<float> joined(const EdgeTables<float>& old, const EdgeLayout& layout,
                                           const GraphEdits& edits) const {
        EdgeTables<float> tables;
        const EdgeRows<float> none;
        for (const auto& [name, width] : layout.widths) {
            const Step step{edits.schema().edge_type(name), false};
            const EdgeRows<float>& before = old.contains(name) ? old.at(name) : none;
            EdgeRows<float>& rows = tables[name];
            std::vector<const float*> cells;
            const auto add = [&](Vertex from, Vertex to, const float* own,
                                 std::optional<double> weight, std::optional<Time> time) {
                if (weight || !rows.weights.empty()) {
                    rows.weights.resize(cells.size(), 1);
                    rows.weights.push_back(static_cast<float>(weight.value_or(1)));
                }
                rows.times.insert(rows.times.end(), time ? 1 : 0, time.value_or(0));
                rows.from.push_back(edits.present_number({edits.schema().from(step), from}));
                rows.to.push_back(edits.present_number({edits.schema().to(step), to}));
                cells.push_back(own);
            };
            const auto element = [](const auto& list, Index n) {
                return list.empty() ? std::nullopt : std::optional(list[n]);
            };
            for (Index n = 0; n < std::ssize(before.from); ++n) {
                if (edits.keeps_old_edge(step, before.from[n], before.to[n])) {
                    add(before.from[n], before.to[n], row_data(before.features, n),
                        element(before.weights, n), element(before.times, n));
                }
            }
            const std::optional<Time> latest =
                before.times.empty() ? std::nullopt : std::optional(std::ranges::max(before.times));
            for (const Row& row : rows_) {
                if (const auto [own, from, to] = row.key; own == step) {
                    require(!row.time || latest || before.from.empty(), "the '", name,
                            "' edges have no `time` of their own");
                    add(from, to, row.cells.data(), row.weight, row.time ? row.time : latest);
                }
            }
            require(rows.times.empty() || rows.times.size() == cells.size(), "some new '", name,
                    "' edges have a `time`, and others have none");
            rows.features.resize(std::ssize(cells), width);
            for (Index n = 0; n < rows.features.rows(); ++n) {
                std::copy_n(cells[n], width, row_data(rows.features, n));
            }
        }
        return tables;
    }

private:
    struct Row {
        GraphEdits::EdgeKey key;
        Matrix<float> cells;
        std::optional<double> weight;
        std::optional<Time> time{};
    };

    std::vector<Row> rows_;
};

}  // namespace hgnn::detail
