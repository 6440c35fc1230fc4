// The times of vertices: their own, or those of the vertices that they belong to.
#pragma once

#include <algorithm>
#include <functional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/data/detail/vertex_table.hpp"

namespace hgnn::detail {

using VertexTimes = decltype(Timeline::vertex_times);

class VertexTimeFinder {
public:
    /// Takes the times out of `listings`. `manifest` is its name.
    VertexTimeFinder(const HeteroGraph& graph, Listings& listings, std::string manifest,
                     Loading& loading)
        : graph_(graph),
          listings_(listings),
          manifest_(std::move(manifest)),
          notes_(loading.notes),
          settle_(loading.settle_time) {}

    VertexTimes find() && {
        for (const auto& [type, listing] : listings_) {
            if (listing.source->has_time()) {
                times_of(type);
            }
        }
        return std::move(times_);
    }

private:
    const std::vector<Time>& times_of(Index type) {
        const std::string& name = graph_.schema().vertex_types()[type];
        if (!times_.contains(name)) {
            Listing& listing = listings_.at(type);
            if (!started_.insert(type).second) {
                refuse(listing, "it leads back to '", name, "', and never to a column of times");
            }
            std::vector<Time> times =
                listing.source->time_via.empty() ? std::move(listing.times) : inherited(type);
            times.resize(graph_.vertex_count(type), always);
            times_[name] = std::move(times);
        }
        return times_.at(name);
    }

    template <class... Parts>
    [[noreturn]] void refuse(const Listing& listing, const Parts&... cause) const {
        fail<DataError>(manifest_, ": vertices.", listing.source->name, ".time.via: ", cause...);
    }

    [[nodiscard]] Step step_from(Index type) const {
        const Schema& schema = graph_.schema();
        const Listing& listing = listings_.at(type);
        const std::string& via = listing.source->time_via;
        std::vector<std::string> names;
        for (Index edge_type = 0; edge_type < schema.edge_type_count(); ++edge_type) {
            for (const Step step : {Step{edge_type, false}, Step{edge_type, true}}) {
                if (schema.from(step) == type) {
                    if (schema.type_of(step).name == via || schema.name(step) == via) {
                        return step;
                    }
                    names.push_back(schema.type_of(step).name);
                }
            }
        }
        refuse(listing, "'", via, "' is not an edge type of '", schema.vertex_types()[type],
               "', which has [", join(names), "]");
    }

    std::vector<Time> inherited(Index type) {
        const Listing& listing = listings_.at(type);
        const Step step = step_from(type);
        const Index other = graph_.schema().to(step);
        const std::string& parent = graph_.schema().vertex_types()[other];
        if (!listings_.contains(other) || !listings_.at(other).source->has_time()) {
            refuse(listing, "'", listing.source->time_via, "' leads to '", parent,
                   R"(', which has no "time")");
        }
        const std::vector<Time>& given = times_of(other);
        std::vector<Time> times(listing.count, always);
        std::vector<Vertex> unknown;
        std::vector<Vertex> several;
        for (Vertex vertex = 0; vertex < listing.count; ++vertex) {
            const auto parents = graph_.edges(step).row(vertex);
            const bool first = listing.source->time_of_first;
            times[vertex] = first ? never : always;
            for (const Vertex one : parents) {
                // The time of a parent that no table lists is unknown, and may be in the future.
                const Time time = given[one] == always ? never : given[one];
                times[vertex] =
                    first ? std::min(times[vertex], time) : std::max(times[vertex], time);
            }
            if (parents.empty() || times[vertex] == never) {
                times[vertex] = never;
                unknown.push_back(vertex);
            } else if (parents.size() > 1 && !first) {
                several.push_back(vertex);
            }
            if (settle_) {
                times[vertex] = settle_(*listing.source, graph_.ids(type)[vertex], times[vertex]);
            }
        }
        const auto report = [&](const std::vector<Vertex>& vertices, const std::string& what) {
            if (!vertices.empty()) {
                notes_.add(listing.source->table.name(), ": rows ", what, ": ", vertices.size(),
                           " (first ", excerpt(graph_.ids(type)[vertices[0]]), ")");
            }
        };
        report(unknown, concat("without a ", parent, " that has a time, which no example sees"));
        report(several, concat("with more than one ", parent, ", which take the latest time"));
        return times;
    }

    const HeteroGraph& graph_;
    Listings& listings_;
    std::string manifest_;
    Notes& notes_;
    const Loading::SettleTime& settle_;
    VertexTimes times_;
    std::set<Index> started_;
};

}  // namespace hgnn::detail
