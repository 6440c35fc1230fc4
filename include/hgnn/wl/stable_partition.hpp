// The partition at which 1-WL ends, without its rounds, of which a path of n vertices needs n / 2.
//
// A worklist holds the cells that others may still have to be split by. When a cell that has served
// is split, its largest part need not serve: the counts into it follow from those into the whole
// and into the other parts (Hopcroft, 1971). So a vertex serves O(log n) times.
#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include "hgnn/core/algebra.hpp"
#include "hgnn/wl/coloring.hpp"
#include "hgnn/wl/edge_kinds.hpp"

namespace hgnn {
namespace detail {

/// The numbers of the cells depend on the graph alone, and not on the order of its vertices.
class PartitionRefinement {
public:
    explicit PartitionRefinement(const GraphSet& graphs)
        : kinds_(graphs), order_(graphs.vertex_count()), members_(graphs.vertex_count()) {
        for (const GraphSet::Edges& edges : graphs.relations()) {
            readers_.push_back(transpose(edges));
        }
        const Coloring start = by_ascending_label(graphs.labels());
        cells_.reserve(order_.size());
        cells_.resize(start.count);
        for (const Vertex color : start.colors) {
            ++cells_[color].size;
        }
        for (Vertex cell = 0, first = 0; cell < start.count; ++cell) {
            cells_[cell].first = first;
            first += std::exchange(cells_[cell].size, 0);
            enlist(cell);
        }
        for (Vertex vertex = 0; const Vertex cell : start.colors) {
            members_[vertex].cell = cell;
            put(vertex++, cells_[cell].first + cells_[cell].size++);
        }
    }

    /// Refines until the partition is stable. Returns a hash of the splits, which also does not
    /// depend on the order of the vertices.
    std::uint64_t run() {
        while (!worklist_.empty()) {
            const Vertex splitter = worklist_.back();
            worklist_.pop_back();
            cells_[splitter].listed = false;
            split_by(cells_[splitter]);
        }
        return std::exchange(trace_, 0);
    }

    /// Gives a vertex of a stable partition a cell of its own, and runs.
    std::uint64_t individualise(Vertex vertex) {
        const Reader one{members_[vertex].cell, 0, vertex};
        split_cell({&one, 1});
        return run();
    }

    /// Goes back to the stable partition that had so many cells.
    void undo(Index count) {
        for (; cell_count() > count; cells_.pop_back()) {
            const Cell last = cells_.back();
            for (const Vertex vertex : members(cell_count() - 1)) {
                members_[vertex].cell = last.parent;
            }
            cells_[last.parent].size += last.size;
        }
    }

    [[nodiscard]] Index cell_count() const { return std::ssize(cells_); }
    [[nodiscard]] Vertex cell_of(Vertex vertex) const { return members_[vertex].cell; }
    [[nodiscard]] std::span<const Vertex> members(Index number) const {
        return std::span(order_).subspan(cells_[number].first, cells_[number].size);
    }
    [[nodiscard]] const EdgeKinds& kinds() const { return kinds_; }
    /// The vertices and edges that it has visited so far.
    [[nodiscard]] Index work() const { return work_; }

    [[nodiscard]] Coloring coloring() const {
        Coloring coloring;
        coloring.colors.reserve(members_.size());
        std::vector<Vertex> color_of(cells_.size(), -1);
        for (const Member& member : members_) {
            Vertex& color = color_of[member.cell];
            color = color < 0 ? static_cast<Vertex>(coloring.count++) : color;
            coloring.colors.push_back(color);
        }
        return coloring;
    }

private:
    struct Cell {
        Vertex first = 0;  // in order_
        Vertex size = 0;
        bool listed = false;
        Vertex parent = 0;  // from whose end it was split
    };
    struct Member {
        Vertex cell = 0;
        Vertex place = 0;  // in order_
    };
    struct Reader {
        Vertex cell;
        Vertex count;  // of its edges of one kind into the splitter
        Vertex vertex;

        auto operator<=>(const Reader&) const = default;
    };

    static Coloring by_ascending_label(const std::vector<GraphSet::Label>& labels) {
        Coloring coloring = coloring_of(labels);
        std::vector<GraphSet::Label> known(coloring.count);
        for (std::size_t vertex = 0; vertex < labels.size(); ++vertex) {
            known[coloring.colors[vertex]] = labels[vertex];
        }
        std::ranges::sort(known);
        std::ranges::transform(labels, coloring.colors.begin(), [&](GraphSet::Label label) {
            return static_cast<Vertex>(std::ranges::lower_bound(known, label) - known.begin());
        });
        return coloring;
    }

