// The LiveTables of a manifest.
#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/data/detail/question/changed_population.hpp"
#include "hgnn/data/detail/read_manifest.hpp"
#include "hgnn/data/detail/row_entry.hpp"
#include "hgnn/data/detail/table_load.hpp"
#include "hgnn/data/live_tables.hpp"

namespace hgnn::detail {

class ManifestTables final : public LiveTables {
public:
    ManifestTables(std::shared_ptr<const TableLoad> load, KeptTables tables)
        : load_(std::move(load)), tables_(std::move(tables)) {}

    [[nodiscard]] const TableLoad& load() const { return *load_; }
    [[nodiscard]] const KeptTables& tables() const { return tables_; }
    [[nodiscard]] bool changed() const override { return changed_rows_ > 0; }

    [[nodiscard]] std::optional<TableFacts> facts(const std::string& table) const override {
        if (load_->find(table) == nullptr) {
            return std::nullopt;
        }
        const TableUse& use = load_->named(table);
        const KeptTable& kept = tables_.tables.at(use.source.name());
        TableFacts own{use.source.name(), kept.rows(),
                       use.key != nullptr && use.key->id.columns[0] != Table::row_number};
        for (const auto& column : kept.loaded->columns) {
            Digest digest;
            for (Index row = std::max<Index>(own.rows - 16, 0); row < own.rows; ++row) {
                digest.add(kept.cell(row, column.first));
            }
            const auto& header = kept.loaded->header;
            own.ends[header.empty() ? shortest(column.first + 1) : header[column.first]] =
                digest.hex();
        }
        return own;
    }

    [[nodiscard]] std::shared_ptr<const LiveTables> with(
        std::span<const NewRows> batch) const override {
        auto next = std::make_shared<ManifestTables>(load_, tables_);
        next->ids_ = ids_;
        next->changed_rows_ = changed_rows_;
        for (const NewRows& rows : batch) {
            next->add(rows);
        }
        for (const NewRows& rows : batch) {
            for (const EndSource* end : load_->named(rows.table).collated) {
                next->require_same_case(rows, *end);
            }
        }
        next->alone_ = next->slice(next->touched_, {}, next->unsettled_);
        return next;
    }

    [[nodiscard]] std::optional<Slices> change_from(const LiveTables& earlier,
                                                    const TimeOf& time_of,
                                                    const Asked* asked) const override {
        // Loading again costs little beside a large change. It also keeps the memory in proportion.
        constexpr Index few = 1000;
        if (unsettled_ || !alone_ || alone_->types_from_columns ||
            count(touched_) > few + load_->rows / 16 || changed_rows_ > few + load_->rows) {
            return std::nullopt;
        }
        try {
            return slices(dynamic_cast<const ManifestTables&>(earlier), *alone_, time_of, asked);
        } catch (const DataError&) {
            return std::nullopt;  // an old row that only its whole table makes readable
        }
    }

    [[nodiscard]] std::shared_ptr<const Population> population_after(
        const Population& earlier, const Slices& change, std::span<const Vertex> numbers_before,
        std::span<const Vertex> numbers_after) const override {
        const auto* changed = dynamic_cast<const ChangedPopulation*>(&earlier);
        auto next =
            changed != nullptr
                ? std::make_shared<ChangedPopulation>(*changed)
                : std::make_shared<ChangedPopulation>(dynamic_cast<const Answers&>(earlier));
        const auto answers = [](const Dataset<float>& data) -> const Answers& {
            return dynamic_cast<const Answers&>(*data.timeline.value().asked);
        };
        return next->take({answers(change.before), numbers_before},
                          {answers(change.after), numbers_after})
                   ? next
                   : nullptr;
    }

private:
    using Chosen = std::map<std::string, std::map<Index, Index>>;  // by table, KeptTable::only

    static Index count(const Chosen& rows) {
        Index all = 0;
        for (const auto& table : rows) {
            all += std::ssize(table.second);
        }
        return all;
    }

