// The vertices at one end of the edges of a table.
#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hgnn/data/detail/joins.hpp"
#include "hgnn/data/detail/loading.hpp"
#include "hgnn/data/detail/tally.hpp"

namespace hgnn::detail {

/// Their type is stated, or stands in a column, or is looked up by id in a vertex table that has
/// several.
class EndReader {
public:
    EndReader(const Table& table, const EndSource& source, Loading& loading)
        : table_(table),
          source_(source),
          loading_(loading),
          ids_(table, source.cells, loading.spelling) {
        const auto entry = loading.types_of_entry.find(source.type);
        if (source.type.empty()) {
            type_column_ = table.column(source.type_column);
        } else if (entry != loading.types_of_entry.end() &&
                   !loading.builder.schema().has_vertex_type(source.type)) {
            candidates_ = &entry->second;
        } else {
            type_ = loading.builder.add_vertex_type(source.type);
        }
    }

    /// Whether all rows have the one type that the manifest names.
    [[nodiscard]] bool has_one_type() const {
        return !source_.type.empty() && candidates_ == nullptr;
    }

    /// The ids of the current row. Valid until the next call.
    std::span<const std::string_view> ids() {
        if (!source_.type.empty()) {
            return ids_.ids(source_.type);
        }
        const std::string_view type = table_[type_column_];
        if (type.empty()) {
            return {};
        }
        type_ = loading_.type_named(type, table_);
        return ids_.ids(type);
    }

    /// The vertices with those ids. One whose type can only be looked up is left out if that fails.
    const std::vector<TypedVertex>& vertices(std::span<const std::string_view> ids,
                                             std::string_view relation) {
        vertices_.clear();
        for (const std::string_view id : ids) {
            if (candidates_ == nullptr) {
                vertices_.push_back({type_, loading_.builder.add_vertex(type_, id)});
            } else {
                look_up(id, relation);
            }
        }
        return vertices_;
    }

    void report(bool allow_unmatched) const {
        for (const auto& [relation, ids] : looked_up_) {
            Join join{source_.type,
                      {concat(table_.name(), ", ", excerpt(relation))},
                      {"the vertex table"},
                      ids.found.size()};
            join.left.ids = ids.found.size() + ids.unknown.size();
            join.left.example = ids.unknown.size() > 0 ? ids.unknown[0] : "";
            for (const Index type : *candidates_) {
                const IdTable& listed = loading_.builder.ids(type);
                join.right.ids += listed.size();
                for (Vertex vertex = 0; join.right.example.empty() && vertex < listed.size();
                     ++vertex) {
                    join.right.example = ids.found.find(listed[vertex]) ? "" : listed[vertex];
                }
            }
            if (!allow_unmatched) {
                join.check();
            }
        }
        dropped_.report(table_, concat("ids that no ", source_.type, " has, which give no edge"),
                        loading_.notes);
    }

private:
    struct LookedUp {
        IdTable found;
        IdTable unknown;
    };

    void look_up(std::string_view id, std::string_view relation) {
        const std::size_t before = vertices_.size();
        for (const Index type : *candidates_) {
            if (const auto vertex = loading_.builder.ids(type).find(id)) {
                vertices_.push_back({type, *vertex});
            }
        }
        if (vertices_.size() > before + 1) {
            const auto& names = loading_.builder.schema().vertex_types();
            table_.fail("both a ", names[vertices_[before].type], " and a ",
                        names[vertices_.back().type], " have the id ", excerpt(id),
                        R"(; give this end "type": {"column": ...}, or name one type)");
        }
        const auto known = looked_up_.find(relation);
        LookedUp& own =
            known != looked_up_.end() ? known->second : looked_up_[std::string(relation)];
        (vertices_.size() > before ? own.found : own.unknown).add(id);
        if (vertices_.size() == before) {
            dropped_.add(table_.line());
        }
    }

    const Table& table_;
    const EndSource& source_;
    Loading& loading_;
    IdReader ids_;
    Index type_ = 0;
    std::size_t type_column_ = 0;
    const std::vector<Index>* candidates_ = nullptr;  // the types among which an id is looked up
    std::vector<TypedVertex> vertices_;
    std::map<std::string, LookedUp, std::less<>>
        looked_up_;  // by relation, since each joins its own types
    Tally dropped_;
};

}  // namespace hgnn::detail
