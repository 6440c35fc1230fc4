// A graph whose edges are in the order of time, so that what came before any moment is a prefix.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "hgnn/core/digest.hpp"
#include "hgnn/core/traversal.hpp"
#include "hgnn/graph/dataset.hpp"

namespace hgnn {

/// Labels that examples may read once they are known, as a vector each.
template <Real Scalar>
struct PastLabels {
    std::vector<Example> known{};  ///< each label's vertex, and when it is known
    Matrix<Scalar> vectors{};
};

/// The edge type, and its vertex type, by which a History leads from a vertex to its past labels.
inline constexpr std::string_view past_labels_name = "(labels)";

/// A database that is no longer brought up to date.
struct Freeze {
    Time at = never;  ///< no example sees a row from this time on
    /// How long after that there are still examples. The earlier ones see the graph as it was up to
    /// so long before their time, so that training meets data as stale as the later ones do.
    Time lasting = 0;
};

/// Refers to the data, which must have a timeline.
template <Real Scalar>
class History {
public:
    /// An edge as its start sees it.
    struct Entry {
        Time time;  ///< the later of its own and its end's, or `always`
        Vertex end;
        Vertex edge;  ///< its row of edge_features(), or -1
    };

    /// `schema` may have types that the data lacks, which are empty, and past_labels_name.
    History(const Dataset<Scalar>& data, Schema schema, PastLabels<Scalar> labels = {},
            const Freeze& freeze = {})
        : data_(&data), schema_(std::move(schema)), labels_(std::move(labels)), freeze_(freeze) {
        detail::require(data.timeline.has_value(), "the data has no times");
        const Schema& given = data.graph.schema();
        given_types_.assign(schema_.edge_type_count(), -1);
        for (Index type = 0; type < given.edge_type_count(); ++type) {
            if (const auto own = detail::same_edge_type(schema_, given, given.edge_types()[type])) {
                given_types_[*own] = type;
            }
        }
        rows_.resize(2 * given_types_.size());
        tables_.resize(given_types_.size());
        for (const Step step : schema_.steps()) {
            Rows& rows = rows_[index_of(step)];
            rows.offsets.resize(vertex_count(schema_.from(step)) + 1);
            if (schema_.type_of(step).name == past_labels_name) {
                list_labels(rows);
            } else if (const Index type = given_types_[step.edge_type]; type >= 0) {
                list_edges(step, {type, step.reversed}, rows);
            }
        }
    }
    History(const Dataset<Scalar>&&, Schema, PastLabels<Scalar> = {}, const Freeze& = {}) = delete;

    [[nodiscard]] const Schema& schema() const { return schema_; }

    /// The time as of which an example at `time` sees the graph.
    [[nodiscard]] Time as_of(Time time) const {
        if (time >= freeze_.at || freeze_.lasting == 0) {
            return std::min(time, freeze_.at);
        }
        return time - freeze_.lasting * Random(tools::Digest().add(time).value()).uniform();
    }

    [[nodiscard]] Index vertex_count(Index type) const {
        const std::string& name = schema_.vertex_types()[type];
        return data_->graph.schema().has_vertex_type(name) ? data_->graph.vertex_count(name)
                                                           : features(type).rows();
    }

    [[nodiscard]] const Matrix<Scalar>& features(Index type) const {
        const std::string& name = schema_.vertex_types()[type];
        if (name == past_labels_name) {
            return labels_.vectors;
        }
        return data_->graph.schema().has_vertex_type(name) ? data_->features[name] : nothing_;
    }
    [[nodiscard]] const Matrix<Scalar>& edge_features(Index edge_type) const {
        return tables_[edge_type] != nullptr ? tables_[edge_type]->features : nothing_;
    }

    /// That of one of a vertex's edges, if the type has weights.
    [[nodiscard]] std::optional<double> weight(Step step, Vertex start, const Entry& entry) const {
        if (const EdgeRows<Scalar>* table = tables_[step.edge_type]) {
            return table->weights.empty() ? std::nullopt
                                          : std::optional<double>(table->weights[entry.edge]);
        }
        const Step given{given_types_[step.edge_type], step.reversed};
        const HeteroGraph& graph = data_->graph;
        return given.edge_type >= 0 && graph.has_weights(given)
                   ? std::optional(graph.weight(given, graph.position(given, start, entry.end)))
                   : std::nullopt;
    }

    /// The columns of a vertex type, or under edge_encoding_key() of an edge type, whose cells may
    /// be known only after their rows.
    [[nodiscard]] std::span<const LateColumn> late_columns(const std::string& key) const {
        const auto& all = data_->timeline.value().late_columns;
        const auto found = all.find(key);
        return found != all.end() ? found->second : std::span<const LateColumn>();
    }

    /// For each of some series, the places among a vertex's edges at which it sets a record,
    /// ascending.
    using Records = std::vector<std::vector<Index>>;

    /// Calls find() once for a path and a vertex. The rules of earlier runs have no records.
    [[nodiscard]] const Records& records(const std::vector<Step>& path, Vertex vertex,
                                         const std::function<Records()>& find) const {
        const std::scoped_lock lock(records_->lock);
        const auto [found, fresh] = records_->all.try_emplace({path, vertex});
        if (fresh && !data_->earlier_rules) {
            found->second = find();
        }
        return found->second;
    }

    /// Empty if the type has no times.
    [[nodiscard]] std::span<const Time> times(Index type) const {
        const auto& all = data_->timeline.value().vertex_times;
        const auto found = all.find(schema_.vertex_types()[type]);
        return found != all.end() ? found->second : std::span<const Time>();
    }

