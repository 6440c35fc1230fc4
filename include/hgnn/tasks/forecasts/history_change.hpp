// Brings a history up to date with a change of its tables, from the change's two slices.
//
// Each slice gets a History of its own, by the rules of any other. What the one after has and the
// one before lacks is put into the whole, and the reverse is taken out. Where that might not give
// what loading the tables would, it gives up, and they are loaded.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "hgnn/tasks/forecasts/live_history.hpp"

namespace hgnn::detail {

class HistoryChange {
public:
    /// `earlier` and `tables` are the tables before and after. Null if they must be loaded.
    static std::shared_ptr<const LiveHistory> apply(const ForecastRun<>& run,
                                                    const LiveHistory& live,
                                                    const LiveTables& earlier,
                                                    const LiveTables& tables) {
        const Schema& schema = live.history.schema();
        const auto time_of = [&](const std::string& name,
                                 std::string_view id) -> std::optional<Time> {
            const auto vertex = schema.has_vertex_type(name)
                                    ? live.find(schema.vertex_type(name), id)
                                    : std::nullopt;
            return vertex ? std::optional(
                                live.history.vertices(schema.vertex_type(name)).time(*vertex))
                          : std::nullopt;
        };
        const auto slices =
            tables.change_from(earlier, time_of, live.data->timeline.value().asked.get());
        if (!slices) {
            return nullptr;
        }
        const ScopedThreads alone(1);
        HistoryChange change(run, live, *slices);
        return change.take_all(tables) ? std::move(change.next_) : nullptr;
    }

private:
    using Entry = History<float>::Entry;
    using Values = RowValues<float>::Row;
    using One = std::pair<Index, Vertex>;  // a type, and a vertex of the whole

    struct Side {
        const Dataset<float>& data;
        History<float> history;
        std::vector<std::vector<Vertex>> numbers{};  // by type: those of its vertices in the whole
    };

    /// An edge as one of its ends sees it, in the numbers of the whole. A label has no `end`.
    struct Seen {
        Time time;
        Vertex end;
        Values values;
    };

    HistoryChange(const ForecastRun<>& run, const LiveHistory& live, const Slices& slices)
        : run_(run),
          live_(live),
          slices_(slices),
          schema_(live.history.schema()),
          type_(schema_.vertex_type(run.model->shape().type)),
          before_{slices.before,
                  {slices.before, schema_, run.past_labels(slices.before.timeline.value())}},
          after_{slices.after,
                 {slices.after, schema_, run.past_labels(slices.after.timeline.value())}},
          next_(std::make_shared<LiveHistory>(live)) {}

    bool take_all(const LiveTables& tables) {
        // The run's history lacks edges of a type that training never saw, so it cannot vouch for
        // them.
        const Index own_types =
            schema_.edge_type_count() - (schema_.has_vertex_type(past_labels_name) ? 1 : 0);
        if (live_.data->graph.schema().edge_type_count() > own_types ||
            !after_.data.timeline.value().answered.empty() || !take_last_row()) {
            return false;
        }
        before_.numbers.resize(schema_.vertex_type_count());
        after_.numbers.resize(schema_.vertex_type_count());
        for (Index type = 0; type < schema_.vertex_type_count(); ++type) {
            if (after_.data.graph.schema().has_vertex_type(schema_.vertex_types()[type]) &&
                !take_vertices(type)) {
                return false;
            }
        }
        if (!std::ranges::all_of(schema_.steps(), [&](Step step) { return take_edges(step); })) {
            return false;
        }
        // A vertex that only a corrected key named is gone.
        if (std::ranges::any_of(
                left_, [&](const One& one) { return next_->degree(one.first, one.second) == 0; })) {
            return false;
        }
        if (live_.population) {
            next_->population = tables.population_after(
                *live_.population, slices_, before_.numbers[type_], after_.numbers[type_]);
        }
        return !live_.population || next_->population;
    }

