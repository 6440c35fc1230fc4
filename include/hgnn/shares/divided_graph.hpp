// Loads one member's share of a graph without times: its own vertices with their features, and the
// edges at them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <numeric>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "hgnn/data/detail/shares/team_tables.hpp"
#include "hgnn/graph/graph_share.hpp"
#include "hgnn/run/detail/evidence.hpp"

namespace hgnn::detail {

/// It refers to the tables. All members make the same calls.
class DividedGraph {
public:
    explicit DividedGraph(TeamTables& tables)
        : tables_(tables), team_(tables.team()), manifest_(tables.manifest()) {
        for (const VertexSource& entry : manifest_.vertices) {
            require<NotShared>(entry.id.columns[0] != Table::row_number, "the rows of '",
                               entry.name, "' have no ids");
            types_.add_vertex_type(entry.name);
        }
        for (const EdgeSource& entry : manifest_.edges) {
            require<NotShared>(entry.features.empty(), "its edges have features");
            std::ranges::for_each(entry.ends,
                                  [&](const EndSource& end) { require_features(end.type); });
        }
        std::ranges::for_each(manifest_.vertices,
                              [&](const VertexSource& entry) { require_features(entry.name); });
        Manifest listed{.name = manifest_.name, .vertices = without_times(manifest_.vertices)};
        RowPlan plan(listed, tables.keys());
        for (VertexSource& entry : listed.vertices) {
            entry.vectors.clear();  // which are not encoded
            const std::size_t table = tables.tables().find(entry.table).value();
            plan.some_rows(table,
                           share_of_rows(tables.tables(), table, 4 * tables.limits().sample));
        }
        tables.take_sample(listed, tables.route(listed, plan, 1, {}).shared(), false);
    }

    [[nodiscard]] std::shared_ptr<GraphShare> load() {
        std::vector<Listed> own;
        for (const VertexSource& entry : without_times(manifest_.vertices)) {
            own.push_back(load_vertices(entry));
        }
        const HeteroGraph near = load_edges();
        const auto halo = std::make_shared<Halo>(Halo{&team_});
        std::vector<std::vector<Vertex>> places;  // by type and vertex of `near`
        GraphBuilder builder(near.schema());
        for (Index type = 0; type < std::ssize(own); ++type) {
            places.push_back(find_places(near, type, own[type], halo->types.emplace_back()));
            for (Index vertex = 0; vertex < own[type].ids.size(); ++vertex) {
                builder.add_vertex(type, own[type].ids[vertex]);
            }
        }
        for (const Step step : near.schema().steps()) {
            halo->edges.emplace(step, own_edges(near, step, places, *halo));
        }
        HeteroGraph graph = std::move(builder).build();
        graph.halo = halo;
        Features<float> features(graph);
        for (Index type = 0; type < features.types(); ++type) {
            features.set(type, std::move(own[type].features));
            for (auto& [column, members] : own[type].categories) {
                features.set_categories(graph.schema().vertex_types()[type], column,
                                        std::move(members));
            }
        }
        const auto share = std::make_shared<GraphShare>(std::move(graph), std::move(features));
        count(*share);
        return share;
    }

    /// Those of a member's vertices of a type.
    [[nodiscard]] std::vector<Vertex> without_evidence(const GraphShare& share,
                                                       const std::string& name) const {
        const Schema& schema = share.graph.schema();
        const Index type = schema.vertex_type(name);
        std::vector<Vertex> blank = detail::without_evidence(
            share.graph, share.features, tables_.sample().encoding, name, false);
        std::erase_if(blank, [&](Vertex vertex) {
            return std::ranges::any_of(share.graph.halo->edges, [&](const auto& step) {
                return schema.from(step.first) == type &&
                       !step.second.row(share.graph.halo->types[type].own[vertex]).empty();
            });
        });
        return blank;
    }

private:
    struct Listed {
        IdTable ids{};
        std::vector<Index> rows{};  // in the whole table
        Matrix<float> features{};
        CategoryColumns categories{};
    };