    void add(const NewRows& rows) {
        const TableUse& use = load_->named(rows.table);
        const std::string name = use.source.name();
        KeptTable& table = tables_.tables.at(name);
        for (const VertexSource* entry : use.vertices) {
            require(entry->vectors.empty(), rows.table,
                    " takes no rows, since their features are in ", entry->vectors.string());
        }
        RowEntry entry(rows.table, use, load_->record, table, ids_);
        for (const NewRow& row : rows.removed) {
            unsettled_ = entry.remove(row, rows.again) || unsettled_;
            std::erase_if(touched_[name],
                          [&](const auto& own) { return table.is_removed(own.first); });
        }
        for (Index place = 1; const NewRow& row : rows.rows) {
            const Index before = table.rows();
            const Index own = entry.add(row, place, rows.again);
            if (own < 0) {
                continue;
            }
            unsettled_ = unsettled_ || (own < before && use.shares_edges);
            corrects_edges_ = corrects_edges_ || (own < before && !use.lists_key);
            touched_[name][own] = place++;
        }
        changed_rows_ += std::ssize(rows.rows) + std::ssize(rows.removed);
    }

    /// A load has the database spell such a key as its parent does. Nothing does that for a new
    /// row, which would name another vertex.
    void require_same_case(const NewRows& rows, const EndSource& end) const {
        const auto column_of = [&](const TableSource& source, const Cells& cells) {
            const KeptTable& table = tables_.tables.at(source.name());
            return std::pair(&table, column_position(cells.columns[0], table.loaded->header,
                                                     source.format.header, rows.table));
        };
        const TableSource& source = load_->named(rows.table).source;
        const auto parent =
            std::ranges::find_if(load_->manifest.vertices, [&](const VertexSource& entry) {
                return entry.name == end.type && entry.id.columns[0] != Table::row_number;
            });
        const bool listed = parent != load_->manifest.vertices.end();
        const auto [table, column] = column_of(source, end.cells);
        const auto [others, there] =
            listed ? column_of(parent->table, parent->id) : column_of(source, end.cells);
        if (rows.again || !touched_.contains(source.name())) {
            return;
        }
        for (const auto& [row, place] : touched_.at(source.name())) {
            const std::string_view id = table->cell(row, column);
            const bool known =
                id.empty() || (listed && row_of_id(load_->record, ids_, end.type, id) >= 0);
            for (Index other = 0; !known && other < others->rows(); ++other) {
                if (const std::string_view spelt = others->cell(other, there);
                    same_letters(spelt, id)) {
                    require(spelt == id, "new row ", place, " of ", rows.table, " names ", end.type,
                            ' ', excerpt(id), ", which the database has as ", excerpt(spelt),
                            "; write it so");
                    break;
                }
            }
        }
    }

    /// Loads some of the rows, as the whole was loaded.
    [[nodiscard]] Dataset<float> slice(const Chosen& rows, Loading::SettleTime settle,
                                       bool& unsettled) const {
        const ScopedThreads alone(1);
        KeptTables part = tables_;
        for (auto& [name, table] : part.tables) {
            auto& only =
                table.only.emplace(rows.contains(name) ? rows.at(name) : std::map<Index, Index>());
            only.erase(only.lower_bound(table.rows()), only.end());
        }
        Manifest manifest = load_->manifest;
        manifest.for_each_table([&](TableSource& table) { table.storage.read_kept = &part; });
        for (VertexSource& entry : manifest.vertices) {
            entry.vectors.clear();
        }
        LoadRecord record;
        Loading loading{.notes = Notes(),
                        .spelling = load_->record.spelling,
                        .clocks = load_->record.clocks,
                        .record = &record,
                        .settle_time = std::move(settle)};
        loading.clocks.of_slice = true;
        ManifestReader reader(manifest, load_->encoding, std::move(loading));
        unsettled = unsettled || !reader.misspelt_types().kept.empty();
        Dataset<float> data = std::move(reader).finish(load_->timed);
        unsettled = unsettled || record.clocks.unsettled;
        return data;
    }