    bool take_last_row() {
        const LastRow before(before_.data);
        const LastRow after(after_.data);
        LastRow& whole = next_->last_row;
        if ((after.time < before.time && before.time == whole.time) ||
            (after.step > before.step && before.step == whole.step)) {
            return false;
        }
        whole.time = std::max(whole.time, after.time);
        whole.step = std::min(whole.step, after.step);
        return true;
    }

    /// A slice's row, laid out as the `whole`'s are. None if it has something that those lack.
    static std::optional<Values> values_of(const RowValues<float>& rows, Index row,
                                           const RowValues<float>& whole) {
        Values own{{rows.features(row), rows.features(row) + rows.width()},
                   rows.time(row),
                   std::vector<Time>(whole.late().size(), always),
                   rows.weight(row)};
        for (const LateColumn& column : rows.late()) {
            const auto same = std::ranges::find(whole.late(), column.first, &LateColumn::first);
            if (same == whole.late().end()) {
                return std::nullopt;
            }
            own.known[same - whole.late().begin()] = rows.known(column, row);
        }
        const bool fits = rows.width() == whole.width() &&
                          (rows.loaded().weights.empty() || !whole.loaded().weights.empty());
        return fits ? std::optional(std::move(own)) : std::nullopt;
    }

    bool take_vertices(Index type) {
        const std::string& name = schema_.vertex_types()[type];
        const auto ids_of = [&](const Side& side) -> const IdTable& {
            return side.data.graph.ids(side.data.graph.schema().vertex_type(name));
        };
        for (Index vertex = 0; vertex < ids_of(before_).size(); ++vertex) {
            const auto own = live_.find(type, ids_of(before_)[vertex]);
            if (!own) {
                return false;
            }
            before_.numbers[type].push_back(*own);
            if (!ids_of(after_).find(ids_of(before_)[vertex])) {
                left_.emplace_back(type, *own);
            }
        }
        std::map<std::string_view, bool> listed;
        for (const Slices::Listed& one : slices_.listed) {
            if (one.type == name) {
                listed[one.id] = one.corrected;
            }
        }
        const RowValues<float>& whole = live_.history.vertices(type);
        const RowValues<float>& rows = after_.history.vertices(type);
        for (Index vertex = 0; vertex < rows.size(); ++vertex) {
            const std::string_view id = ids_of(after_)[vertex];
            const auto known = live_.find(type, id);
            const auto earlier = ids_of(before_).find(id);
            const bool has_row = listed.contains(id);
            const Vertex own =
                after_.numbers[type].emplace_back(known ? *known : next_->add_id(type, id));
            const bool retimed =
                known && (earlier || has_row) &&
                rows.time(vertex) !=
                    (earlier ? before_.history.vertices(type).time(*earlier) : whole.time(own));
            if (known && !has_row && !retimed) {
                continue;
            }
            auto values = values_of(rows, vertex, whole);
            if (!values || (known && bears_on_others(type, has_row, retimed) &&
                            !is_within(type, own, earlier))) {
                return false;
            }
            if (has_row && listed.at(id)) {
                corrected_.emplace(type, own);
            }
            next_->history.set_vertex(type, own, *std::move(values));
        }
        return true;
    }

    /// Whether a change of a vertex may change what the rows that refer to it give.
    [[nodiscard]] bool bears_on_others(Index type, bool has_row, bool retimed) const {
        const auto& asked = live_.data->timeline.value().asked;
        return retimed ||
               (has_row && asked && asked->passed_types.contains(schema_.vertex_types()[type]));
    }

    /// Whether the slices hold all the rows that name a vertex.
    [[nodiscard]] bool is_within(Index type, Vertex own, std::optional<Vertex> earlier) const {
        // A history counts neither the edges that come one way, nor the labels that have no time.
        const bool uncounted =
            std::ranges::any_of(schema_.edge_types(), [&](const EdgeType& edges) {
                return edges.name == past_labels_name ? edges.from == type && !live_.population
                                                      : edges.one_way && edges.to == type;
            });
        Index count = 0;
        for (const Step step : schema_.steps()) {
            count += earlier && schema_.from(step) == type
                         ? std::ssize(before_.history.all(step, *earlier))
                         : 0;
        }
        return !uncounted && count == live_.degree(type, own);
    }

