// A manifest's tables as a team holds them: a sample that all members have loaded, and from which
// they know how any row is read, and blocks, of which each loads its own, one at a time.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <iomanip>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/core/free_memory.hpp"
#include "hgnn/core/progress.hpp"
#include "hgnn/data/detail/shares/read_share.hpp"
#include "hgnn/data/detail/shares/scan_times.hpp"
#include "hgnn/data/detail/shares/table_fitter.hpp"
#include "hgnn/data/detail/shares/table_samples.hpp"
#include "hgnn/graph/asked.hpp"
#include "hgnn/relations/expand.hpp"

namespace hgnn::detail {

/// All members make the same calls, but for those about one block.
class TeamTables {
public:
    TeamTables(const std::string& source, LoadOptions options, const Team& team, ShareLimits limits,
               ProgressCallback progress)
        : options_(std::move(options)),
          limits_(limits),
          progress_(std::move(progress)),
          tables_(team),
          source_(open_shared(source, options_, tables_, limits)),
          keys_(manifest(), tables_) {
        std::ranges::for_each(source_.notes, [&](const std::string& note) { notes_.remark(note); });
        Notes losses(options_.strict);
        for (const std::string& note : tables_.notes()) {
            losses.add(note);
            notes_.remark(note);
        }
        of_reading_ = notes_;
    }
    TeamTables(const TeamTables&) = delete;
    TeamTables& operator=(const TeamTables&) = delete;
    ~TeamTables() = default;

    [[nodiscard]] const Team& team() const { return tables_.team(); }
    [[nodiscard]] const SpreadTables& tables() const { return tables_; }
    [[nodiscard]] const Manifest& manifest() const { return source_.manifest; }
    [[nodiscard]] const std::string& recipe() const { return source_.recipe; }
    [[nodiscard]] const ShareLimits& limits() const { return limits_; }
    [[nodiscard]] bool strict() const { return options_.strict; }
    [[nodiscard]] TableKeys& keys() { return keys_; }
    [[nodiscard]] Notes& notes() { return notes_; }

    /// For examples with times. It decides the encoding, and how many blocks there are.
    void sample_entities() {
        report(progress_, {"sampling", 0, 1});
        own_blocks_.clear();
        of_blocks_.clear();
        notes_ = of_reading_;
        const TableSample some =
            sample_by_type(manifest(), keys_, entity_type(manifest()), limits_.sample);
        const PackedTables rows = some.rows.shared();
        std::optional<ScannedTimes> times;
        if (!some.whole) {
            times.emplace(manifest(), tables_, rows);
            whole.entity_share = some.share;
            whole.times.merge(times->extents);
        }
        take_sample(manifest(), rows, some.whole, times ? times->clocks : Clocks());
        require<NotShared>(sample().timeline.has_value(), "its labels have no times");
        last_row = times ? times->last_row : LastRow(sample());

        blocks_ = by_hash_ =
            team().size() *
            static_cast<Index>(std::ceil(bytes_to_load() / team().size() / limits_.block));
        notes_.remark("the tables would take about ", format_bytes(bytes_to_load()),
                      " at once, and are read in ", blocks_, blocks_ == 1 ? " block" : " blocks");
        if (!some.whole) {
            notes_.remark("a sample with ", std::setprecision(some.share < 0.1 ? 2 : 3),
                          100 * some.share, "% of the ", entity_type(manifest()),
                          " decides the kinds of their columns");
        }
    }