    /// Adds the rows that list the slice's vertices, where they bear on other rows. False if it has
    /// them all.
    bool add_context(const Dataset<float>& data, const Asked* asked, Chosen& rows) const {
        const Index before = count(rows);
        for (const VertexSource& entry : load_->manifest.vertices) {
            if (entry.has_time() ||
                (asked != nullptr && asked->passed_types.contains(entry.name)) ||
                load_->uses.at(entry.table.name()).key != &entry) {
                const IdTable& ids = data.graph.ids(data.graph.schema().vertex_type(entry.name));
                for (Index vertex = 0; vertex < ids.size(); ++vertex) {
                    if (const Index row = row_of_id(load_->record, ids_, entry.name, ids[vertex]);
                        row >= 0) {
                        rows[entry.table.name()].try_emplace(row, 0);
                    }
                }
            }
        }
        return count(rows) > before;
    }

    [[nodiscard]] std::vector<Slices::Listed> listed_in(const Dataset<float>& data,
                                                        const ManifestTables& earlier) const {
        std::vector<Slices::Listed> all;
        for (const VertexSource& entry : load_->manifest.vertices) {
            const auto rows = touched_.find(entry.table.name());
            const IdTable& ids = data.graph.ids(data.graph.schema().vertex_type(entry.name));
            for (Index vertex = 0; rows != touched_.end() && vertex < ids.size(); ++vertex) {
                if (const Index row = row_of_id(load_->record, ids_, entry.name, ids[vertex]);
                    rows->second.contains(row)) {
                    all.push_back({entry.name, std::string(ids[vertex]),
                                   row < earlier.tables_.tables.at(rows->first).rows()});
                }
            }
        }
        return all;
    }

    [[nodiscard]] std::optional<Slices> slices(const ManifestTables& earlier,
                                               const Dataset<float>& alone, const TimeOf& time_of,
                                               const Asked* asked) const {
        // A vertex that has its time from others may have it from some that the slices lack. This
        // has the time that it got from those within.
        std::map<std::pair<const std::string, std::string>, Time> from_outside;
        bool unsettled = false;
        const auto settle_before = [&](const VertexSource& entry, std::string_view id, Time found) {
            const Time whole = time_of(entry.name, id).value_or(found);
            if (whole != found) {
                from_outside[{entry.name, std::string(id)}] = found;
            }
            return whole;
        };
        const auto settle_after = [&](const VertexSource& entry, std::string_view id, Time found) {
            const auto within = from_outside.find({entry.name, std::string(id)});
            if (within == from_outside.end()) {
                return found;
            }
            unsettled = unsettled || (found != within->second && !entry.time_of_first);
            const Time whole = time_of(entry.name, id).value_or(found);
            return found == within->second ? whole : std::min(whole, found);
        };
        Chosen rows = touched_;
        add_context(alone, asked, rows);
        // No question follows more keys than this. Beyond it the two slices are wrong alike.
        constexpr int deepest = 6;
        for (int depth = 1;; ++depth) {
            from_outside.clear();
            unsettled = false;
            Dataset<float> before = earlier.slice(rows, settle_before, unsettled);
            Dataset<float> after = slice(rows, settle_after, unsettled);
            const bool more = add_context(before, asked, rows);
            if (depth == deepest || !(add_context(after, asked, rows) || more)) {
                return unsettled
                           ? std::nullopt
                           : std::optional(Slices{std::move(before), std::move(after),
                                                  listed_in(alone, earlier), corrects_edges_});
            }
        }
    }

    std::shared_ptr<const TableLoad> load_;
    KeptTables tables_;
    AddedIds ids_;
    Index changed_rows_ = 0;  // since the load

    // Of the last change:
    Chosen touched_;
    std::optional<Dataset<float>> alone_;  // the slice of just those rows
    bool corrects_edges_ = false;
    bool unsettled_ = false;  // slices cannot tell all that it does
};

}  // namespace hgnn::detail