    [[nodiscard]] bool is_labels(Step step) const {
        return schema_.type_of(step).name == past_labels_name;
    }

    [[nodiscard]] bool is_taken(Step step) const {
        const RelationPaths& paths = run_.model->shape().paths;
        bool taken = schema_.from(step) == type_;
        for (Index n = 0; n < paths.size(); ++n) {
            taken = taken || std::ranges::count(paths[n], step) > 0;
        }
        return taken;
    }

    /// Where the values of a step's edges are, or null if they have none.
    [[nodiscard]] const RowValues<float>* values_in(const History<float>& history,
                                                    Step step) const {
        if (is_labels(step)) {
            return &history.vertices(schema_.to(step));
        }
        return live_.history.has_table(step.edge_type) ? &history.edges(step.edge_type) : nullptr;
    }

    [[nodiscard]] Vertex row_of(Step step, const Entry& entry) const {
        return is_labels(step) ? entry.end : entry.edge;
    }

    /// By start, in their order. False if the whole cannot hold them.
    bool list(const Side& side, Step step, std::map<Vertex, std::vector<Seen>>& all) const {
        const RowValues<float>* rows = values_in(side.history, step);
        for (Vertex start = 0; const Vertex own : side.numbers[schema_.from(step)]) {
            for (const Entry& entry : side.history.all(step, start)) {
                auto values = rows != nullptr ? values_of(*rows, row_of(step, entry),
                                                          *values_in(live_.history, step))
                                              : Values();
                // Without a table, the weights of a pair's rows add up, and the whole has no place
                // for the sum.
                if (!values || (rows == nullptr && has_weights(side.data, step)) ||
                    (rows == nullptr && has_weights(*live_.data, step))) {
                    return false;
                }
                all[own].push_back(
                    {entry.time, is_labels(step) ? -1 : side.numbers[schema_.to(step)][entry.end],
                     *std::move(values)});
            }
            ++start;
        }
        return true;
    }

    [[nodiscard]] bool has_weights(const Dataset<float>& data, Step step) const {
        return data.graph.has_weights(
            {data.graph.schema().edge_type(schema_.type_of(step).name), false});
    }

    bool take_edges(Step step) {
        std::map<Vertex, std::vector<Seen>> gone;
        std::map<Vertex, std::vector<Seen>> come;
        if (!list(before_, step, gone) || !list(after_, step, come)) {
            return false;
        }
        for (const auto& own : gone) {
            come[own.first];
        }
        const bool taken = is_taken(step);
        for (auto& [start, added] : come) {
            std::vector<Seen>& removed = gone[start];
            drop_common(removed, added);
            if (!taken && added.size() != removed.size()) {
                next_->count_edges(schema_.from(step), start,
                                   std::ssize(added) - std::ssize(removed));
            } else if (taken && !(added.empty() && removed.empty()) &&
                       !change_row(step, start, removed, added)) {
                return false;
            }
        }
        return true;
    }

    static void drop_common(std::vector<Seen>& before, std::vector<Seen>& after) {
        std::multimap<std::pair<Time, Vertex>, Seen> left;
        for (Seen& own : std::exchange(before, {})) {
            left.emplace(std::pair(own.time, own.end), std::move(own));
        }
        for (Seen& own : std::exchange(after, {})) {
            const auto [first, last] = left.equal_range({own.time, own.end});
            const auto same = std::find_if(
                first, last, [&](const auto& other) { return other.second.values == own.values; });
            same != last ? static_cast<void>(left.erase(same)) : after.push_back(std::move(own));
        }
        for (auto& own : left) {
            before.push_back(std::move(own.second));
        }
    }

    /// The place of an edge among those of the whole, if just one is like it.
    [[nodiscard]] std::optional<Index> place_of(Step step, std::span<const Entry> all,
                                                const Seen& edge) const {
        const RowValues<float>* rows = values_in(live_.history, step);
        std::optional<Index> found;
        for (const Entry& entry : std::ranges::equal_range(all, edge.time, {}, &Entry::time)) {
            if ((is_labels(step) || entry.end == edge.end) &&
                (rows == nullptr || values_of(*rows, row_of(step, entry), *rows) == edge.values)) {
                if (found) {
                    return std::nullopt;
                }
                found = &entry - all.data();
            }
        }
        return found;
    }