    /// Loads rows of the manifest, or of a part of it, and takes what they show for the whole. The
    /// encoding is of all rows, and so is what `scanned` says of the times.
    void take_sample(const Manifest& part, const PackedTables& rows, bool is_whole,
                     const Clocks& scanned = {}) {
        const auto for_slices = [&](Clocks clocks) {
            for (const auto& [column, settled] : scanned.settled) {
                clocks.settled[column].by_day = settled.by_day;
            }
            clocks.of_slice = clocks.judged = true;
            return clocks;
        };
        is_whole_ = is_whole;
        whole.training = !options_.encoding;
        WholeTables of_sample = whole;
        of_sample.fit = [&](const FeatureTable& table, const FeatureRows& some,
                            const RowsToEncode& what, Loading& loading) {
            Loading quiet{.notes = Notes(), .clocks = for_slices(loading.clocks), .whole = &whole};
            quiet.spelling.kept = loading.spelling.kept;
            keys_.spell_as(quiet.spelling);
            EntryRows all(part, keys_, what, quiet, limits_.sample / 4);
            return TableFitter(table, all, keys_, quiet).fit(some, what, loading);
        };
        sample_ = read_packed(part, rows, options_.encoding,
                              {.notes = Notes(strict() && is_whole),
                               .record = &record_,
                               .whole = is_whole ? nullptr : &of_sample},
                              options_.timed);
        record_.clocks = for_slices(record_.clocks);
        keys_.spell_as(record_.spelling);
        for (const std::string& note : sample().notes) {
            if (is_whole || std::ranges::count(record_.losses, note) == 0) {
                notes_.remark(note);
            }
        }
    }

    [[nodiscard]] const Dataset<float>& sample() const { return sample_.value(); }
    [[nodiscard]] bool is_whole() const { return is_whole_; }  ///< the sample is all there is
    [[nodiscard]] const IdSpelling& spelling() const { return record_.spelling; }

    [[nodiscard]] Index blocks() const { return blocks_; }
    [[nodiscard]] Index block_of(std::string_view id) const { return block_of(id_hash(id)); }
    [[nodiscard]] Index block_of(std::uint64_t hash) const {
        const auto own = own_blocks_.find(hash);
        return own != own_blocks_.end() ? own->second : static_cast<Index>(hash % by_hash_);
    }

    /// For a vertex with so many rows that no other should come with it. Call it before any
    /// route().
    void give_own_block(std::string_view id) {
        blocks_ += own_blocks_.try_emplace(id_hash(id), blocks_).second ? 1 : 0;
    }

    /// Of loading all rows of a table at once, or of all tables. docs/scale.md has the formula.
    [[nodiscard]] double bytes_to_load(const TableSource* only = nullptr) const {
        constexpr double of_vertex = 140;
        constexpr double of_edge = 50;
        constexpr double of_feature = 8;
        constexpr double of_answer = 80;
        std::vector<double> of_row(tables_.all().size(), of_answer);
        for (const VertexSource& entry : manifest().vertices) {
            of_row[tables_.find(entry.table).value()] +=
                of_vertex + of_feature * static_cast<double>(sample().features[entry.name].cols());
        }
        for (const EdgeSource& entry : manifest().edges) {
            const auto rows = sample().edge_tables.find(entry.name);
            of_row[tables_.find(entry.table).value()] +=
                rows == sample().edge_tables.end()
                    ? of_edge
                    : 2 * of_edge + of_feature * static_cast<double>(rows->second.features.cols());
        }
        double bytes = 1;
        for (std::size_t table = 0; table < of_row.size(); ++table) {
            if (only == nullptr || tables_.find(*only) == table) {
                bytes += static_cast<double>(tables_[table].bytes) +
                         of_row[table] * static_cast<double>(tables_[table].rows);
            }
        }
        return bytes;
    }

    /// To the blocks that own the plan's vertices.
    RoutedRows route(const Manifest& part, const RowPlan& plan) {
        return route(part, plan, blocks_, [&](std::uint64_t hash) { return block_of(hash); });
    }
    RoutedRows route(const Manifest& part, const RowPlan& plan, Index blocks,
                     std::function<Index(std::uint64_t)> block_of) {
        return {part, keys_, plan, {blocks, std::move(block_of), limits_.sample / 4}};
    }

    /// All rows of the tables of a part of the manifest.
    PackedTables copy(const Manifest& part) {
        RowPlan plan(part, keys_);
        for_each_entry(part, [&](const TableSource& table, const auto&... /*columns*/) {
            plan.copied.insert(tables_.find(table).value());
        });
        return route(part, plan).shared();
    }

    /// How some rows are loaded.
    struct Use {
        bool examples = true;   ///< they have those of their entities
        bool complete = false;  ///< they have all that they name, so their notes are true
    };

