// What all the rows' times show, of which a sample could miss the first and the last.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/data/detail/manifest.hpp"
#include "hgnn/data/detail/shares/spread_tables.hpp"
#include "hgnn/data/detail/time_column.hpp"
#include "hgnn/time/last_row.hpp"

namespace hgnn::detail {

/// All members make it together. The sample says how each column is spelt.
class ScannedTimes {
public:
    ScannedTimes(const Manifest& manifest, const SpreadTables& tables, const PackedTables& sample) {
        std::map<std::pair<std::string, std::string>, const TableSource*> columns;
        const auto list = [&](const auto& entry) {
            if (!entry.time_column.empty() &&
                columns.try_emplace({entry.table.name(), entry.time_column}, &entry.table).second) {
                read(sample, entry.table, entry.time_column);
            }
        };
        std::ranges::for_each(manifest.vertices, list);
        std::ranges::for_each(manifest.edges, list);
        clocks.of_slice = clocks.judged = true;
        for (const auto& [column, source] : columns) {
            const bool by_day = clocks.settled.at(column).by_day;
            Found found = scan(tables, *source, column.second);
            found = found.by_day == by_day ? found : scan(tables, *source, column.second);
            last_row = {std::max(last_row.time, found.last.time),
                        std::min(last_row.step, found.last.step)};
            const auto known = extents.try_emplace(column.first, found.extent).first;
            known->second =
                extent_of(std::array{found.extent.first, found.extent.last}, known->second);
        }
        for (std::size_t round = 0; round < manifest.vertices.size(); ++round) {
            std::ranges::for_each(manifest.vertices,
                                  [&](const VertexSource& entry) { inherit(manifest, entry); });
        }
    }

    Clocks clocks;
    LastRow last_row;
    std::map<std::string, TimeRange> extents;  ///< by the name of a table

private:
    struct Found {
        TimeRange extent{never, always};
        LastRow last{};
        bool by_day = true;
    };

    std::vector<Time> read(const PackedTables& some, const TableSource& source,
                           const std::string& name) {
        Table rows = open_packed(some, source, {name});
        TimeColumn column(rows, name, source.format, clocks);
        while (rows.next()) {
            column.read();
        }
        Notes told_by_the_blocks;
        return column.finish("", told_by_the_blocks);
    }

    Found scan(const SpreadTables& tables, const TableSource& source, const std::string& name) {
        Found own;
        tables.scan(tables.find(source).value(), [&](const PackedTables& some) {
            const std::vector<Time> times = read(some, source, name);
            own.extent = extent_of(times, own.extent);
            own.last.include(times);
        });
        bool& by_day = clocks.settled.at({source.name(), name}).by_day;
        own.by_day = by_day;
        for (const Found& other : from_all(tables.team(), own)) {
            own = {extent_of(std::array{other.extent.first, other.extent.last}, own.extent),
                   {std::max(own.last.time, other.last.time),
                    std::min(own.last.step, other.last.step)},
                   own.by_day && other.by_day};
        }
        by_day = own.by_day;
        return own;
    }

    /// Rows that have the times of their parents go on for as long as those do.
    void inherit(const Manifest& manifest, const VertexSource& entry) {
        const auto edges = std::ranges::find(manifest.edges, entry.time_via, &EdgeSource::name);
        if (edges != manifest.edges.end() && !entry.time_of_first) {
            const std::string& type = edges->ends[edges->ends[0].type == entry.name ? 1 : 0].type;
            const auto parent = std::ranges::find(manifest.vertices, type, &VertexSource::name);
            if (parent != manifest.vertices.end() && extents.contains(parent->table.name())) {
                extents.try_emplace(entry.table.name(), extents.at(parent->table.name()));
            }
        }
    }
};

}  // namespace hgnn::detail
