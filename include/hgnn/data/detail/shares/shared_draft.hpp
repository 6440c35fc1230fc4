// Drafts a manifest for tables that no process can hold. The first member decides, from samples.
#pragma once

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <functional>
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
#include "hgnn/data/detail/shares/whole_totals.hpp"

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

    /// A rough draft finds the keys. A sample that follows those then decides.
    ManifestDraft write(Index bytes) && {
        if (tables_.bytes() <= bytes) {
            const Manifest none;
            TableKeys keys(none, tables_);
            return draft(on_first(sample_by_type(none, keys, "", bytes)), nullptr, false);
        }
        const ColumnSurvey survey(tables_);
        const Manifest rough = parse_manifest(
            draft(LooseSample(tables_, possible_keys_, bytes).tables(), &survey, true).manifest,
            source_);
        TableKeys keys(rough, tables_);
        PackedTables rows = on_first(sample_by_type(rough, keys, entity_type(rough), bytes));
        for (std::size_t table = 0; table < outlines_.size(); ++table) {
            survey.add_odd_rows(tables_[table].source, rows);
        }
        return draft(rows, &survey, false);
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

    /// Without a survey, the sample is all there is.
    ManifestDraft draft(const PackedTables& sample, const ColumnSurvey* survey, bool for_keys) {
        std::pair<std::string, std::vector<std::string>> written;
        WholeTotals totals(tables_);
        if (team_.rank() == 0) {
            Notes reasons = reasons_;
            std::vector<TableProfile> tables = outlines_;
            for (std::size_t n = 0; n < tables.size(); ++n) {
                profile(tables[n], n, sample, survey, reasons);
                if (!for_keys && tables[n].rows < tables_[n].rows) {
                    tables[n].whole_totals = std::bind_front(&WholeTotals::ask, &totals, n);
                }
            }
            const ManifestDraft own = Drafter(tables, reasons, options_).write(for_keys);
            written = {own.manifest.dump(-1, ' ', false, Json::error_handler_t::replace),
                       own.reasons};
        }
        totals.finish();
        written = from_member(team_, 0, written);
        return {Json::parse(written.first), written.second};
    }

    /// Fills in the outline of the table with this number.
    void profile(TableProfile& table, std::size_t number, const PackedTables& sample,
                 const ColumnSurvey* survey, Notes& reasons) const {
        std::vector<std::string> names(table.columns.size());
        std::ranges::transform(table.columns, names.begin(), &ColumnProfile::name);
        table.source.storage = Storage();
        table.source.storage.packed = &sample;
        table.source.format.missing.clear();
        read_values(table, names);
        blank_missing_values(table, names, reasons);
        for (std::size_t at = 0; at < names.size(); ++at) {
            table.columns[at].unfit = outlines_[number].columns[at].unfit;
        }
        if (survey != nullptr && table.rows < tables_[number].rows) {
            table.thinned = static_cast<double>(tables_[number].rows) /
                            static_cast<double>(std::max<Index>(table.rows, 1));
            const Table head(table.source, names);
            for (ColumnProfile& column : table.columns) {
                column.whole = survey->of_column(number, head.column(column.name));
            }
        }
    }

    const std::filesystem::path& source_;
    const DraftOptions& options_;
    SpreadTables& tables_;
    const Team& team_;
    Notes reasons_;
    std::vector<std::vector<std::string>> possible_keys_;  // by table

    std::vector<TableProfile> outlines_;  // from the first rows
};

}  // namespace hgnn::detail
