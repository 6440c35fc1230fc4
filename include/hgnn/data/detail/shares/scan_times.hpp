// What all the rows' times show, of which a sample could miss the first and the last.
#pragma once

#include <algorithm>
#include <array>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/data/detail/cell_reader.hpp"
#include "hgnn/data/detail/shares/spread_tables.hpp"
#include "hgnn/data/detail/time_column.hpp"
#include "hgnn/time/last_row.hpp"

namespace hgnn::detail {

/// All members make it together. The sample says how each column is spelt.
class ScannedTimes {
public:
    ScannedTimes(const Manifest& manifest, const SpreadTables& tables, const PackedTables& sample) {
        std::vector<Entry> entries;
        entries.reserve(manifest.vertices.size() + manifest.edges.size());
        for (const VertexSource& own : manifest.vertices) {
            entries.push_back({own.table, own.time_column, {own.id}});
        }
        for (const EdgeSource& own : manifest.edges) {
            entries.push_back({own.table, own.time_column, {own.ends[0].cells, own.ends[1].cells}});
        }
        for (const Entry& entry : entries) {
            if (!entry.column.empty()) {
                read(sample, entry);
            }
        }
        clocks.of_slice = clocks.judged = true;
        for (const Entry& entry : entries) {
            if (!entry.column.empty()) {
                const bool by_day = clocks.settled.at({entry.source.name(), entry.column}).by_day;
                Found found = scan(tables, entry);
                found = found.by_day == by_day ? found : scan(tables, entry);
                last_row.include(found.last);
                extents.try_emplace(entry.source.name(), found.extent);
            }
        }
    }

    Clocks clocks;
    LastRow last_row;
    std::map<std::string, TimeRange> extents;  ///< by the name of a table with a column of times

private:
    struct Entry {
        TableSource source;
        std::string column;
        std::vector<Cells> ids;  // a row counts if it has all
    };

    struct Found {
        TimeRange extent{never, always};
        LastRow last{};
        bool by_day = true;

        void add(const Found& other) {
            extent = extent_of(std::array{other.extent.first, other.extent.last}, extent);
            last.include(other.last);
            by_day = by_day && other.by_day;
        }
    };

    /// A question's windows go by all the rows of edges, also those that lack an end.
    Found read(const PackedTables& some, const Entry& entry) {
        Table rows = open_packed(
            some, entry.source,
            wanted_columns({{entry.column}, entry.ids[0].columns, entry.ids.back().columns}));
        TimeColumn column(rows, entry.column, entry.source.format, clocks);
        std::array ids = {CellReader(rows, entry.ids[0]), CellReader(rows, entry.ids.back())};
        std::vector<Index> blank;
        for (Index row = 0; rows.next(); ++row) {
            column.read();
            blank.insert(blank.end(), ids[0].values().empty() || ids[1].values().empty() ? 1 : 0,
                         row);
        }
        Notes told_by_the_blocks;
        std::vector<Time> times = column.finish("", told_by_the_blocks);
        Found own{
            extent_of(times), {}, clocks.settled.at({entry.source.name(), entry.column}).by_day};
        std::ranges::for_each(blank, [&](Index row) { times[row] = never; });
        own.extent = entry.ids.size() == 1 ? extent_of(times) : own.extent;
        own.last.include(times);
        return own;
    }

    Found scan(const SpreadTables& tables, const Entry& entry) {
        bool& by_day = clocks.settled.at({entry.source.name(), entry.column}).by_day;
        Found own{.by_day = by_day};
        tables.scan(tables.find(entry.source).value(),
                    [&](const PackedTables& some) { own.add(read(some, entry)); });
        std::ranges::for_each(from_all(tables.team(), own),
                              [&](const Found& other) { own.add(other); });
        by_day = own.by_day;
        return own;
    }
};

}  // namespace hgnn::detail
