// The window model's summaries, where the history is in blocks.
//
// A block of a vertex type has all the rows under its vertices. So the summaries of a path are
// computed in the block of its root, in one pass for all examples that come to that root. To get
// there, an example goes from block to block at each step of the approach that chooses the latest
// of several edges. All examples take such a step together, as one batch.
#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "hgnn/data/detail/shares/team_tables.hpp"
#include "hgnn/inputs/window_channels.hpp"
#include "hgnn/shares/legs.hpp"
#include "hgnn/shares/stored_history.hpp"
#include "hgnn/tasks/forecasts/forecasting.hpp"

namespace hgnn::detail {

/// It refers to the tables. All members make the same calls, but for store() and ask().
class BlockWalks {
public:
    /// It is ready for these channels of the shape, and for any of their paths.
    BlockWalks(TeamTables& tables, const HistoryShape& shape, const WindowChannels& channels)
        : tables_(tables), shape_(shape), entity_(schema_.vertex_type(shape.type)) {
        parts_[entity_].ids.insert(entity_);
        for (const WindowPath& own : channels.paths()) {
            const std::vector<Leg> legs = legs_of(own.stream, shape);
            for (const auto& [type, first, steps] : legs) {
                legs_[type].insert(steps);
                parts_[type].steps.insert(steps.begin(), steps.end());
                parts_[type].ids.insert(
                    {type, first == legs.back().first ? type : schema_.to(steps.back())});
            }
        }
    }

    /// The rows that the blocks of the examples' own type need.
    [[nodiscard]] RowPlan entity_plan() {
        for (const Step step : schema_.steps()) {
            if (schema_.from(step) == entity_) {
                legs_[entity_].insert({step});
            }
        }
        RowPlan plan = plan_for(entity_);
        plan.examples(RowPlan::owned);
        for (std::size_t hop = 0, hops = plan.hops().size(); hop < hops; ++hop) {
            plan.parents(hop);
        }
        return plan;
    }

    /// Keeps what walks read of one of those blocks.
    void store(Index block, const History<float>& history, const HeteroGraph& graph) {
        store(entity_, block, history, graph);
    }

    /// Loads and keeps the blocks of the other types.
    void store_others(const ForecastTask& task) {
        for (const auto& part : parts_) {
            if (const Index type = part.first; type != entity_) {
                const RowPlan plan = plan_for(type);
                tables_.for_each_block(
                    plan, {.examples = plan.has_examples()}, schema_.vertex_types()[type],
                    [&](Index block, const Dataset<float>& data) {
                        store(type, block, {data, schema_, task.past_labels(data.timeline.value())},
                              data.graph);
                    });
            }
        }
    }

    /// HistoryScale::start, by all the blocks that are kept.
    [[nodiscard]] Time start() const { return std::ranges::min(from_all(tables_.team(), start_)); }

    /// The next summarise() gives the summaries of this example as a `row` for the block `home`.
    void ask(std::string_view id, Time time, Index home, Vertex row) {
        asked_.send(tables_.block_of(id), Vertex{0}, Visit{std::string(id), time, home, row});
    }

    /// Its boxes are for rows_in().
    Mailboxes summarise(const WindowChannels& channels, const Freeze& freeze) {
        const std::vector<Stop> stops = stops_for(channels);
        for (const auto& [type, column] : joined(tables_.team(), late_)) {
            add_late_column(late_, type, column);
        }
        Mailboxes results = boxes();
        std::map<Index, Mailboxes> visits;  // by type
        visits.emplace(entity_, std::exchange(asked_, boxes()));
        for (std::size_t round = 0; !visits.empty(); ++round) {
            std::map<Index, Mailboxes> next;
            for (const Stop& stop : stops) {
                if (stop.round == round + 1) {
                    next.try_emplace(stop.type, boxes());
                }
            }
            for (auto& [type, own] : visits) {
                own.deliver();
                for (const Index block : own_boxes(tables_.team(), tables_.blocks())) {
                    const StoredHistory::Opened opened(stored_.at({type, block}), schema_, late_,
                                                       freeze);
                    for (const auto& [stop, visitors] : visitors_in(own, block)) {
                        serve({channels, stops, opened, next, results}, stops[stop], visitors);
                    }
                }
            }
            visits = std::move(next);
        }
        results.deliver();
        return results;
    }

    static Matrix<float> rows_in(const Mailboxes& results, Index home, Index rows, Index width) {
        Matrix<float> all(rows, width);
        results.read(home, [&](std::string_view& rest) {
            Vertex row = 0;
            Vertex first = 0;
            std::size_t count = 0;
            unpack(rest, row, first, count);
            take_bytes(rest, row_data(all, row) + first, count * sizeof(float));
        });
        return all;
    }

private:
    struct Visit {
        std::string id{};  // empty if the approach has ended nowhere
        Time time = 0;
        Index home = 0;
        Vertex row = 0;