    /// Whether the edges, or the vertices that they lead to, have times.
    [[nodiscard]] bool has_times(Step step) const {
        const EdgeRows<Scalar>* table = tables_[step.edge_type];
        return data_->timeline.value().vertex_times.contains(
                   schema_.vertex_types()[schema_.to(step)]) ||
               vertex_count(schema_.to(step)) == 0 ||
               (table != nullptr && table->times.size() == table->from.size());
    }

    /// An example is about its vertex, so it sees that one at its very time too, frozen or not.
    [[nodiscard]] bool sees_own_vertex(Index type, const Example& example) const {
        const std::span<const Time> all = times(type);
        if (all.empty()) {
            return true;
        }
        const Time own = detail::dated(all[example.vertex]);
        return own == example.time || own < std::min(example.time, freeze_.at);
    }

    /// The edges of a vertex that are strictly before `time`, oldest first.
    [[nodiscard]] std::span<const Entry> before(Step step, Vertex vertex, Time time) const {
        const Rows& rows = rows_[index_of(step)];
        const std::span<const Entry> all(rows.entries.data() + rows.offsets[vertex],
                                         rows.entries.data() + rows.offsets[vertex + 1]);
        return {all.begin(), std::ranges::lower_bound(all, time, {}, &Entry::time)};
    }

private:
    struct Rows {
        std::vector<Index> offsets;
        detail::RawVector<Entry> entries;
    };

    struct KnownRecords {
        std::mutex lock;
        std::map<std::pair<std::vector<Step>, Vertex>, Records> all;
    };

    static Index index_of(Step step) { return 2 * step.edge_type + (step.reversed ? 1 : 0); }

    /// list(emit) calls emit(start, entry) for each edge. tie(entry) orders those of one time.
    static void fill(Rows& rows, const auto& list, const auto& tie) {
        list([&](Vertex start, const Entry& /*entry*/) { ++rows.offsets[start + 1]; });
        std::partial_sum(rows.offsets.begin(), rows.offsets.end(), rows.offsets.begin());
        rows.entries.resize(rows.offsets.back());
        std::vector<Index> next = rows.offsets;
        list([&](Vertex start, const Entry& entry) { rows.entries[next[start]++] = entry; });
        detail::for_each_row(rows.offsets, [&](Index row, int /*worker*/) {
            std::sort(rows.entries.begin() + rows.offsets[row],
                      rows.entries.begin() + rows.offsets[row + 1],
                      [&](const Entry& a, const Entry& b) {
                          return a.time != b.time ? a.time < b.time : tie(a) < tie(b);
                      });
        });
    }

    void list_labels(Rows& rows) const {
        const auto list = [&](const auto& emit) {
            for (Vertex label = 0; const Example& known : labels_.known) {
                emit(known.vertex, {known.time, label++, -1});
            }
        };
        fill(rows, list, [](const Entry& entry) { return entry.end; });
    }

    /// The numbers of vertices depend on later rows too, so they must not break ties.
    void list_edges(Step step, Step given, Rows& rows) {
        const HeteroGraph& graph = data_->graph;
        const std::span<const Time> end_times = times(schema_.to(step));
        // If neither an edge nor its end says when they came to be, though their kind has times, it
        // may be the future.
        const auto time_of = [&](Vertex end, Time own) {
            const Time time = end_times.empty() ? own : std::max(own, end_times[end]);
            return time == always && !end_times.empty() ? never : time;
        };
        const auto found = data_->edge_tables.find(graph.schema().type_of(given).name);
        if (found == data_->edge_tables.end()) {
            const IdTable& ids = graph.ids(graph.schema().to(given));
            std::vector<std::uint64_t> digests(ids.size());
            std::ranges::generate(digests, [&, end = Index{0}]() mutable {
                return tools::Digest().add(ids[end++]).value();
            });
            const auto list = [&](const auto& emit) {
                for (Vertex start = 0; start < graph.edges(given).rows(); ++start) {
                    for (const Vertex end : graph.edges(given).row(start)) {
                        emit(start, {time_of(end, always), end, -1});
                    }
                }
            };
            fill(rows, list, [&](const Entry& entry) { return digests[entry.end]; });
            return;
        }
        const EdgeRows<Scalar>& table = *(tables_[step.edge_type] = &found->second);
        const auto& starts = step.reversed ? table.to : table.from;
        const auto& ends = step.reversed ? table.from : table.to;
        const auto list = [&, both_ways = schema_.type_of(step).symmetric](const auto& emit) {
            for (Vertex edge = 0; edge < std::ssize(starts); ++edge) {
                const Time own = table.times.empty() ? always : table.times[edge];
                emit(starts[edge], {time_of(ends[edge], own), ends[edge], edge});
                if (both_ways && starts[edge] != ends[edge]) {
                    emit(ends[edge], {time_of(starts[edge], own), starts[edge], edge});
                }
            }
        };
        fill(rows, list, [](const Entry& entry) { return entry.edge; });
    }

    const Dataset<Scalar>* data_;
    Schema schema_;
    PastLabels<Scalar> labels_;
    Freeze freeze_;
    std::vector<Rows> rows_;                       // along and against each edge type
    std::vector<const EdgeRows<Scalar>*> tables_;  // by edge type, or null
    std::vector<Index> given_types_;               // by edge type: the data's, or -1
    Matrix<Scalar> nothing_;
    std::shared_ptr<KnownRecords> records_ = std::make_shared<KnownRecords>();
};

}  // namespace hgnn
