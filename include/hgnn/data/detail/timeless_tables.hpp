// What hgnn cannot place in time, a forecast does not see. So where there are times, edges without
// one are refused, unless they only say what a thing is, or the manifest says that they were always
// known.
#pragma once

#include <algorithm>
#include <set>
#include <utility>

#include "hgnn/data/detail/graph_checks.hpp"
#include "hgnn/data/detail/manifest.hpp"
#include "hgnn/graph/dataset.hpp"

namespace hgnn::detail {

class TimelessCheck {
public:
    /// `asked` are the types that the questions are about. `lasting` are those and any others that
    /// go on long after their own time, which therefore dates none of their edges.
    TimelessCheck(const Manifest& manifest, const Dataset<float>& data, const EntryTypes& types,
                  std::set<Index> asked, std::set<Index> lasting)
        : manifest_(manifest),
          graph_(data.graph),
          timeline_(data.timeline.value()),
          types_(types),
          asked_(std::move(asked)),
          lasting_(std::move(lasting)) {}

    void run() const {
        for (const auto& [entry, types] : types_) {
            for (const Index type : types) {
                require<DataError>(
                    !entry->time_column.empty() || entry->timeless ||
                        is_placed(*entry, {type, false}) || is_placed(*entry, {type, true}),
                    manifest_.name, ": edges.", entry->name, ": the rows of ", entry->table.name(),
                    " have no time, so every example would see them, also those of its future. ",
                    R"(Give them their "time", or "time": false if they were always known)");
            }
        }
    }

private:
    [[nodiscard]] const Schema& schema() const { return graph_.schema(); }

    [[nodiscard]] const VertexSource* listing(Index type) const {
        const auto found = std::ranges::find(manifest_.vertices, schema().vertex_types()[type],
                                             &VertexSource::name);
        return found != manifest_.vertices.end() ? &*found : nullptr;
    }

    /// Whether the edges of another table name the type's vertices, as orders name products.
    [[nodiscard]] bool is_named_elsewhere(Index type, const EdgeSource& entry) const {
        return std::ranges::any_of(types_, [&](const auto& other) {
            return !other.first->table.overlaps(entry.table) &&
                   std::ranges::any_of(other.second, [&](Index edge) {
                       return schema().from({edge, false}) == type ||
                              schema().to({edge, false}) == type;
                   });
        });
    }

    /// Whether nearly every vertex has one such edge, and none has more.
    [[nodiscard]] bool is_one_each(Step step) const {
        const Relation<>& edges = graph_.edges(step);
        return 10 * edges.entries() >= 9 * edges.rows() &&
               std::ranges::adjacent_find(edges.offsets(), [](Index a, Index b) {
                   return b > a + 1;
               }) == edges.offsets().end();
    }

    /// Whether the edges belong to the vertex that the step starts at, and so are as old as it is.
    [[nodiscard]] bool is_placed(const EdgeSource& entry, Step step) const {
        const Index own = schema().from(step);
        const Index other = schema().to(step);
        const VertexSource* rows = listing(own);
        const bool own_table = rows != nullptr && rows->table.overlaps(entry.table);
        if (timeline_.vertex_times.contains(schema().vertex_types()[own]) &&
            (own_table || !lasting_.contains(own))) {
            return true;
        }
        if (own_table && rows->timeless) {
            return true;
        }
        if (asked_.contains(own)) {
            return own_table || is_one_each(step);
        }
        const bool only_names_kinds =
            listing(other) == nullptr && !is_named_elsewhere(other, entry);
        return !asked_.contains(other) && is_named_elsewhere(own, entry) &&
               (own_table || is_one_each(step) || only_names_kinds);
    }

    const Manifest& manifest_;
    const HeteroGraph& graph_;
    const Timeline& timeline_;
    const EntryTypes& types_;
    std::set<Index> asked_;
    std::set<Index> lasting_;
};

inline void refuse_timeless_events(const Manifest& manifest, const Dataset<float>& data,
                                   const EntryTypes& types) {
    const Schema& schema = data.graph.schema();
    const Timeline& timeline = data.timeline.value();
    std::set<Index> asked;
    std::set<Index> lasting;
    if (data.links) {
        for (const Index type : data.links->edge_types) {
            asked.insert(schema.from({type, false}));
            lasting.insert({schema.from({type, false}), schema.to({type, false})});
        }
    } else {
        asked = lasting = {schema.vertex_type(timeline.labels.type())};
    }
    TimelessCheck(manifest, data, types, std::move(asked), std::move(lasting)).run();
}

}  // namespace hgnn::detail
