// The parts of a path that are each walked within one block, and the hubs that fill a block alone.
#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <numeric>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/data/detail/shares/team_tables.hpp"
#include "hgnn/inputs/window_channels.hpp"

namespace hgnn::detail {

struct Leg {
    Index type = 0;   ///< of the vertex that it starts at, and whose block it is walked in
    Index first = 0;  ///< the steps before it
    RelationPath steps{};
};

/// A new one starts at each step of the approach that chooses among several edges, and at the fan.
inline std::vector<Leg> legs_of(const RowStream& stream, const HistoryShape& shape) {
    const RelationPath& path = stream.path();
    std::set<Index> starts(stream.choices().begin(), stream.choices().end());
    starts.insert({0, stream.fans_out() ? stream.fan() : 0});
    std::vector<Leg> legs;
    for (const Index first : starts) {
        const auto next = starts.upper_bound(first);
        legs.push_back(
            {first == 0 ? shape.schema().vertex_type(shape.type) : shape.schema().from(path[first]),
             first,
             {path.begin() + first, next != starts.end() ? path.begin() + *next : path.end()}});
    }
    return legs;
}

/// The memory that the rows under each vertex take. A vertex has as large a share of all rows as it
/// has of the sample's. It refers to its arguments.
class HubSizes {
public:
    /// `sample` is the history of the tables' sample.
    HubSizes(TeamTables& tables, const History<float>& sample, const HistoryShape& shape,
             const WindowChannels& channels)
        : tables_(tables), sample_(sample), shape_(shape) {
        for (std::size_t n = 0; n < channels.paths().size() && !tables.is_whole(); ++n) {
            std::ranges::for_each(legs_of(channels.paths()[n].stream, shape),
                                  [&](const Leg& leg) { add(leg); });
        }
    }

    /// The shape's paths, without those through a type of which one vertex passes the budget. So
    /// large a hub, such as a country, tells nearly the same of all who come to it.
    [[nodiscard]] RelationPaths paths_that_fit() const {
        std::vector<RelationPath> kept;
        for (Index n = 0; n < shape_.paths.size(); ++n) {
            const std::vector<Leg> legs = legs_of(RowStream(shape_, shape_.paths[n]), shape_);
            const auto hub = std::ranges::find_if(legs, [&](const Leg& leg) {
                return leg.type != legs[0].type && largest(leg.type) > tables_.limits().budget;
            });
            if (hub == legs.end()) {
                kept.push_back(shape_.paths[n]);
            } else {
                tables_.notes().remark(
                    "no path goes on from ", shape_.schema().vertex_types()[hub->type],
                    " to their rows, since those of one would take about ",
                    format_bytes(largest(hub->type)), ", which passes `memory_budget`");
            }
        }
        return {shape_.schema(), std::move(kept)};
    }

    /// Gives the large ones blocks of their own, and refuses one that no block could hold.
    void plan_blocks() const {
        const HeteroGraph& graph = tables_.sample().graph;
        for (const auto& [type, sizes] : bytes_) {
            const std::string& name = shape_.schema().vertex_types()[type];
            for (Index vertex = 0; vertex < std::ssize(sizes); ++vertex) {
                const std::string_view id = graph.ids(graph.schema().vertex_type(name))[vertex];
                require<LimitError>(sizes[vertex] <= tables_.limits().machine, "the rows of ", name,
                                    ' ', excerpt(id), " would take about ",
                                    format_bytes(sizes[vertex]), " of the ",
                                    format_bytes(tables_.limits().machine),
                                    " here, and those of one vertex are not divided");
                if (sizes[vertex] > tables_.limits().block / 4) {
                    tables_.give_own_block(id);
                }
            }
        }
    }

private:
    [[nodiscard]] double largest(Index type) const {
        const auto found = bytes_.find(type);
        return found == bytes_.end() || found->second.empty() ? 0 : std::ranges::max(found->second);
    }

    /// Of the largest table that the leg fans out into. Past labels are taken for all rows.
    [[nodiscard]] double bytes_of(const Leg& leg) const {
        const std::vector<EdgeSource>& entries = tables_.manifest().edges;
        double bytes = 0;
        for (const Step step : leg.steps) {
            const auto entry =
                std::ranges::find(entries, shape_.schema().type_of(step).name, &EdgeSource::name);
            if (entry == entries.end() || shape_.profile(step).many) {
                bytes = std::max(
                    bytes, tables_.bytes_to_load(entry != entries.end() ? &entry->table : nullptr));
            }
        }
        return bytes;
    }

    void add(const Leg& leg) {
        std::vector<double> walks;  // from each vertex, along the rest of the leg
        for (std::size_t n = leg.steps.size(); n-- > 0;) {
            std::vector<double> before(sample_.vertex_count(shape_.schema().from(leg.steps[n])));
            for (Vertex vertex = 0; vertex < std::ssize(before); ++vertex) {
                for (const auto& entry : sample_.all(leg.steps[n], vertex)) {
                    before[vertex] += walks.empty() ? 1 : std::max(walks[entry.end], 1.0);
                }
            }
            walks = std::move(before);
        }
        const double each = bytes_of(leg) / (std::reduce(walks.begin(), walks.end()) + 1);
        std::vector<double>& sizes = bytes_[leg.type];
        sizes.resize(std::max(sizes.size(), walks.size()));
        for (std::size_t vertex = 0; vertex < walks.size(); ++vertex) {
            sizes[vertex] = std::max(sizes[vertex], each * walks[vertex]);
        }
    }

    TeamTables& tables_;
    const History<float>& sample_;
    const HistoryShape& shape_;
    std::map<Index, std::vector<double>> bytes_;  // by type and vertex of the sample
};

}  // namespace hgnn::detail