    void set_values(Step step, Vertex row, const Values& values) {
        is_labels(step) ? next_->history.set_vertex(schema_.to(step), row, values)
                        : next_->history.set_edge(step.edge_type, row, values);
    }

    /// Whether an edge may be of an old row, and so belong before others of its time. A manifest's
    /// labels of one time are merged.
    [[nodiscard]] bool may_be_old(Step step, Vertex start, const Seen& edge,
                                  const std::vector<Seen>& removed) const {
        if (slices_.corrects_edges) {
            return true;
        }
        if (is_labels(step)) {
            return !live_.population || !corrected_.empty() || !removed.empty();
        }
        return corrected_.contains({schema_.from(step), start}) ||
               corrected_.contains({schema_.to(step), edge.end}) ||
               std::ranges::count(removed, edge.end, &Seen::end) > 0;
    }

    bool change_row(Step step, Vertex start, const std::vector<Seen>& removed,
                    std::vector<Seen>& added) {
        const std::span<const Entry> all = live_.history.all(step, start);
        const bool numbered = values_in(live_.history, step) != nullptr;
        std::set<Index> dropped;
        for (const Seen& edge : removed) {
            const auto place = place_of(step, all, edge);
            if (!place) {
                return false;
            }
            const auto same = std::ranges::find_if(added, [&](const Seen& own) {
                return own.time == edge.time && own.end == edge.end;
            });
            if (same != added.end()) {
                set_values(step, row_of(step, all[*place]), same->values);
                added.erase(same);
            } else {
                dropped.insert(*place);
            }
        }
        const auto order = [&](const Entry& entry) {
            return numbered ? static_cast<std::uint64_t>(row_of(step, entry))
                            : History<float>::tie_of(next_->id(schema_.to(step), entry.end));
        };
        std::multimap<Index, Entry> inserted;  // each before the edge at that place
        for (const Seen& edge : added) {
            const auto ties = std::ranges::equal_range(all, edge.time, {}, &Entry::time);
            Entry entry{edge.time, edge.end, -1};
            if (numbered) {
                if (!ties.empty() && may_be_old(step, start, edge, removed)) {
                    return false;
                }
                Vertex& row = is_labels(step) ? entry.end : entry.edge;
                row = static_cast<Vertex>(values_in(next_->history, step)->size());
                set_values(step, row, edge.values);
            }
            const auto place = std::ranges::lower_bound(ties, order(entry), {}, order);
            if (numbered || place == ties.end() || place->end != edge.end) {
                inserted.emplace(place - all.begin(), entry);
            }
        }
        splice(step, start, all, dropped, inserted);
        return true;
    }

    void splice(Step step, Vertex start, std::span<const Entry> all, const std::set<Index>& dropped,
                const std::multimap<Index, Entry>& inserted) {
        const Index size = std::ssize(all);
        const Index kept = std::min(dropped.empty() ? size : *dropped.begin(),
                                    inserted.empty() ? size : inserted.begin()->first);
        std::vector<Entry> rest;
        auto next = inserted.begin();
        for (Index place = kept; place <= size; ++place) {
            for (; next != inserted.end() && next->first == place; ++next) {
                rest.push_back(next->second);
            }
            if (place < size && !dropped.contains(place)) {
                rest.push_back(all[place]);
            }
        }
        if (kept < size || !rest.empty()) {
            next_->history.set_entries(step, start, kept, rest);
        }
    }

    const ForecastRun<>& run_;
    const LiveHistory& live_;
    const Slices& slices_;
    const Schema& schema_;
    Index type_;  // of the examples
    Side before_;
    Side after_;
    std::shared_ptr<LiveHistory> next_;
    std::set<One> corrected_;
    std::vector<One> left_;  // those of the slice before alone
};

}  // namespace hgnn::detail
