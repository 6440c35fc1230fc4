// The feature cells of all the rows of one entry of a manifest, some at a time, and when each row
// was known.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/data/detail/feature_table.hpp"
#include "hgnn/data/detail/shares/read_share.hpp"
#include "hgnn/data/detail/shares/routed_rows.hpp"

namespace hgnn::detail {

/// Each row that a whole load would encode comes to one member. Rows are read where they are,
/// unless their ids repeat or their times are those of other rows. All members make it together.
class EntryRows {
public:
    using Visit = std::function<void(const FeatureTable&, const FeatureRows&, const RowsToEncode&)>;

    /// It refers to the keys and the `loading`. A table of up to `small` bytes is copied.
    EntryRows(const Manifest& manifest, TableKeys& keys, RowsToEncode what, Loading& loading,
              Index small)
        : keys_(keys), what_(std::move(what)), loading_(loading), timing_{.name = manifest.name} {
        for (VertexSource own : manifest.vertices) {
            if (own.name == what_.key) {
                take(own);
                ends_ = {keys.number(own.table, own.id, own.name)};
                own.vectors.clear();
                routed_.vertices = {own};
            }
        }
        for (const EdgeSource& own : manifest.edges) {
            if (edge_encoding_key(own.name) == what_.key) {
                take(own);
                for (const EndSource& end : own.ends) {
                    ends_.push_back(keys.number(own.table, end.cells, end.type));
                }
                routed_.edges = {own};
            }
        }
        for (const std::size_t end : ends_) {
            if (what_.timed && time_column_.empty()) {
                add_times_of(manifest, keys[end].type);
            }
        }
        if (!timing_.vertices.empty() || (ends_.size() == 1 && !keys.is_unique(ends_[0]))) {
            route(small);
        }
    }
    EntryRows(const EntryRows&) = delete;
    EntryRows& operator=(const EntryRows&) = delete;
    ~EntryRows() = default;

    /// With this member's rows.
    void for_each(const Visit& visit) {
        if (!rows_) {
            keys_.tables().scan(keys_[ends_[0]].table,
                                [&](const PackedTables& some) { read(some, -1, visit); });
            return;
        }
        for (const Index bucket : own_boxes(keys_.tables().team(), buckets_)) {
            read(rows_.value().block(bucket), bucket, visit);
        }
    }

private:
    void take(const auto& entry) {
        source_ = entry.table;
        features_ = entry.features;
        time_column_ = what_.timed ? entry.time_column : "";
    }

    /// The entries that give the vertices of a type their times, without anything else.
    void add_times_of(const Manifest& manifest, const std::string& type) {
        const auto entry = std::ranges::find(manifest.vertices, type, &VertexSource::name);
        if (entry == manifest.vertices.end() || !entry->has_time() ||
            std::ranges::count(timing_.vertices, type, &VertexSource::name) > 0) {
            return;
        }
        VertexSource& own = timing_.vertices.emplace_back(*entry);
        own.features.clear();
        own.vectors.clear();
        for (const EdgeSource& edges : manifest.edges) {
            if (edges.name == entry->time_via || '~' + edges.name == entry->time_via) {
                timing_.edges.push_back({.name = edges.name,
                                         .table = edges.table,
                                         .ends = edges.ends,
                                         .symmetric = edges.symmetric});
                add_times_of(manifest, edges.ends[0].type);
                add_times_of(manifest, edges.ends[1].type);
            }
        }
    }

    [[nodiscard]] Index bucket_of(std::uint64_t hash) const {
        return static_cast<Index>(hash % buckets_);
    }

    /// By a row's first id.
    void route(Index small) {
        timing_.take_any_ids();
        routed_.vertices.insert(routed_.vertices.end(), timing_.vertices.begin(),
                                timing_.vertices.end());
        routed_.edges.insert(routed_.edges.end(), timing_.edges.begin(), timing_.edges.end());
        RowPlan plan(timing_, keys_);
        const std::size_t hop = plan.follow(RowPlan::owned, ends_[0]);
        for (const std::size_t end : ends_) {
            const bool owned = end == ends_[0] && keys_[end].is_single();
            plan.vertices(owned ? RowPlan::owned : RowPlan::At{hop, end},
                          std::string(keys_[end].type));
        }
        rows_.emplace(
            routed_, keys_, plan,
            Dealing{buckets_, [&](std::uint64_t hash) { return bucket_of(hash); }, small});
    }

    /// The earliest of these vertices.
    static Time time_of(const Dataset<float>& data, const std::string& type,
                        std::span<const std::string_view> ids) {
        const auto& all = data.timeline.value().vertex_times;
        const auto times = all.find(type);
        if (times == all.end()) {
            return always;
        }
        const IdTable& known = data.graph.ids(data.graph.schema().vertex_type(type));
        Time first = never;
        for (const std::string_view id : ids) {
            const auto vertex = known.find(id);
            first = std::min(first, vertex ? times->second[*vertex] : always);
        }
        return first;
    }

    /// Without a `bucket`, which is then -1, all of them count.
    void read(const PackedTables& some, Index bucket, const Visit& visit) {
        std::optional<Dataset<float>> timed;
        if (!timing_.vertices.empty()) {
            timed = read_packed(timing_, some, FeatureEncoding(), loading_, true);
        }
        Table table = open_packed(some, source_,
                                  wanted_columns({FeatureTable::wanted(features_),
                                                  keys_[ends_[0]].cells.columns,
                                                  keys_[ends_.back()].cells.columns,
                                                  {time_column_}}));
        const FeatureTable features(table, source_.format, features_, {});
        TimeColumn own_times(table, time_column_, source_.format, loading_.clocks);
        std::vector<IdReader> readers;
        readers.reserve(ends_.size());
        for (const std::size_t end : ends_) {
            readers.push_back(keys_.reader(end, table));
        }
        FeatureRows rows = features.no_rows();
        IdTable listed;
        const auto is_own = [&](std::string_view id) {
            return bucket < 0 || (bucket_of(id_hash(id)) == bucket &&
                                  (ends_.size() > 1 || listed.add(id) == std::ssize(rows.places)));
        };
        std::vector<Time> times;
        while (table.next()) {
            Time time = always;
            bool counts = true;
            for (std::size_t n = 0; counts && n < ends_.size(); ++n) {
                const std::string& type = keys_[ends_[n]].type;
                const auto ids = readers[n].ids(type);
                counts = !ids.empty() && (n > 0 || is_own(ids[0]));
                time = timed ? std::max(time, time_of(*timed, type, ids)) : time;
            }
            if (counts) {
                features.append(table, rows);
                own_times.read();
                times.insert(times.end(), timed ? 1 : 0, time);
            }
        }
        if (!timed) {
            times = own_times.finish("", loading_.notes);
        }
        RowsToEncode what = what_;
        what.times = times;
        if (!rows.places.empty()) {
            visit(features, rows, what);
        }
    }

    TableKeys& keys_;
    Index buckets_ = keys_.buckets();
    RowsToEncode what_;
    Loading& loading_;
    TableSource source_;
    std::vector<FeatureSource> features_;
    std::string time_column_;
    std::vector<std::size_t> ends_;  // the key of a vertex, or those of an edge
    Manifest timing_;
    Manifest routed_;  // that, and the entry
    std::optional<RoutedRows> rows_;
};

}  // namespace hgnn::detail
