// The fast way from two columns of a data frame to the vertices at the ends of its edges. Unlike a
// file's, its columns can be read one beside the other, and show which rows have the same id.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "hgnn/core/parallel.hpp"
#include "hgnn/graph/graph_builder.hpp"
#include "hgnn/tables/column_cells.hpp"

namespace hgnn::detail {

/// Finds the vertex of each row, a block of rows at a time. A category, or an integer from a narrow
/// range, is looked up as text only once, and then has a slot that remembers its vertex.
class ColumnEnd {
public:
    static constexpr Index block = 64;

    ColumnEnd(ColumnCells cells, Index type)
        : cells_(std::move(cells)), type_(type), vertices_(cells_.size()) {
        const TypedColumn& column = cells_.column();
        const auto* integers = std::get_if<std::span<const std::int64_t>>(&column.values);
        if (cells_.size() > 0 && column.codes) {
            slots_.assign(std::max(std::ranges::max(*column.codes), 0) + 1, -1);
        } else if (cells_.size() > 0 && integers != nullptr) {
            const auto [least, most] = std::ranges::minmax(*integers);
            const auto range = static_cast<std::uint64_t>(most) - static_cast<std::uint64_t>(least);
            if (range < 2 * integers->size()) {
                slots_.assign(range + 1, -1);
                integers_ = *integers;
                least_ = least;
            }
        }
    }

    [[nodiscard]] Index type() const { return type_; }

    /// After add(): a row's vertex, or -1 for a blank.
    [[nodiscard]] Vertex operator[](Index row) const { return vertices_[row]; }

    /// Starts the block of rows from `first` on.
    void prepare(Index first, Index count, const GraphBuilder& builder) {
        for (Index row = first; row < first + count; ++row) {
            const Vertex* known = slot(row);
            vertices_[row] = known != nullptr ? *known : -1;
        }
        for (Index n = 0; n < count; ++n) {
            ids_[n] = vertices_[first + n] < 0 ? cells_.cell(first + n, buffers_[n]) : "";
        }
        if (slots_.empty()) {
            builder.ids(type_).prefetch(std::span(ids_).first(count));
        }
    }

    /// For a row of that block.
    void add(Index row, GraphBuilder& builder) {
        if (const std::string_view id = ids_[row % block]; !id.empty()) {
            const auto near = in_order_ ? builder.ids(type_).find_near(last_, id) : std::nullopt;
            const Vertex vertex = near ? *near : builder.add_vertex(type_, id);
            in_order_ = vertex == std::exchange(last_, vertex) + 1;
            vertices_[row] = vertex;
            if (Vertex* known = slot(row)) {
                *known = vertices_[row];
            }
        }
    }

private:
    Vertex* slot(Index row) {
        const Index place = slots_.empty() ? -1 : cells_.place(row);
        return place < 0 ? nullptr : &slots_[integers_.empty() ? place : integers_[row] - least_];
    }

    ColumnCells cells_;
    Index type_;
    RawVector<Vertex> vertices_;
    RawVector<Vertex> slots_;
    std::span<const std::int64_t> integers_;  // if they choose the slots
    std::int64_t least_ = 0;
    Vertex last_ = -1;
    bool in_order_ = true;  // the last id was that of the vertex after the one before
    std::array<std::string_view, block> ids_;  // of the rows that have to be looked up
    std::array<std::string, block> buffers_;
};

/// Vertices get the numbers that they get row by row. So ends of one type go together, and those of
/// two types each have a thread.
inline void add_column_ends(std::span<ColumnEnd, 2> ends, Index rows, GraphBuilder& builder) {
    const Index tasks = ends[0].type() == ends[1].type() ? 1 : 2;
    parallel_tasks(tasks, [&](Index task, int /*worker*/) {
        const std::span<ColumnEnd> own = tasks == 1 ? ends : ends.subspan(task, 1);
        for (Index first = 0; first < rows; first += ColumnEnd::block) {
            if (first % (16 * ColumnEnd::block) == 0) {
                ScopedPulse::beat();
            }
            const Index count = std::min(ColumnEnd::block, rows - first);
            for (ColumnEnd& end : own) {
                end.prepare(first, count, builder);
            }
            for (Index row = first; row < first + count; ++row) {
                for (ColumnEnd& end : own) {
                    end.add(row, builder);
                }
            }
        }
    });
}

}  // namespace hgnn::detail
