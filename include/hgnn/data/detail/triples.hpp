// Folders of triples, the form in which knowledge graphs are published: each line of train.txt is a
// head, a relation and a tail.
#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <utility>

#include "hgnn/data/detail/found_edges.hpp"
#include "hgnn/data/detail/graph_checks.hpp"
#include "hgnn/graph/dataset.hpp"

namespace hgnn::detail {

/// Only train.txt gives edges. The other two files are held out, and add the entities and
/// relations that it lacks.
inline Dataset<float> read_triples(const std::filesystem::path& folder, const Storage& storage,
                                   bool strict) {
    Loading loading{Notes(strict)};
    const Index entity = loading.builder.add_vertex_type("entity");
    FoundEdges found;
    std::map<std::string, FoundEdges> held_out;
    EdgeSource training{"training"};
    for (const std::string part : {"train.txt", "valid.txt", "test.txt"}) {
        const auto file = folder / (storage.exists(folder / part) ? part : part + ".gz");
        if (!storage.exists(file)) {
            continue;
        }
        const TableSource source{{file}, {.header = false, .quotes = false}, "", storage};
        if (part == "train.txt") {
            training.table = source;
        }
        Table table(source, {"1", "2", "3"});
        while (table.next()) {
            if (table.width() > 3 && !table[3].empty()) {
                table.fail("the row has ", table.width(), " cells, and a triple has 3");
            }
            if (table[0].empty() || table[1].empty() || table[2].empty()) {
                table.fail("a triple needs a head, a relation and a tail");
            }
            const Vertex head = loading.builder.add_vertex(entity, table[0]);
            const Vertex tail = loading.builder.add_vertex(entity, table[2]);
            auto* group = &found.group_of(training, table[1], entity, entity, table);
            if (part != "train.txt") {
                group = &held_out[part].group_of(training, table[1], entity, entity, table);
            }
            group->edges.push_back({head, tail, std::nullopt});
        }
        table.report(loading.notes);
    }
    EntryTypes types_of{{&training, {}}};
    found.move_into(loading, types_of);
    const std::vector<Index> listed = loading.listed_edges();
    HeteroGraph graph = std::move(loading.builder).build();
    note_edge_counts(graph, types_of, listed, loading.notes);
    note_isolated(graph, entity, first_vertices(graph.vertex_count()),
                  folder.string() + ": entities", loading.notes);
    const std::set<Index>& types = types_of.at(&training);
    LinkTargets links{{types.begin(), types.end()}, true};
    for (const auto& [part, edges] : held_out) {
        (part == "test.txt" ? links.test : links.validation) =
            edges.links(graph.schema(), types, part, loading.notes);
    }
    Features<float> features(graph);
    return {.graph = std::move(graph),
            .features = std::move(features),
            .labels = {},
            .notes = loading.notes.all(),
            .types_from_columns = true,
            .links = std::move(links)};
}

}  // namespace hgnn::detail