    /// A graph that is divided is for labels without times, so no time is read.
    static std::vector<VertexSource> without_times(std::vector<VertexSource> entries) {
        for (VertexSource& entry : entries) {
            entry.time_column = entry.time_via = "";
        }
        return entries;
    }

    void require_features(const std::string& type) const {
        const auto entry = std::ranges::find(manifest_.vertices, type, &VertexSource::name);
        require<NotShared>(entry != manifest_.vertices.end() &&
                               (!entry->features.empty() || !entry->vectors.empty()),
                           "the type '", type,
                           "' has no features, so it needs an embedding of the whole graph");
    }

    Listed load_vertices(const VertexSource& entry) {
        const Manifest part{.name = manifest_.name, .vertices = {entry}};
        RowPlan plan(part, tables_.keys());
        plan.vertices(RowPlan::owned, entry.name);
        const PackedTables rows = tables_.route(part, plan).block(team_.rank());
        Listed own;
        Table table = open_packed(rows, entry.table, entry.id.columns);
        for (IdReader ids =
                 tables_.keys().reader(tables_.keys().listing(entry.name).value(), table);
             table.next();) {
            if (const std::string_view id = ids.id(entry.name);
                !id.empty() && own.ids.add(id) == std::ssize(own.rows)) {
                own.rows.push_back(table.number());
            }
        }
        const Dataset<float> data = tables_.load(part, rows, {.complete = true});
        own.features = data.features[entry.name];
        own.categories = data.features.categories(entry.name);
        return own;
    }

    HeteroGraph load_edges() {
        Manifest part{.name = manifest_.name, .edges = manifest_.edges};
        RowPlan plan(part, tables_.keys());
        for (EdgeSource& entry : part.edges) {
            entry.time_column.clear();
            for (const EndSource& end : entry.ends) {
                plan.follow(RowPlan::owned,
                            tables_.keys().number(entry.table, end.cells, end.type));
            }
        }
        const PackedTables rows = tables_.route(part, plan).block(team_.rank());
        return tables_.load(part, rows, {.complete = true}, types_).graph;
    }

    /// Asks the owners of the ghosts for their rows in the table, which order the places.
    std::vector<Vertex> find_places(const HeteroGraph& near, Index type, const Listed& own,
                                    Halo::Type& halo) const {
        const IdTable& ids = near.ids(type);
        std::vector<std::string> messages(team_.size());
        halo.sent = halo.ghosts = std::vector<std::vector<Vertex>>(team_.size());
        for (Vertex vertex = 0; vertex < ids.size(); ++vertex) {
            const Index member = tables_.block_of(ids[vertex]);
            pack(messages[member], ids[vertex]);
            halo.ghosts[member].push_back(vertex);
        }
        Index unlisted = 0;
        messages = team_.exchange(std::move(messages));
        for (std::size_t member = 0; member < messages.size(); ++member) {
            const std::string asked = std::exchange(messages[member], {});
            std::string id;
            for (std::string_view rest = asked; !rest.empty();) {
                unpack(rest, id);
                const Vertex vertex = halo.sent[member].emplace_back(own.ids.find(id).value_or(-1));
                unlisted += vertex < 0 ? 1 : 0;
                pack(messages[member], vertex < 0 ? 0 : own.rows[vertex]);
            }
        }
        require<NotShared>(total_of(team_, unlisted) == 0, "its edges name ids that the table of '",
                           near.schema().vertex_types()[type],
                           "' lacks, whose features come from the whole graph");
        messages = team_.exchange(std::move(messages));
        std::vector<Index> rows(ids.size());
        for (std::size_t member = 0; member < messages.size(); ++member) {
            for (std::string_view rest = messages[member];
                 const Vertex vertex : halo.ghosts[member]) {
                unpack(rest, rows[vertex]);
            }
        }
        std::vector<Index> all = rows;
        all.insert(all.end(), own.rows.begin(), own.rows.end());
        std::ranges::sort(all);
        all.erase(std::ranges::unique(all).begin(), all.end());
        const auto places_of = [&](const std::vector<Index>& some) {
            std::vector<Vertex> places(some.size());
            std::ranges::transform(some, places.begin(), [&](Index row) {
                return static_cast<Vertex>(std::ranges::lower_bound(all, row) - all.begin());
            });
            return places;
        };
        std::vector<Vertex> places = places_of(rows);
        halo.places = std::ssize(all);
        halo.own = places_of(own.rows);
        halo.sent[team_.rank()] = halo.ghosts[team_.rank()] = {};
        for (int member = 0; member < team_.size(); ++member) {
            std::ranges::transform(halo.sent[member], halo.sent[member].begin(),
                                   [&](Vertex vertex) { return halo.own[vertex]; });
            std::ranges::transform(halo.ghosts[member], halo.ghosts[member].begin(),
                                   [&](Vertex vertex) { return places[vertex]; });
            halo.longest = std::max(halo.longest, std::ssize(halo.sent[member]));
        }
        halo.longest = std::ranges::max(from_all(team_, halo.longest));
        return places;
    }

