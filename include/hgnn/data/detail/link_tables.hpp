// The edges that a manifest's "links" hold out, in tables of their own or by time.
#pragma once

#include <algorithm>
#include <cmath>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "hgnn/data/detail/edge_table.hpp"
#include "hgnn/data/detail/joins.hpp"
#include "hgnn/formats/time.hpp"
#include "hgnn/time/edge_moments.hpp"

namespace hgnn::detail {

/// Reads a table with the columns of the entry's ends. Its ids become vertices, and its rows no
/// edges.
inline FoundEdges read_held_out(EdgeSource entry, const TableSource& table, Loading& loading) {
    entry.table = table;
    entry.weight = entry.time_column = "";
    entry.features.clear();
    FoundEdges found;
    EdgeTableReader(entry, loading).read_apart(found);
    return found;
}

/// The earliest time in a table of held-out edges. It is `never` if the table has no times.
inline Time first_time_of(const EdgeSource& entry, const TableSource& source, Loading& loading) {
    if (entry.time_column.empty() || loading.clocks.earlier_rules) {
        return never;
    }
    try {
        Table table(source, {entry.time_column});
        TimeColumn column(table, entry.time_column, source.format, loading.clocks);
        while (table.next()) {
            column.read();
        }
        Notes unused;
        const std::vector<Time> times = column.finish("", unused);
        return times.empty() ? never : dated(std::ranges::min(times));
    } catch (const Absent&) {
        return never;
    }
}

inline void refuse_known_links(const HeteroGraph& graph, std::span<const Link> links,
                               const std::string& table) {
    const auto known = [&](Link link) {
        return graph.edges({link.edge_type, false}).at(link.from, link.to);
    };
    require<DataError>(links.empty() || !std::ranges::all_of(links, known), table, ": all ",
                       links.size(),
                       " held-out edges are in the graph too, so there is nothing to score; take "
                       "them out of the edges' table");
}

/// A link model reads a vertex's features at no particular time. So the cells that were not known
/// when validation starts are blank.
inline void blank_late_cells(Dataset<float>& data) {
    const Timeline& timeline = data.timeline.value();
    for (const auto& [type, columns] : timeline.late_columns) {
        if (data.graph.schema().has_vertex_type(type)) {
            Matrix<float> features = data.features[type];
            for (Index row = 0; row < features.rows(); ++row) {
                hide_late_cells(columns, row, timeline.fitted_before, row_data(features, row));
            }
            data.features.set(type, std::move(features));
        }
    }
}

/// Scores mean nothing if the held-out table spells its ids in another way than the edges do.
inline void check_held_out_ids(const HeteroGraph& graph, std::span<const Link> links,
                               const std::string& table) {
    const Schema& schema = graph.schema();
    std::vector<bool> named(graph.vertex_count());
    std::vector<bool> linked(graph.vertex_count());
    const auto mark = [&](std::vector<bool>& marks, Link link) {
        marks[graph.first_global(schema.edge_types()[link.edge_type].from) + link.from] = true;
        marks[graph.first_global(schema.edge_types()[link.edge_type].to) + link.to] = true;
    };
    for (const Link link : links) {
        mark(named, link);
    }
    for (Index type = 0; type < schema.edge_type_count(); ++type) {
        for_each_edge(graph, type, [&](Link link, Index /*at*/) { mark(linked, link); });
    }
    for (Index type = 0; type < schema.vertex_type_count(); ++type) {
        const Vertex first = graph.first_global(type);
        Join join{schema.vertex_types()[type], {table}, {"the edges"}};
        join.count(
            graph.ids(type), [&](Vertex vertex) -> bool { return named[first + vertex]; },
            [&](Vertex vertex) -> bool { return linked[first + vertex]; });
        join.check();
    }
}

/// Sets when validation and the test start, for the parts that have no table: at the manifest's
/// times, or so that each has about a tenth of the edges. `times` are theirs, ascending.
inline void split_links_by_time(const Manifest& manifest, std::span<const Time> times,
                                bool to_train, Timeline& timeline, LinkTargets& links,
                                Notes& notes) {
    const auto& [stated_validation, stated_test] = manifest.split_times;
    const auto before = [&](Time time) {
        return times.first(std::ranges::lower_bound(times, time) - times.begin());
    };
    const auto tenth = 0.1 * static_cast<double>(times.size());
    links.test_from = std::nextafter(times.back(), never);
    if (stated_test) {
        links.test_from = stated_test->value;
    } else if (!links.test && !stated_validation) {
        links.test_from = dividing_time(times, 9 * tenth);
    }
    const auto early = before(links.test_from);
    Time& validation = timeline.fitted_before;
    validation = links.test_from;
    if (stated_validation) {
        validation = stated_validation->value;
    } else if (!links.validation) {
        validation =
            std::min(validation, dividing_time(early, static_cast<double>(early.size()) - tenth));
    }
    if (!to_train) {
        return;
    }
    const auto text = [&](Time time) { return tools::format_time(dated(time), timeline.dates); };
    require<DataError>(!before(validation).empty(), manifest.name, ": split: no edge is before ",
                       text(validation), " to train on; the first is at ", text(times.front()));
    if (!stated_validation) {
        notes.remark(
            "the links are split by time: ",
            links.validation || validation == links.test_from
                ? ""
                : concat("validation from ", text(validation), ", "),
            links.test ? "the test by its table" : concat("the test from ", text(links.test_from)),
            R"(; to choose the times, give "split": {"validation": ..., "test": ...})");
    }
}

}  // namespace hgnn::detail