    void put(Vertex vertex, Vertex place) {
        order_[place] = vertex;
        members_[vertex].place = place;
    }

    void enlist(Vertex cell) {
        if (!std::exchange(cells_[cell].listed, true)) {
            worklist_.push_back(cell);
        }
    }

    void split_by(Cell splitter) {
        edges_.clear();
        for (Index r = 0; r < std::ssize(readers_); ++r) {
            for (const Vertex vertex : std::span(order_).subspan(splitter.first, splitter.size)) {
                work_ += 1 + std::ssize(readers_[r].row(vertex));
                readers_[r].for_each_in_row(vertex, [&](Index reader, double value) {
                    if (cells_[members_[reader].cell].size > 1) {
                        edges_.push_back(kinds_.of(r, value) << 32U |
                                         static_cast<std::uint64_t>(reader));
                    }
                });
            }
        }
        std::ranges::sort(edges_);
        for (std::size_t at = 0; at < edges_.size();) {
            touched_.clear();
            for (const auto kind = edges_[at] >> 32U;
                 at < edges_.size() && edges_[at] >> 32U == kind; ++at) {
                const auto vertex = static_cast<Vertex>(edges_[at] & 0xFFFFFFFFU);
                if (touched_.empty() || touched_.back().vertex != vertex) {
                    touched_.push_back({members_[vertex].cell, 0, vertex});
                }
                ++touched_.back().count;
            }
            std::ranges::sort(touched_);
            for (auto first = touched_.begin(); first != touched_.end();) {
                const auto last = std::find_if(first, touched_.end(), [&](const Reader& reader) {
                    return reader.cell != first->cell;
                });
                split_cell({first, last});
                first = last;
            }
        }
    }

    /// `readers` are of one cell, by ascending count. Those with each count leave as a new cell,
    /// unless they are all that is left, so the vertices that are not among them cost nothing.
    void split_cell(std::span<const Reader> readers) {
        const Vertex old = readers[0].cell;
        const auto first_new = static_cast<Vertex>(cells_.size());
        while (!readers.empty()) {
            const auto alike =
                std::ranges::equal_range(readers, readers[0].count, {}, &Reader::count);
            const auto size = static_cast<Vertex>(alike.size());
            trace_ = mix(trace_ + (static_cast<std::uint64_t>(old) << 40U ^
                                   static_cast<std::uint64_t>(alike[0].count) << 20U ^
                                   static_cast<std::uint64_t>(size)));
            if (size == cells_[old].size) {
                break;
            }
            for (const Reader& reader : alike) {
                const Vertex last = cells_[old].first + --cells_[old].size;
                put(order_[last], members_[reader.vertex].place);
                put(reader.vertex, last);
                members_[reader.vertex].cell = static_cast<Vertex>(cells_.size());
            }
            cells_.push_back({cells_[old].first + cells_[old].size, size, false, old});
            readers = readers.subspan(size);
        }
        Vertex spared = old;
        for (Vertex cell = first_new; !cells_[old].listed && cell < std::ssize(cells_); ++cell) {
            spared = cells_[cell].size > cells_[spared].size ? cell : spared;
        }
        for (Vertex cell = first_new; cell < std::ssize(cells_); ++cell) {
            enlist(cell == spared ? old : cell);
        }
    }

    EdgeKinds kinds_;
    std::vector<GraphSet::Edges> readers_;  // the transposes: who reads each vertex
    RawVector<Vertex> order_;               // the vertices, cell by cell
    RawVector<Member> members_;
    RawVector<Cell> cells_;
    std::vector<Vertex> worklist_;
    std::vector<std::uint64_t> edges_;  // into the splitter: kind, and reader
    std::vector<Reader> touched_;
    std::uint64_t trace_ = 0;
    Index work_ = 0;
};

}  // namespace detail

/// The colouring that ColorRefinement ends with. Each edge is visited O(log n) times.
inline Coloring stable_partition(const GraphSet& graphs) {
    detail::PartitionRefinement refinement(graphs);
    refinement.run();
    return refinement.coloring();
}

}  // namespace hgnn
