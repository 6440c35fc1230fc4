// What one load found out about a manifest's tables: their names, their ids and how they are read.
#pragma once

#include <algorithm>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "hgnn/data/detail/cell_reader.hpp"
#include "hgnn/data/detail/draft/find_tables.hpp"
#include "hgnn/data/detail/question/question_tables.hpp"
#include "hgnn/data/detail/row_entry.hpp"
#include "hgnn/formats/json.hpp"
#include "hgnn/graph/feature_encoding.hpp"

namespace hgnn::detail {

/// What all versions of the tables share. Its `uses` refer to its manifest.
struct TableLoad {
    Json document{};
    Manifest manifest{};
    std::optional<FeatureEncoding> encoding{};
    bool timed = false;
    LoadRecord record{};
    std::deque<VertexSource> edge_ids{};     ///< stand for the ids of tables that list no vertices
    std::map<std::string, TableUse> uses{};  ///< by TableSource::name()
    std::map<std::string, std::set<std::string>>
        names{};  ///< from the user's name for a table to those
    Index rows = 0;

    /// Once the manifest's tables were read, and while they can still be.
    void find_uses(const KeptTables& kept) {
        std::map<std::string, std::set<std::string>> by_entry;
        const auto use_of = [&](const std::string& entry, const TableSource& table,
                                const std::string& time) -> TableUse& {
            TableUse& use = uses.try_emplace(table.name(), TableUse{table}).first->second;
            names[own_name_of(table)].insert(table.name());
            by_entry[entry].insert(table.name());
            use.required.insert(use.required.end(), time.empty() ? 0 : 1, time);
            return use;
        };
        for (const VertexSource& entry : manifest.vertices) {
            TableUse& use = use_of(entry.name, entry.table, entry.time_column);
            if (entry.type_column.empty()) {
                use.shares_edges = !use.vertices.empty();
                use.vertices.push_back(&entry);
                const Index all = kept.tables.at(entry.table.name()).rows();
                const Index listed = record.listed.at(entry.name).size();
                if (are_few(all - listed, all) &&
                    (use.key == nullptr || listed > record.listed.at(use.key->name).size())) {
                    use.key = &entry;
                }
            }
        }
        for (const EdgeSource& entry : manifest.edges) {
            TableUse& use = use_of(entry.name, entry.table, entry.time_column);
            if (use.key == nullptr && !entry.id.columns.empty()) {
                use.key = use.vertices.emplace_back(&read_ids(entry));
                use.lists_key = false;
            }
            bool own = false;
            for (const EndSource& end : entry.ends) {
                own = own || (use.key != nullptr && end.type == use.key->name &&
                              end.cells.columns == use.key->id.columns);
                if (std::ranges::any_of(kept.tables.at(entry.table.name()).loaded->collated_keys,
                                        [&](const std::string& key) {
                                            return end.cells.columns.size() == 1 &&
                                                   same_letters(key, end.cells.columns[0]);
                                        })) {
                    use.collated.push_back(&end);
                }
                for (const std::string& column : end.cells.columns) {
                    use.required.insert(use.required.end(),
                                        use.key == nullptr || !use.lists_key ? 1 : 0, column);
                    use.looked_up.insert(
                        use.looked_up.end(),
                        !entry.table.table.empty() && column.find(leads_to) != column.npos ? 1 : 0,
                        column);
                }
            }
            use.shares_edges =
                use.shares_edges || (!entry.has_values() && (!own || entry.symmetric));
        }
        if (const auto& labels = manifest.labels) {
            use_of(own_name_of(labels->rows.table), labels->rows.table, labels->time_column);
        }
        names.merge(by_entry);
        for (auto& [name, use] : uses) {
            rows += kept.tables.at(name).rows();
            if (use.key != nullptr) {
                use.required.insert(use.required.begin(), use.key->id.columns.begin(),
                                    use.key->id.columns.end());
            }
        }
    }

    [[nodiscard]] const std::set<std::string>* find(const std::string& name) const {
        const auto found =
            names.contains(name) ? names.find(name) : std::ranges::find_if(names, [&](auto& own) {
                return same_letters(own.first, name);
            });
        return found != names.end() ? &found->second : nullptr;
    }

    [[nodiscard]] const TableUse& named(const std::string& name) const {
        const std::set<std::string>* found = find(name);
        if (found == nullptr) {
            std::set<std::string> all;
            for (const auto& use : uses) {
                all.insert(own_name_of(use.second.source));
            }
            fail("the run reads no table ", excerpt(name), "; it reads ", join(all));
        }
        require(found->size() == 1, "several tables are named ", excerpt(name),
                "; use the name of its entry in the manifest");
        return uses.at(*found->begin());
    }

private:
    const VertexSource& read_ids(const EdgeSource& entry) {
        // The name is none that a vertex type can have.
        const VertexSource& own = edge_ids.emplace_back(
            VertexSource{.name = '\n' + entry.name, .table = entry.table, .id = entry.id});
        Table table(entry.table, entry.id.columns);
        IdSpelling spelling;
        IdReader reader(table, entry.id, spelling);
        IdTable ids;
        std::vector<Index> places;
        for (Index row = 0; table.next(); ++row) {
            if (const std::string_view id = reader.id(own.name);
                !id.empty() && ids.add(id) == std::ssize(places)) {
                places.push_back(row);
            }
        }
        record.listed.insert_or_assign(own.name, RowsById(ids, places));
        return own;
    }

    static std::string own_name_of(const TableSource& table) {
        const bool parts = table.files.size() > 1 || is_part(table.files[0]);
        const std::string name =
            parts && table.table.empty() ? whole_of(table.files[0]) : table_name_of(table);
        const std::string plain = name.substr(0, name.find_first_of("*?"));
        return plain == name ? name : whole_of(table.files[0].parent_path() / (plain + "0.csv"));
    }
};

}  // namespace hgnn::detail
