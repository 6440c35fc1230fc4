// Keys and foreign keys that nothing declares, from the names and the values of columns.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "hgnn/core/digest.hpp"
#include "hgnn/data/detail/draft/names.hpp"
#include "hgnn/data/detail/draft/profile.hpp"

namespace hgnn::detail {

/// Every row has a value of its own, give or take the repeated rows of a real export.
inline bool identifies_rows(const ColumnProfile& column, Index rows) {
    return rows > 0 && column.distinct() * 20 >= rows * 19 && column.repeats() * 19 <= 20 &&
           !has_fractions(column.values);
}

/// The two types in the name of a narrow table without a header, such as user_item, if another
/// such table has one of them too.
inline std::vector<std::string> types_in_name(const TableProfile& table,
                                              const std::vector<TableProfile>& all) {
    const auto words = [](const TableProfile& of) {
        std::vector<std::string_view> parts;
        split_values(of.name, "_", parts);
        const bool pairs = !of.source.format.header && of.columns.size() <= 3 && parts.size() == 2;
        return pairs ? std::vector<std::string>(parts.begin(), parts.end())
                     : std::vector<std::string>();
    };
    const std::vector<std::string> own = words(table);
    const bool shared = !own.empty() && std::ranges::any_of(all, [&](const TableProfile& other) {
        return &other != &table && std::ranges::find_first_of(own, words(other)) != own.end();
    });
    return shared ? own : std::vector<std::string>();
}

inline void guess_key(TableProfile& table) {
    for (std::size_t at = 0; at < table.columns.size() && table.key.empty(); ++at) {
        const ColumnProfile& column = table.columns[at];
        const bool bare_id = is_id_name(column.name) && subject_of(column.name).empty();
        if ((bare_id || named_after(column.name, subject_of(table.name))) &&
            identifies_rows(column, table.rows)) {
            table.key = {at};
            table.key_reason = "it is named so, and tells the rows apart";
        }
    }
    for (std::size_t at = 0;
         at < std::min<std::size_t>(table.columns.size(), 2) && table.key.empty(); ++at) {
        const ColumnProfile& column = table.columns[at];
        if (column.name == "Unnamed: 0") {
            continue;  // the row numbers of pandas
        }
        if (column.is_unique() && identifies_rows(column, table.rows) &&
            !names_edge_end(column.name)) {
            table.key = {at};
            table.key_reason = "it comes first, and tells the rows apart";
        }
        break;
    }
    for (std::size_t at = 0;
         at < table.columns.size() && table.key.empty() && table.columns.size() > 2; ++at) {
        const ColumnProfile& column = table.columns[at];
        if (is_id_name(column.name) && !names_edge_end(column.name) && column.is_unique() &&
            identifies_rows(column, table.rows)) {
            table.key = {at};
            table.key_reason = "it is named like an id, and tells the rows apart";
        }
    }
}

/// Whether a value could not be among these ids by chance, as any small number is among 1 to 1000.
inline bool hard_to_hit(const ColumnProfile& key) {
    double least = std::numeric_limits<double>::max();
    double most = -least;
    for (Index n = 0; n < key.distinct(); ++n) {
        const auto number = parse<double>(key.values[n]);
        if (!number) {
            return true;
        }
        least = std::min(least, *number);
        most = std::max(most, *number);
    }
    const double count = key.all_ids();
    return most - least > 10 * count || least > 100 * count;
}

/// Whether a column such as UpVotes or num_orders counts the rows of a table, and does not name
/// them: its name is a plural, and most of its numbers are far below the number of those rows.
inline bool counts_rows(const ColumnProfile& column, const ColumnProfile& key) {
    const std::string name = column.name.empty() ? ""
                                                 : column.name.substr(0, column.name.size() - 1) +
                                                       lower_case(column.name.back());
    if (!name.ends_with('s') || singular(name) == name || is_id_name(name)) {
        return false;
    }
    std::vector<bool> small(column.distinct());
    for (Index n = 0; n < column.distinct(); ++n) {
        small[n] = 10 * parse<double>(column.values[n]).value_or(key.all_ids()) < key.all_ids();
    }
    return 4 * std::ranges::count_if(
                   column.cells,
                   [&](Vertex cell) { return cell != ColumnProfile::blank && small[cell]; }) >
           3 * column.filled;
}

/// The evidence that a column refers to the key of a table.
struct KeyMatch {
    enum class Name : std::uint8_t { unrelated, role, same };

