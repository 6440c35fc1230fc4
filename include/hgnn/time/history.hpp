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
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "hgnn/core/digest.hpp"
#include "hgnn/core/shared_containers.hpp"
#include "hgnn/core/traversal.hpp"
#include "hgnn/graph/dataset.hpp"
#include "hgnn/time/row_values.hpp"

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

/// Refers to the data, which must have a timeline. Copies share what was loaded, and each may then
/// take changes of its own.
template <Real Scalar>
class History {
public:
    /// An edge as its start sees it.
    struct Entry {
        Time time;  ///< the later of its own and its end's, or `always`
        Vertex end;
        Vertex edge;  ///< its row among edges(), or -1
    };

    /// The entries of all vertices on one step. Without offsets, none has any.
    struct Rows {
        std::vector<Index> offsets;
        detail::RawVector<Entry> entries;
    };
    using Values = typename RowValues<Scalar>::Loaded;

    /// `schema` may have types that the data lacks, which are empty, and past_labels_name.
    History(const Dataset<Scalar>& data, Schema schema, PastLabels<Scalar> labels = {},
            const Freeze& freeze = {})
        : data_(&data),
          loaded_(std::make_shared<Loaded>(Loaded{std::move(schema), std::move(labels)})),
          freeze_(freeze) {
        detail::require(data.timeline.has_value(), "the data has no times");
        const Schema& own = loaded_->schema;
        const Schema& given = data.graph.schema();
        loaded_->given_types.assign(own.edge_type_count(), -1);
        for (Index type = 0; type < given.edge_type_count(); ++type) {
            if (const auto same = detail::same_edge_type(own, given, given.edge_types()[type])) {
                loaded_->given_types[*same] = type;
            }
        }
        for (const std::string& name : own.vertex_types()) {
            vertices_.emplace_back(loaded_vertices(name));
        }
        for (const Index type : loaded_->given_types) {
            const auto found = type >= 0 ? data.edge_tables.find(given.edge_types()[type].name)
                                         : data.edge_tables.end();
            loaded_->tables.push_back(found != data.edge_tables.end() ? &found->second : nullptr);
            edges_.emplace_back(found != data.edge_tables.end()
                                    ? loaded_edges(found->first, found->second)
                                    : Values{0, &loaded_->nothing});
        }
        loaded_->rows.resize(2 * edges_.size());
        changed_.resize(2 * edges_.size());
        for (const Step step : own.steps()) {
            Rows& rows = loaded_->rows[index_of(step)];
            rows.offsets.resize(vertex_count(own.from(step)) + 1);
            if (own.type_of(step).name == past_labels_name) {
                list_labels(rows);
            } else if (const Index type = loaded_->given_types[step.edge_type]; type >= 0) {
                list_edges(step, {type, step.reversed}, rows);
            }
        }
    }
    History(const Dataset<Scalar>&&, Schema, PastLabels<Scalar> = {}, const Freeze& = {}) = delete;

    /// From the parts of another, whose data is gone. So it has only what before() and the values
    /// give. `steps` has the rows of some steps, and it refers to the values.
    History(Schema schema, std::map<Step, Rows> steps, std::span<const Values> vertices,
            std::span<const Values> edges, const Freeze& freeze)
        : data_(nullptr),
          loaded_(std::make_shared<Loaded>(Loaded{std::move(schema), {}})),
          freeze_(freeze),
          vertices_(vertices.begin(), vertices.end()),
          edges_(edges.begin(), edges.end()),
          changed_(2 * edges.size()) {
        loaded_->rows.resize(changed_.size());
        for (auto& [step, rows] : steps) {
            loaded_->rows[index_of(step)] = std::move(rows);
        }
    }

    [[nodiscard]] const Schema& schema() const { return loaded_->schema; }
    /// Without the changes.
    [[nodiscard]] const Rows& rows(Step step) const { return loaded_->rows[index_of(step)]; }

