// Drafts a manifest for tables that no process can hold. The first member decides, from samples.
#pragma once

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <iterator>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "hgnn/data/detail/draft/drafter.hpp"
#include "hgnn/data/detail/parse_manifest.hpp"
#include "hgnn/data/detail/shares/column_survey.hpp"
#include "hgnn/data/detail/shares/table_samples.hpp"

namespace hgnn::detail {

/// It refers to its arguments, and leaves the tables read. All members make the same calls.
class SharedDraft {
public:
    /// `files` are those of a folder, and none for a database.
    SharedDraft(const std::filesystem::path& source, const std::vector<PooledFile>& files,
                const DraftOptions& options, SpreadTables& tables, Notes reasons)
        : source_(source),
          options_(options),
          tables_(tables),
          team_(tables.team()),
          reasons_(std::move(reasons)) {
        const MemoryFiles starts = first_texts(files);
        std::vector<Layout> layouts;
        if (team_.rank() == 0) {
            Storage storage(&starts, true);
            storage.first_rows = 1000;
            std::vector<std::filesystem::path> paths(files.size());
            std::ranges::transform(files, paths.begin(), &PooledFile::path);
            outlines_ = files.empty() ? tables_of_database(source, reasons_, storage)
                                      : tables_of_files(paths, reasons_, storage);
            require_tables(source, outlines_, reasons_);
            for (const TableProfile& table : outlines_) {
                layouts.push_back(layout_of(table));
            }
        }
        const Storage storage;
        for (const Layout& own : from_member(team_, 0, layouts)) {
            const TableFormat format{.separator = own.separator,
                                     .header = own.header,
                                     .quotes = own.quotes,
                                     .short_rows = true,
                                     .escapes = own.escapes};
            tables.add({{own.files.begin(), own.files.end()}, format, own.table, storage},
                       own.columns);
            possible_keys_.push_back(own.possible_keys);
        }
        storage.close_all();
    }

    /// Whether a column was computed from later rows shows only where a vertex has all of its rows.
    /// So each type with features is sampled by itself, and the question's entities last.
    ManifestDraft write(Index bytes) && {
        if (tables_.bytes() <= bytes) {
            const Manifest none;
            TableKeys keys(none, tables_);
            return draft(on_first(sample_by_type(none, keys, "", bytes)), {});
        }
        survey_ = ColumnSurvey(tables_);
        const Manifest rough = parse_manifest(
            draft(LooseSample(tables_, possible_keys_, bytes).tables(), {.for_keys = true})
                .manifest,
            source_);
        TableKeys keys(rough, tables_);
        const std::string entity = entity_type(rough);
        const TableSample last = sample_by_type(rough, keys, entity, bytes);
        for (const VertexSource& entry : rough.vertices) {
            const std::size_t own = tables_.find(entry.table).value();
            const auto elsewhere = [&](const TableKey& key) {
                return key.type == entry.name && key.table != own;
            };
            if ((entry.name != entity || last.thinned) && !keys.where(elsewhere).empty()) {
                constexpr double few_and_whole = 200;
                const TableSample some =
                    sample_by_type(rough, keys, entry.name, bytes / 4, few_and_whole);
                draft(on_first(some), {entry.name, some.share});
            }
        }
        PackedTables rows = on_first(last);
        for (const TableProfile& table : outlines_) {
            survey_.add_odd_rows(tables_[tables_.find(table.source).value()].source, rows);
        }
        return draft(rows, {entity, last.share});
    }

private:
    struct Layout {
        std::vector<std::string> files{};
        std::string table{};
        std::string separator{};
        bool header = true;
        bool quotes = true;
        bool escapes = false;
        std::vector<std::string> columns{};
        std::vector<std::string> possible_keys{};

        static auto members(auto& self) {
            return std::tie(self.files, self.table, self.separator, self.header, self.quotes,
                            self.escapes, self.columns, self.possible_keys);
        }
    };

    struct Purpose {
        /// The sample has all rows that refer to a `share` of this table's. What it shows of them
        /// holds for later drafts too.
        std::string judged{};
        double share = 1;
        bool for_keys = false;
    };

    [[nodiscard]] PackedTables on_first(const TableSample& sample) const {
        return team_.rank() == 0 ? sample.rows.block(0) : PackedTables();
    }

    [[nodiscard]] bool may_be_key(const TableProfile& table, const std::string& column) const {
        const auto is_named = [&](const TableProfile& other) {
            return names_role_of(column, subject_of(other.name)) ||
                   named_after(column, subject_of(other.name));
        };
        return is_named(table) || std::ranges::none_of(outlines_, is_named);
    }