    Name name = Name::unrelated;
    double found = 0;    ///< the share of the column's values that are ids
    double covered = 0;  ///< the share of the ids that it names
    const TableProfile* parent = nullptr;

    KeyMatch(const TableProfile& table, const ColumnProfile& column, const TableProfile& other)
        : parent(&other) {
        const ColumnProfile& key = other.columns[other.key[0]];
        for (const std::string& subject : {subject_of(other.name), subject_of(key.name)}) {
            if (!other.source.format.header && subject != subject_of(other.name)) {
                continue;  // a column's number says nothing
            }
            if (named_after(column.name, subject)) {
                name = Name::same;
            } else if (names_role_of(column.name, subject) ||
                       (&other == &table && names_superior(column.name))) {
                name = std::max(name, Name::role);
            }
        }
        name = name != Name::unrelated && counts_rows(column, key) ? Name::unrelated : name;
        found = column.share(
            [&](std::string_view value) { return key.values.find(value).has_value(); });
        covered = found * static_cast<double>(column.distinct()) /
                  static_cast<double>(std::max<Index>(key.distinct(), 1));
    }

    [[nodiscard]] Reference reference(std::size_t column) const {
        const std::string values = found == 1 ? "all" : concat(std::floor(100 * found), "%");
        return {{column},
                parent->name,
                concat(name != Name::unrelated ? "its name says so, and " : "", values,
                       " of its values are ids there")};
    }
};

/// Finds the few tables whose key a column may refer to, so that it is not compared with all.
class KeyIndex {
public:
    explicit KeyIndex(const std::vector<TableProfile>& tables) {
        for (const TableProfile& table : tables) {
            if (table.key.size() != 1) {
                continue;
            }
            const ColumnProfile& key = table.columns[table.key[0]];
            by_subject_[subject_of(table.name)].push_back(&table);
            by_subject_[subject_of(key.name)].push_back(&table);
            const bool hard = hard_to_hit(key);
            for (Index n = 0; hard && n < key.distinct(); ++n) {
                by_value_.emplace_back(Digest().add(key.values[n]).value(), &table);
            }
            if (!hard) {
                easy_.push_back(&table);
            }
        }
        std::ranges::sort(by_value_);
    }

    /// Those that its name points to, and those that have one of its first values. Ids that are
    /// easy to hit count only where the column is expected to hold ids.
    [[nodiscard]] std::set<const TableProfile*> candidates(const TableProfile& table,
                                                           const ColumnProfile& column) const {
        constexpr Index tried = 32;
        std::set<const TableProfile*> found = {&table};
        const std::string subject = subject_of(column.name);
        for (const std::string& name :
             {subject, subject.substr(0, subject.find_last_not_of("0123456789") + 1),
              subject.substr(0, subject.rfind("id"))}) {
            for (std::size_t from = 0; from < name.size(); ++from) {
                if (const auto named = by_subject_.find(name.substr(from));
                    named != by_subject_.end()) {
                    found.insert(named->second.begin(), named->second.end());
                }
            }
        }
        for (Index n = 0; n < std::min(column.distinct(), tried); ++n) {
            const std::uint64_t value =
                Digest()
                    .add(column.values[n * column.distinct() / std::min(column.distinct(), tried)])
                    .value();
            for (const auto& holder :
                 std::ranges::equal_range(by_value_, value, {}, &Holder::first)) {
                found.insert(holder.second);
            }
        }
        if (names_edge_end(column.name) || names_person(column.name) ||
            !table.source.format.header) {
            found.insert(easy_.begin(), easy_.end());
        }
        std::erase_if(found, [](const TableProfile* other) { return other->key.size() != 1; });
        return found;
    }

private:
    using Holder = std::pair<std::uint64_t, const TableProfile*>;