    /// The time as of which an example at `time` sees the graph.
    [[nodiscard]] Time as_of(Time time) const {
        if (time >= freeze_.at || freeze_.lasting == 0) {
            return std::min(time, freeze_.at);
        }
        return time - freeze_.lasting * Random(tools::Digest().add(time).value()).uniform();
    }

    [[nodiscard]] Index vertex_count(Index type) const { return vertices_[type].size(); }

    [[nodiscard]] const RowValues<Scalar>& vertices(Index type) const { return vertices_[type]; }
    /// It has no rows unless has_table().
    [[nodiscard]] const RowValues<Scalar>& edges(Index type) const { return edges_[type]; }
    /// Whether the edges have times or features of their own, so that repeats stay apart.
    [[nodiscard]] bool has_table(Index edge_type) const {
        return loaded_->tables[edge_type] != nullptr;
    }

    /// That of one of a vertex's edges, if the type has weights.
    [[nodiscard]] std::optional<double> weight(Step step, Vertex start, const Entry& entry) const {
        if (has_table(step.edge_type)) {
            const RowValues<Scalar>& own = edges_[step.edge_type];
            return own.loaded().weights.empty() ? std::nullopt
                                                : std::optional<double>(own.weight(entry.edge));
        }
        const Step given{loaded_->given_types[step.edge_type], step.reversed};
        const HeteroGraph& graph = data_->graph;
        return given.edge_type >= 0 && graph.has_weights(given)
                   ? std::optional(graph.weight(given, graph.position(given, start, entry.end)))
                   : std::nullopt;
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

    /// Whether the edges, or the vertices that they lead to, have times.
    [[nodiscard]] bool has_times(Step step) const {
        const EdgeRows<Scalar>* table = loaded_->tables[step.edge_type];
        return vertices_[schema().to(step)].loaded().timed ||
               vertex_count(schema().to(step)) == 0 ||
               (table != nullptr && table->times.size() == table->from.size());
    }

    /// An example is about its vertex, so it sees that one at its very time too, frozen or not.
    [[nodiscard]] bool sees_own_vertex(Index type, const Example& example) const {
        if (!vertices_[type].loaded().timed) {
            return true;
        }
        const Time own = detail::dated(vertices_[type].time(example.vertex));
        return own == example.time || own < std::min(example.time, freeze_.at);
    }

    /// All the edges of a vertex, oldest first.
    [[nodiscard]] std::span<const Entry> all(Step step, Vertex vertex) const {
        if (const auto* own = changed_[index_of(step)].find(vertex)) {
            return own->all();
        }
        const Rows& rows = loaded_->rows[index_of(step)];
        return vertex + 1 < std::ssize(rows.offsets)
                   ? std::span<const Entry>(rows.entries.data() + rows.offsets[vertex],
                                            rows.entries.data() + rows.offsets[vertex + 1])
                   : std::span<const Entry>();
    }

    /// Those that are strictly before `time`.
    [[nodiscard]] std::span<const Entry> before(Step step, Vertex vertex, Time time) const {
        const std::span<const Entry> own = all(step, vertex);
        return {own.begin(), std::ranges::lower_bound(own, time, {}, &Entry::time)};
    }

    /// Either takes a `row` just past the last, too.
    void set_vertex(Index type, Index row, typename RowValues<Scalar>::Row values) {
        vertices_[type].set(row, std::move(values));
        records_ = std::make_shared<KnownRecords>();
    }
    void set_edge(Index type, Index row, typename RowValues<Scalar>::Row values) {
        edges_[type].set(row, std::move(values));
        records_ = std::make_shared<KnownRecords>();
    }

    /// Keeps the first so many of a vertex's edges, and puts `rest` after them. If it keeps all,
    /// the time does not depend on how many they are.
    void set_entries(Step step, Vertex vertex, Index kept, std::span<const Entry> rest) {
        const auto* earlier = changed_[index_of(step)].find(vertex);
        detail::SharedVector<Entry> own;
        if (earlier != nullptr && earlier->size() == kept) {
            own = *earlier;
        } else {
            own.append(all(step, vertex).first(kept));
        }
        own.append(rest);
        changed_[index_of(step)].set(vertex, std::move(own));
        records_ = std::make_shared<KnownRecords>();
    }

    /// What orders the edges of one time that have no table. The numbers of vertices depend on
    /// later rows too, so they must not.
    static std::uint64_t tie_of(std::string_view end) { return tools::Digest().add(end).value(); }

private:
    struct Loaded {
        Schema schema;
        PastLabels<Scalar> labels;
        std::vector<Rows> rows{};                       // along and against each edge type
        std::vector<const EdgeRows<Scalar>*> tables{};  // by edge type, or null
        std::vector<Index> given_types{};               // by edge type: the data's, or -1
        Matrix<Scalar> nothing{};
    };

    struct KnownRecords {
        std::mutex lock;
        std::map<std::pair<std::vector<Step>, Vertex>, Records> all;
    };

    static Index index_of(Step step) { return 2 * step.edge_type + (step.reversed ? 1 : 0); }

    [[nodiscard]] std::span<const LateColumn> late_columns(const std::string& key) const {
        const auto& late = data_->timeline.value().late_columns;
        const auto found = late.find(key);
        return found != late.end() ? found->second : std::span<const LateColumn>();
    }

    [[nodiscard]] Values loaded_vertices(const std::string& name) const {
        if (name == past_labels_name) {
            return {loaded_->labels.vectors.rows(), &loaded_->labels.vectors};
        }
        if (!data_->graph.schema().has_vertex_type(name)) {
            return {0, &loaded_->nothing};
        }
        const auto& times = data_->timeline.value().vertex_times;
        const auto found = times.find(name);
        return {data_->graph.vertex_count(name), &data_->features[name],
                found != times.end() ? found->second : std::span<const Time>(),
                found != times.end(), late_columns(name)};
    }

    [[nodiscard]] Values loaded_edges(const std::string& name,
                                      const EdgeRows<Scalar>& table) const {
        return {.rows = std::ssize(table.from),
                .features = &table.features,
                .late = late_columns(edge_encoding_key(name)),
                .weights = table.weights};
    }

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
            for (Vertex label = 0; const Example& known : loaded_->labels.known) {
                emit(known.vertex, {known.time, label++, -1});
            }
        };
        fill(rows, list, [](const Entry& entry) { return entry.end; });
    }

    void list_edges(Step step, Step given, Rows& rows) const {
        const HeteroGraph& graph = data_->graph;
        const std::span<const Time> end_times = vertices_[schema().to(step)].loaded().times;
        // If neither an edge nor its end says when they came to be, though their kind has times, it
        // may be the future.
        const auto time_of = [&](Vertex end, Time own) {
            const Time time = end_times.empty() ? own : std::max(own, end_times[end]);
            return time == always && !end_times.empty() ? never : time;
        };
        if (!has_table(step.edge_type)) {
            const IdTable& ids = graph.ids(graph.schema().to(given));
            std::vector<std::uint64_t> digests(ids.size());
            std::ranges::generate(digests,
                                  [&, end = Index{0}]() mutable { return tie_of(ids[end++]); });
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
        const EdgeRows<Scalar>& table = *loaded_->tables[step.edge_type];
        const auto& starts = step.reversed ? table.to : table.from;
        const auto& ends = step.reversed ? table.from : table.to;
        const auto list = [&, both_ways = schema().type_of(step).symmetric](const auto& emit) {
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
    std::shared_ptr<Loaded> loaded_;  // which only the constructor changes
    Freeze freeze_;
    std::vector<RowValues<Scalar>> vertices_;  // by type
    std::vector<RowValues<Scalar>> edges_;
    std::vector<detail::SharedMap<Vertex, detail::SharedVector<Entry>>> changed_;  // by step
    std::shared_ptr<KnownRecords> records_ = std::make_shared<KnownRecords>();
};

}  // namespace hgnn