    [[nodiscard]] Relation<> own_edges(const HeteroGraph& near, Step step,
                                       const std::vector<std::vector<Vertex>>& places,
                                       const Halo& halo) const {
        const Index from = near.schema().from(step);
        const Index to = near.schema().to(step);
        std::vector<Relation<>::Entry> pairs;
        for (Vertex start = 0; start < near.vertex_count(from); ++start) {
            if (tables_.block_of(near.ids(from)[start]) == team_.rank()) {
                for (const Vertex end : near.edges(step).row(start)) {
                    pairs.push_back({places[from][start], places[to][end]});
                }
            }
        }
        return {halo.types[from].places, halo.types[to].places, pairs};
    }

    /// The digest is a sum over the vertices, so it does not depend on who has which.
    void count(GraphShare& share) const {
        const HeteroGraph& graph = share.graph;
        std::uint64_t digest = 0;
        for (Index type = 0; type < share.features.types(); ++type) {
            const Halo::Type& halo = graph.halo->types[type];
            const Matrix<float>& features = share.features[type];
            Matrix<double> names(halo.places, 1);
            for (Index vertex = 0; vertex < features.rows(); ++vertex) {
                names(halo.own[vertex], 0) = fraction_of(id_hash(graph.ids(type)[vertex]));
                digest += Digest()
                              .add(graph.ids(type)[vertex])
                              .add(std::span(row_data(features, vertex), features.cols()))
                              .value();
            }
            graph.halo->complete<double>(type, names);
            for (const auto& [step, edges] : graph.halo->edges) {
                const Index from = graph.schema().from(step);
                for (Index vertex = 0;
                     graph.schema().to(step) == type && vertex < graph.vertex_count(from);
                     ++vertex) {
                    Digest own = Digest().add(step.edge_type).add(graph.ids(from)[vertex]);
                    std::ranges::for_each(edges.row(graph.halo->types[from].own[vertex]),
                                          [&](Vertex end) { own.add(names(end, 0)); });
                    digest += own.value();
                }
            }
            share.vertex_counts.push_back(total_of(team_, graph.vertex_count(type)));
        }
        for (Index type = 0; type < graph.schema().edge_type_count(); ++type) {
            share.edge_counts.push_back(
                total_of(team_, graph.halo->edges.at({type, false}).entries()));
        }
        const std::vector<std::uint64_t> digests = from_all(team_, digest);
        share.digest = std::reduce(digests.begin(), digests.end());
    }

    TeamTables& tables_;
    const Team& team_;
    const Manifest& manifest_;
    GraphBuilder types_;
};

}  // namespace hgnn::detail