    std::map<std::string, std::vector<const TableProfile*>> by_subject_;
    std::vector<Holder> by_value_;
    std::vector<const TableProfile*> easy_;
};

/// A name needs half of the values to agree. Values alone must nearly all be ids, and that must be
/// no accident.
inline std::optional<Reference> guess_reference(const TableProfile& table, std::size_t at,
                                                const KeyIndex& index, Notes& reasons) {
    const ColumnProfile& column = table.columns[at];
    std::vector<KeyMatch> matches;
    for (const TableProfile* other : index.candidates(table, column)) {
        if (other != &table || other->key[0] != at) {
            matches.emplace_back(table, column, *other);
        }
    }
    std::ranges::sort(matches, std::greater(), [](const KeyMatch& match) {
        return std::tuple(match.name, match.found, match.covered, match.parent->name);
    });
    const auto complete =
        std::ranges::count_if(matches, [](auto& match) { return match.found >= 0.95; });
    for (const KeyMatch& match : matches) {
        const TableProfile& parent = *match.parent;
        const bool expected = names_edge_end(column.name) || !table.source.format.header;
        const bool by_values =
            match.found >= 0.95 && column.distinct() >= 5 &&
            (hard_to_hit(parent.columns[parent.key[0]]) || (expected && match.covered >= 0.5) ||
             (names_person(column.name) && complete == 1));
        if (match.name != KeyMatch::Name::unrelated ? match.found >= 0.5 : by_values) {
            return match.reference(at);
        }
        if (match.name == KeyMatch::Name::same && column.distinct() > 0 && &parent != &table) {
            reasons.remark(table.name, ".", column.name, " is named after ", parent.name,
                           ", but only ", std::floor(100 * match.found),
                           "% of its values are ids there, so it does not refer to it");
        }
    }
    return std::nullopt;
}

/// Where two tables have one key, it belongs to the one that it is named after, or else to the
/// larger. The other table tells more about the same things.
inline bool owns_key(const TableProfile& table, const TableProfile& other) {
    const auto claim = [](const TableProfile& of) {
        return std::tuple(named_after(of.columns[of.key[0]].name, subject_of(of.name)),
                          of.all_rows(), of.columns.size(), of.name);
    };
    return claim(table) > claim(other);
}

/// Fills in the keys and references that the tables lack.
inline void guess_keys(std::vector<TableProfile>& tables, Notes& reasons) {
    for (TableProfile& table : tables) {
        if (types_in_name(table, tables).empty()) {
            guess_key(table);
        }
    }
    const KeyIndex index(tables);
    for (TableProfile& table : tables) {
        for (const TableProfile* candidate :
             table.key.size() == 1 ? index.candidates(table, table.columns[table.key[0]])
                                   : std::set<const TableProfile*>()) {
            const TableProfile& other = *candidate;
            if (table.key.size() == 1 && other.key.size() == 1 && table.references.empty() &&
                owns_key(other, table)) {
                const KeyMatch match(table, table.columns[table.key[0]], other);
                if (match.name == KeyMatch::Name::same
                        ? match.found >= 0.5
                        : match.found >= 0.95 && table.rows >= 5 &&
                              hard_to_hit(other.columns[other.key[0]])) {
                    table.references.push_back(match.reference(table.key[0]));
                    table.key.clear();
                }
            }
        }
    }
    for (TableProfile& table : tables) {
        // A database that declares some of a table's foreign keys is taken to declare them all.
        const bool declared = !table.source.table.empty() && !table.references.empty();
        for (std::size_t at = 0; !declared && at < table.columns.size(); ++at) {
            if (table.refers_by(at) || table.key == std::vector{at}) {
                continue;
            }
            if (auto reference = guess_reference(table, at, index, reasons)) {
                table.references.push_back(std::move(*reference));
            }
        }
        std::ranges::sort(table.references, {}, &Reference::columns);
    }
}

}  // namespace hgnn::detail