    [[nodiscard]] Layout layout_of(const TableProfile& table) const {
        const TableFormat& format = table.source.format;
        Layout own{{table.source.files.begin(), table.source.files.end()},
                   table.source.table,
                   format.separator,
                   format.header,
                   format.quotes,
                   format.escapes};
        for (const ColumnProfile& column : table.columns) {
            own.columns.push_back(column.name);
            own.possible_keys.insert(own.possible_keys.end(),
                                     may_be_key(table, column.name) ? 1 : 0, column.name);
        }
        return own;
    }

    /// The first member gets the start of each text, and the header of each Parquet file.
    [[nodiscard]] MemoryFiles first_texts(const std::vector<PooledFile>& files) const {
        std::vector<std::string> messages(team_.size());
        for (const PooledFile& file : files) {
            if (file.first_reader() == team_.rank()) {
                pack(messages[0], file.path.string(),
                     names_parquet(file.path) ? read_parquet(file.path).header
                                              : std::vector{first_text(file.path)});
            }
        }
        MemoryFiles starts;
        for (const std::string& message : team_.exchange(std::move(messages))) {
            for (std::string_view rest = message; !rest.empty();) {
                std::string name;
                std::vector<std::string> texts;
                unpack(rest, name, texts);
                starts[name] =
                    names_parquet(name) ? MemoryFiles::mapped_type(TextTable{texts}) : texts[0];
            }
        }
        return starts;
    }

    ManifestDraft draft(const PackedTables& sample, const Purpose& purpose) {
        std::pair<std::string, std::vector<std::string>> written;
        if (team_.rank() == 0) {
            Notes reasons = reasons_;
            std::vector<TableProfile> tables = outlines_;
            for (TableProfile& table : tables) {
                const std::vector<ColumnProfile> outline = table.columns;
                std::vector<std::string> names(outline.size());
                std::ranges::transform(outline, names.begin(), &ColumnProfile::name);
                table.source.storage = Storage();
                table.source.storage.packed = &sample;
                table.source.format.missing.clear();
                read_values(table, names);
                blank_missing_values(table, names, reasons);
                for (std::size_t at = 0; at < outline.size(); ++at) {
                    table.columns[at].unfit = outline[at].unfit;
                    table.columns[at].covered = outline[at].covered;
                }
                if (table.name == purpose.judged) {
                    table.is_partial = [share = purpose.share](std::string_view id) {
                        return fraction_of(id_hash(id)) >= share;
                    };
                }
                const Index all = tables_[tables_.find(table.source).value()].rows;
                const Table head(table.source, names);
                for (ColumnProfile& column : table.columns) {
                    column.repeats = survey_.repeats(table.source, head.column(column.name));
                    column.thinned = static_cast<double>(all) /
                                     static_cast<double>(std::max<Index>(table.rows, 1));
                }
            }
            const ManifestDraft own = Drafter(tables, reasons, options_).write(purpose.for_keys);
            written = {own.manifest.dump(-1, ' ', false, Json::error_handler_t::replace),
                       own.reasons};
            if (const auto parent = std::ranges::find(tables, purpose.judged, &TableProfile::name);
                parent != tables.end()) {
                keep_verdicts(tables, *parent);
            }
        }
        written = from_member(team_, 0, written);
        return {Json::parse(written.first), written.second};
    }

    void keep_verdicts(const std::vector<TableProfile>& tables, const TableProfile& judged) {
        const auto whole_ids = [&](const ColumnProfile& column) {
            return (1 - column.share(judged.is_partial)) * static_cast<double>(column.distinct());
        };
        for (std::size_t n = 0; n < tables.size(); ++n) {
            for (std::size_t at = 0; &tables[n] == &judged && at < judged.columns.size(); ++at) {
                outlines_[n].columns[at].unfit = judged.columns[at].unfit;
            }
            for (const auto& [columns, type, reason] : tables[n].references) {
                if (type == judged.name && columns.size() == 1 && judged.key.size() == 1) {
                    outlines_[n].columns[columns[0]].covered =
                        whole_ids(tables[n].columns[columns[0]]) /
                        whole_ids(judged.columns[judged.key[0]]);
                }
            }
        }
    }

    const std::filesystem::path& source_;
    const DraftOptions& options_;
    SpreadTables& tables_;
    const Team& team_;
    Notes reasons_;
    std::vector<std::vector<std::string>> possible_keys_;  // by table
    ColumnSurvey survey_;
    std::vector<TableProfile> outlines_;  // from the first rows
};

}  // namespace hgnn::detail