        static auto members(auto& self) {
            return std::tie(self.id, self.time, self.home, self.row);
        }
    };

    /// Where examples are after the same first steps of some paths.
    struct Stop {
        Index type = 0;
        Index steps = 0;
        std::size_t round = 0;
        const RowStream* stream = nullptr;  // of one of those paths
        /// The paths that are summarised here, with their first columns.
        std::vector<std::pair<const WindowPath*, Vertex>> summarised{};
        std::set<Vertex> next{};
    };

    struct Work {
        const WindowChannels& channels;
        const std::vector<Stop>& stops;
        const StoredHistory::Opened& block;
        std::map<Index, Mailboxes>& next;
        Mailboxes& results;
    };

    [[nodiscard]] Mailboxes boxes() const { return {tables_.team(), tables_.blocks()}; }

    RowPlan plan_for(Index type) {
        RowPlan plan(tables_.manifest(), tables_.keys());
        plan.vertices(RowPlan::owned, schema_.vertex_types()[type]);
        for (const RelationPath& leg : legs_[type]) {
            plan.path(RowPlan::owned, schema_, leg);
        }
        return plan;
    }

    void store(Index type, Index block, const History<float>& history, const HeteroGraph& graph) {
        add_late_columns(late_, history);
        for (const Step step : schema_.steps()) {
            if (shape_.pace_of_rows(step) > 0) {
                start_ = std::min(start_, first_time(history, step, shape_.scale.start));
            }
        }
        stored_.insert_or_assign({type, block},
                                 StoredHistory(history, graph, parts_.at(type), file_));
    }

    [[nodiscard]] std::vector<Stop> stops_for(const WindowChannels& channels) const {
        std::vector<Stop> stops;
        std::map<RelationPath, Vertex> numbers;
        for (Vertex column = 0; const WindowPath& own : channels.paths()) {
            const RelationPath& path = own.stream.path();
            Vertex before = -1;
            for (std::size_t round = 0; const Leg& leg : legs_of(own.stream, shape_)) {
                const auto [found, fresh] =
                    numbers.try_emplace({path.begin(), path.begin() + leg.first}, stops.size());
                if (fresh) {
                    stops.push_back({leg.type, leg.first, round, &own.stream});
                }
                if (before >= 0) {
                    stops[before].next.insert(found->second);
                }
                before = found->second;
                ++round;
            }
            stops[before].summarised.emplace_back(&own, column);
            column += static_cast<Vertex>(own.summaries.size());
        }
        return stops;
    }

    static std::map<Vertex, std::vector<Visit>> visitors_in(const Mailboxes& visits, Index block) {
        std::map<Vertex, std::vector<Visit>> by_stop;
        visits.read(block, [&](std::string_view& rest) {
            Vertex stop = 0;
            unpack(rest, stop);
            unpack(rest, by_stop[stop].emplace_back());
        });
        return by_stop;
    }

    void serve(const Work& work, const Stop& stop, const std::vector<Visit>& visits) const {
        const History<float>& history = work.block.history();
        std::vector<Example> examples(visits.size());
        std::ranges::transform(visits, examples.begin(), [&](const Visit& visit) {
            return Example{work.block.ids(stop.type).find(visit.id).value_or(-1), visit.time};
        });
        for (const auto& [path, column] : stop.summarised) {
            Matrix<float> rows(std::ssize(visits), std::ssize(path->summaries));
            work.channels.fill<float>(history, *path, examples, stop.steps, rows);
            for (Index n = 0; n < rows.rows(); ++n) {
                work.results.send(visits[n].home, visits[n].row, column,
                                  std::span(row_data(rows, n), rows.cols()));
            }
        }
        for (const Vertex number : stop.next) {
            const Stop& next = work.stops[number];
            for (std::size_t n = 0; n < visits.size(); ++n) {
                const Vertex end =
                    next.stream->approach(history, examples[n], stop.steps, next.steps).end;
                Visit visit = visits[n];
                visit.id = end >= 0 ? work.block.ids(next.type)[end] : "";
                work.next.at(next.type).send(tables_.block_of(end >= 0 ? visit.id : visits[n].id),
                                             number, visit);
            }
        }
    }

    TeamTables& tables_;
    HistoryShape shape_;
    const Schema& schema_ = shape_.schema();
    Index entity_;
    std::map<Index, std::set<RelationPath>> legs_;  // by the type of block that they are walked in
    std::map<Index, HistoryParts> parts_;
    LateColumns late_;
    Time start_ = shape_.scale.start;
    ScratchFile file_;
    std::map<std::pair<Index, Index>, StoredHistory> stored_;  // by type and block
    Mailboxes asked_ = boxes();
};

}  // namespace hgnn::detail