    /// Loads some rows as the whole would have them.
    Dataset<float> load(Manifest part, const PackedTables& rows, Use use, GraphBuilder types = {}) {
        return_free_memory();
        const bool timed = sample().timeline.has_value();
        part.take_any_ids();
        part.split.reset();
        part.to_answer = true;
        if (!use.examples) {
            part.question.reset();
            part.labels.reset();
        }
        part.numeric_answers = timed && sample().timeline->asked
                                   ? std::optional(sample().timeline->asked->class_names.empty())
                                   : std::nullopt;
        if (timed && part.labels && !part.labels->means_classes()) {
            part.labels->regression = sample().timeline->labels.numeric();
        }
        const bool tells = use.complete && !is_whole_;

        LoadRecord record;
        Loading loading{.notes = Notes(strict() && tells),
                        .spelling = record_.spelling,
                        .builder = std::move(types),
                        .clocks = record_.clocks,
                        .record = &record,
                        .whole = &whole};

        Dataset<float> data =
            read_packed(std::move(part), rows, sample().encoding, std::move(loading), timed);

        if (tells) {
            std::ranges::for_each(record.losses, [&](const std::string& note) { tell(note); });
        }
        return data;
    }

    /// Calls visit(block, its data) for each of this member's.
    void for_each_block(const RowPlan& plan, Use use, const std::string& what,
                        const std::function<void(Index, Dataset<float>)>& visit) {
        for_each_block(route(manifest(), plan), use, what, visit);
    }
    void for_each_block(const RoutedRows& rows, Use use, const std::string& what,
                        const std::function<void(Index, Dataset<float>)>& visit) {
        for (const Index block : own_boxes(team(), blocks_)) {
            report(progress_, {"loading the blocks of " + what, block / team().size(),
                               divide_up(blocks_, team().size())});
            Dataset<float> data = load(manifest(), rows.block(block), use);
            visit(block, std::move(data));
        }
    }

    /// A note about one block.
    void tell(const std::string& note) { of_blocks_.push_back(note); }

    /// All that there is to tell, once the blocks are loaded. Of the notes that differ only in
    /// their numbers and examples, one stays.
    std::vector<std::string> all_notes() {
        const std::vector<std::string> all = joined(team(), of_blocks_);
        std::set<std::string> kinds;
        for (const std::string& note : all) {
            if (kinds.insert(kind_of(note)).second) {
                const bool of_all = std::ranges::count(all, note) >= blocks_;
                notes_.remark(of_all ? "" : "in one of the blocks: ", note);
            }
        }
        return notes_.all();
    }

    /// Of the sample's types. Unless that is whole, an edge type counts the rows of its table.
    void count_into(Elsewhere& counts) {
        const Schema& schema = sample().graph.schema();
        for (const std::string& type : schema.vertex_types()) {
            counts.vertex_counts.push_back(is_whole_ ? sample().graph.vertex_count(type)
                                                     : keys_.vertex_count(type));
        }
        counts.edge_counts.resize(schema.edge_type_count());
        for (const EdgeSource& entry : manifest().edges) {
            const auto rows = sample().edge_tables.find(entry.name);
            Index& count = counts.edge_counts[schema.edge_type(entry.name)];
            if (!is_whole_) {
                count += tables_[tables_.find(entry.table).value()].rows;
            } else {
                count = rows != sample().edge_tables.end() ? std::ssize(rows->second.from)
                                                           : sample().graph.edge_count(entry.name);
            }
        }
    }

    WholeTables whole;
    LastRow last_row;

private:
    static std::string kind_of(const std::string& note) {
        std::string kind = note.substr(0, note.find(" (first "));
        std::erase_if(kind, [](char c) { return c >= '0' && c <= '9'; });
        return kind;
    }

    LoadOptions options_;
    ShareLimits limits_;
    ProgressCallback progress_;
    SpreadTables tables_;
    SharedSource source_;
    TableKeys keys_;
    std::optional<Dataset<float>> sample_;
    LoadRecord record_;  // of the sample
    bool is_whole_ = false;
    Index blocks_ = team().size();
    Index by_hash_ = blocks_;  // the first so many
    std::map<std::uint64_t, Index> own_blocks_;
    Notes notes_;
    Notes of_reading_;  // those from before any sample
    std::vector<std::string> of_blocks_;
};

}  // namespace hgnn::detail
