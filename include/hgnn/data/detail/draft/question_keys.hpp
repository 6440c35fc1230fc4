// What a question shows of the tables' keys: its entity has one, and the rows of its windows lead
// there.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/data/detail/draft/find_keys.hpp"
#include "hgnn/data/detail/question/question.hpp"

namespace hgnn::detail {

class QuestionKeys {
public:
    QuestionKeys(const Question& question, std::vector<TableProfile>& tables) : tables_(tables) {
        TableProfile& entities = table(question.entity.table);
        find_entity(entities, column(entities, question.entity.column));
        for (const Window& window : question.windows) {
            TableProfile& events = table(window.table);
            events.in_window = true;
            link(events, type_, *ids_, window.via, window.table);
        }
        for (const ColumnName& name : question.columns) {
            TableProfile& own =
                name.window >= 0 ? table(question.windows[name.window].table) : entities;
            const TableProfile& other = name.table.text.empty() ? own : table(name.table);
            column(other, name.column);
            if (&other != &own && other.key.size() == 1) {
                link(own, other.name, other.columns[other.key[0]], {}, name.table);
            }
        }
        if (question.top > 0) {
            TableProfile& events = table(question.windows[0].table);
            find_targets(events, column(events, question.columns[0].column));
        }
    }

    /// Of the entity.
    [[nodiscard]] const std::string& type() const { return type_; }

    [[nodiscard]] TableProfile& table(const Word& word) const {
        std::vector<std::string> names(tables_.size());
        std::ranges::transform(tables_, names.begin(), &TableProfile::name);
        return tables_[place_of_name(word, names, "there is no such table")];
    }

private:
    static std::size_t column(const TableProfile& table, const Word& word) {
        std::vector<std::string> names(table.columns.size());
        std::ranges::transform(table.columns, names.begin(), &ColumnProfile::name);
        return place_of_name(word, names, table.name + " has no such column");
    }

    static void refer(TableProfile& table, std::size_t at, const std::string& type,
                      std::string reason) {
        std::erase_if(table.references,
                      [&](const Reference& own) { return own.columns == std::vector{at}; });
        table.references.push_back({{at}, type, std::move(reason)});
        std::ranges::sort(table.references, {}, &Reference::columns);
    }

    void find_entity(TableProfile& table, std::size_t at) {
        ids_ = &table.columns[at];
        const auto reference =
            std::ranges::find(table.references, std::vector{at}, &Reference::columns);
        if (reference != table.references.end()) {
            type_ = reference->type;
            return;
        }
        type_ = table.name;
        const bool named = std::ranges::any_of(tables_, [&](auto& other) {
            return std::ranges::count(other.references, table.name, &Reference::type) > 0;
        });
        if (!table.in_key(at) && !named && identifies_rows(*ids_, table.rows)) {
            table.key = {at};
            table.key_reason = "the question says so";
        }
        if (table.in_key(at)) {
            return;
        }
        for (type_ = ids_->name; std::ranges::count(tables_, type_, &TableProfile::name) > 0;) {
            type_ += '_';
        }
        for (TableProfile& other : tables_) {
            if (const std::size_t own = other.column(ids_->name);
                own < other.columns.size() && !other.refers_by(own)) {
                refer(other, own, type_, "the question asks about these ids, which no table lists");
            }
        }
    }

    /// The share of a column's values that are among the ids, times the share of the ids that they
    /// are.
    static double match(const ColumnProfile& own, const ColumnProfile& ids) {
        const double found =
            own.share([&](auto value) { return ids.values.find(value).has_value(); });
        return found * found * static_cast<double>(own.distinct()) /
               static_cast<double>(std::max<Index>(ids.distinct(), 1));
    }

    /// What is listed are things, which another table may describe.
    void find_targets(TableProfile& table, std::size_t at) const {
        std::vector<std::string> matching;
        for (const TableProfile& other : tables_) {
            if (&other != &table && other.name != type_ && other.key.size() == 1 &&
                match(table.columns[at], other.columns[other.key[0]]) >= 0.5) {
                matching.push_back(other.name);
            }
        }
        if (!table.refers_by(at) && !table.in_key(at) && matching.size() == 1) {
            refer(table, at, matching[0], "the question lists them, and their values match");
        }
    }

    [[nodiscard]] bool leads_to(const TableProfile& table, const std::string& type,
                                int steps = 5) const {
        return steps > 0 && std::ranges::any_of(table.references, [&](const Reference& reference) {
                   const auto parent =
                       std::ranges::find(tables_, reference.type, &TableProfile::name);
                   return reference.type == type ||
                          (parent != tables_.end() && &*parent != &table &&
                           leads_to(*parent, type, steps - 1));
               });
    }

    /// Unless keys lead from the table to the type already, its one column that matches the ids
    /// best does.
    void link(TableProfile& table, const std::string& type, const ColumnProfile& ids,
              const Word& via, const Word& where) const {
        const std::size_t stated = via.text.empty() ? table.columns.size() : table.column(via.text);
        if (stated < table.columns.size() && !table.refers_by(stated)) {
            refer(table, stated, type, "the question says so");
        }
        if (leads_to(table, type)) {
            return;
        }
        std::vector<std::pair<double, std::size_t>> matches = {{0, 0}, {0, 0}};
        for (std::size_t at = 0; at < table.columns.size(); ++at) {
            matches.emplace_back(table.refers_by(at) || table.key == std::vector{at}
                                     ? 0
                                     : match(table.columns[at], ids),
                                 at);
        }
        std::ranges::sort(matches, std::greater());
        if (matches[0].first < 0.1) {
            fail_at(where, "no column of ", table.name, " holds the ids of ", type,
                    "; if one does, name it with VIA");
        }
        if (2 * matches[1].first > matches[0].first) {
            fail_at(where, "several columns may hold the ids of ", type,
                    "; choose one, as with VIA ", table.columns[matches[0].second].name, " or VIA ",
                    table.columns[matches[1].second].name);
        }
        refer(table, matches[0].second, type,
              "the question needs such a key, and its values match best");
    }

    std::vector<TableProfile>& tables_;
    std::string type_;
    const ColumnProfile* ids_ = nullptr;
};

}  // namespace hgnn::detail
