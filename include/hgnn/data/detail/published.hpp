// The DBLP, Movie and Foursquare graphs, as Hussein, Yang and Cudre-Mauroux published them with
// JUST. An id's first letter is its type, and an edge runs from the first column to the second.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/graph/dataset.hpp"
#include "hgnn/graph/graph_builder.hpp"
#include "hgnn/tables/table.hpp"

namespace hgnn::detail {

struct PublishedDataset {
    struct Edge {
        std::string_view name;
        std::string_view from;
        std::string_view to;
    };
    enum class LabelColumns : std::uint8_t { flags_under_header, flags, class_name };

    std::string_view name;
    std::string_view edge_file;  // under just/
    std::string_view label_file;
    const char* separator;
    std::vector<std::string_view> vertex_types;  // the labelled one first; initials are distinct
    std::vector<Edge> edge_types;
    LabelColumns label_columns;
    std::vector<std::string> meta_paths;
};

inline std::vector<PublishedDataset> published_datasets() {
    using Columns = PublishedDataset::LabelColumns;
    return {
        {"dblp",
         "DBLP/dblp.edgelist",
         "DBLP/dblp_labels.txt",
         " ",
         {"author", "paper", "topic", "venue"},
         {{"written_by", "paper", "author"},
          {"cites", "paper", "paper"},
          {"mentions", "paper", "topic"},
          {"published_in", "paper", "venue"}},
         Columns::flags_under_header,
         {"~written_by/written_by", "~written_by/published_in/~published_in/written_by",
          "~written_by/mentions/~mentions/written_by"}},
        {"movie",
         "Movies/Movies.txt",
         "Movies/Movie_labels.txt",
         "\t",
         {"movie", "actor", "director", "composer"},
         {{"stars", "movie", "actor"},
          {"directed_by", "movie", "director"},
          {"scored_by", "movie", "composer"},
          {"movie_link", "movie", "movie"},
          {"actor_link", "actor", "actor"}},
         Columns::flags,
         {"stars/~stars", "directed_by/~directed_by", "scored_by/~scored_by"}},
        {"foursquare",
         "Foursquare/Foursquare.txt",
         "Foursquare/Foursquare_labels.txt",
         ",",
         {"place", "check_in", "user", "time_slot"},
         {{"hosts", "place", "check_in"},
          {"makes", "user", "check_in"},
          {"contains", "time_slot", "check_in"},
          {"friend", "user", "user"}},
         Columns::class_name,
         {"hosts/~makes/makes/~hosts", "hosts/~contains/contains/~hosts"}},
    };
}

inline HeteroGraph read_published_graph(const PublishedDataset& source,
                                        const std::filesystem::path& file, Notes& notes) {
    GraphBuilder builder;
    for (const auto type : source.vertex_types) {
        builder.add_vertex_type(type);
    }
    for (const auto& edge : source.edge_types) {
        builder.add_edge_type(edge.name, edge.from, edge.to);
    }
    Index lines = 0;
    for (Table table(file, {"1", "2"}, {.separator = source.separator, .header = false});
         table.next(); ++lines) {
        const auto type = std::ranges::find_if(source.edge_types, [&](const auto& edge) {
            return table[0].starts_with(edge.from[0]) && table[1].starts_with(edge.to[0]);
        });
        if (type == source.edge_types.end()) {
            table.fail(source.name, " has no edge type from ", excerpt(table[0]), " to ",
                       excerpt(table[1]));
        }
        builder.add_edge(type - source.edge_types.begin(), table[0], table[1]);
    }
    HeteroGraph graph = std::move(builder).build();
    if (lines > graph.edge_count()) {
        notes.add(file.string(), ": ", lines - graph.edge_count(), " repeated edges are merged");
    }
    return graph;
}

/// The classes of the current row, from its columns of zeros and ones.
inline std::vector<Vertex> flagged_classes(const Table& table, Index classes) {
    std::vector<Vertex> flagged;
    for (Vertex c = 0; c < classes; ++c) {
        if (table[c + 1] == "1") {
            flagged.push_back(c);
        } else if (table[c + 1] != "0") {
            table.fail("expected 0 or 1 in column ", c + 2, ", found ", excerpt(table[c + 1]));
        }
    }
    return flagged;
}

inline Labels read_published_labels(const PublishedDataset& source,
                                    const std::filesystem::path& file, const HeteroGraph& graph,
                                    bool multi_label, Notes& notes) {
    using Columns = PublishedDataset::LabelColumns;
    const bool header = source.label_columns == Columns::flags_under_header;
    Table table(file, {header ? "author_id" : "2"}, {.header = header});
    std::vector<std::string> classes;
    if (header) {
        classes.assign(table.header().begin() + 1, table.header().end());
    } else if (source.label_columns == Columns::flags) {
        classes = {"genre 1", "genre 2", "genre 3", "genre 4", "genre 5"};  // the file names none
    }
    const std::string type(source.vertex_types[0]);
    std::vector<Relation<>::Entry> pairs;
    Index without_edge = 0;
    Index several = 0;
    while (table.next()) {
        std::vector<Vertex> found;
        if (source.label_columns != Columns::class_name) {
            found = flagged_classes(table, std::ssize(classes));
        } else {
            found = {static_cast<Vertex>(std::ranges::find(classes, table[1]) - classes.begin())};
            classes.resize(std::max<std::size_t>(classes.size(), found[0] + 1),
                           std::string(table[1]));
        }
        // Movie's label file leaves the letter off its ids.
        const auto vertex = graph.ids(0).find(
            concat(table[0].starts_with(type[0]) ? "" : type.substr(0, 1), table[0]));
        if (!vertex) {
            ++without_edge;
            continue;
        }
        if (found.size() > 1 && !multi_label) {
            ++several;
            found = {found.front()};
        }
        for (const Vertex label : found) {
            pairs.push_back({*vertex, label});
        }
    }
    if (without_edge > 0) {
        notes.add(file.string(), ": ", without_edge,
                  " labelled vertices have no edge and are left out");
    }
    if (several > 0) {
        notes.add(file.string(), ": ", several,
                  " vertices have several classes; the first is used");
    }
    return {graph, type, std::move(classes), pairs, {.multi_label = multi_label}};
}

inline Dataset<float> read_published(const PublishedDataset& source,
                                     const std::filesystem::path& data_dir, bool multi_label,
                                     bool strict) {
    Notes notes(strict);
    HeteroGraph graph = read_published_graph(source, data_dir / "just" / source.edge_file, notes);
    Labels labels = read_published_labels(source, data_dir / "just" / source.label_file, graph,
                                          multi_label, notes);
    Features<float> features(graph);
    return {.graph = std::move(graph),
            .features = std::move(features),
            .labels = std::move(labels),
            .notes = notes.all(),
            .meta_paths = source.meta_paths,
            .shares = published_shares};
}

}  // namespace hgnn::detail
