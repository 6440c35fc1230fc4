// Which rows a block needs, as a tree of joins.
//
// A block owns some vertices of one type. A *hop* is the rows of a table whose key has one of
// certain ids. The first hops start from the ids that the block owns, and each later one from those
// that another key has in the rows of the hop before.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <limits>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "hgnn/data/detail/question/question_tables.hpp"
#include "hgnn/data/detail/shares/table_keys.hpp"
#include "hgnn/time/history.hpp"

namespace hgnn::detail {

/// The type that a manifest's question or labels are about.
inline std::string entity_type(const Manifest& manifest) {
    return manifest.question ? QuestionTables(manifest).key_named(manifest.question->entity).type
                             : manifest.labelled_type;
}

/// It refers to the manifest and the keys.
class RowPlan {
public:
    static constexpr std::size_t none = std::numeric_limits<std::size_t>::max();

    /// The vertices that a key names in the rows of a hop, or else those that the block owns.
    struct At {
        std::size_t hop;
        std::size_t key;

        bool operator==(const At&) const = default;
    };
    static constexpr At owned{none, none};

    struct Hop {
        std::size_t table = 0;
        std::size_t key = none;  ///< without one, all rows, for the first block
        At from = owned;
        bool first_only = false;  ///< of the rows with one id
        double share = 1;         ///< of its rows that are taken, by their numbers
    };

    RowPlan(const Manifest& manifest, TableKeys& keys) : manifest_(manifest), keys_(keys) {}

    [[nodiscard]] const std::vector<Hop>& hops() const { return hops_; }

    std::set<std::size_t> copied;   ///< the tables that every block gets whole
    std::set<std::size_t> divided;  ///< those that are not copied, even if they are small

    std::size_t follow(At from, std::size_t key, bool first_only = false) {
        const bool back = from.key == key;
        if (back && ((hops_[from.hop].key == key && keys_[key].is_single() &&
                      (first_only || !hops_[from.hop].first_only)) ||
                     keys_.is_unique(key))) {
            return from.hop;
        }
        first_only = first_only && from != owned && !keys_.is_unique(key);
        const auto found = std::ranges::find_if(hops_, [&](const Hop& hop) {
            return hop.from == from && hop.key == key && hop.first_only == first_only;
        });
        if (found != hops_.end()) {
            return found - hops_.begin();
        }
        if (from == owned) {
            divided.insert(keys_[key].table);
        }
        hops_.push_back({keys_[key].table, key, from, first_only});
        return hops_.size() - 1;
    }

    /// The rows that give these vertices their features and their times.
    void vertices(At at, const std::string& type, int depth = 0) {
        const auto entry = std::ranges::find(manifest_.vertices, type, &VertexSource::name);
        if (entry == manifest_.vertices.end() || depth > std::ssize(manifest_.vertices)) {
            return;
        }
        follow(at, keys_.number(entry->table, entry->id, type), true);
        for (const EdgeSource& edges : manifest_.edges) {
            if (edges.name == entry->time_via || '~' + edges.name == entry->time_via) {
                step(at, edges, entry->time_via != edges.name || edges.ends[0].type != type,
                     depth + 1);
            }
        }
    }

    /// All that a walk from these vertices reads. They must have had vertices().
    void path(At at, const Schema& schema, std::span<const Step> steps) {
        if (steps.empty()) {
            return;
        }
        const std::string& name = schema.type_of(steps[0]).name;
        if (name == past_labels_name) {
            examples(at);
        }
        for (const EdgeSource& edges : manifest_.edges) {
            for (const At end :
                 edges.name == name ? step(at, edges, steps[0].reversed, 0) : std::vector<At>()) {
                path(end, schema, steps.subspan(1));
            }
        }
    }

    /// The labels of these entities, or the rows that answer the question for them.
    void examples(At at) {
        has_examples_ = true;
        if (const auto& labels = manifest_.labels) {
            follow(at, keys_.number(labels->rows.table, labels->rows.id, labels->rows.type));
        }
        if (!manifest_.question) {
            return;
        }
        const Question& question = *manifest_.question;
        QuestionTables tables(manifest_);
        const auto number = [&](std::size_t table, const QuestionTable::Key& key) {
            return keys_.number(tables[table].source, key.cells, key.type);
        };
        const QuestionTable::Key& entity = tables.key_named(question.entity);
        parents(follow(at, number(tables.named(question.entity.table), entity)));
        for (const Window& window : question.windows) {
            const KeyChain chain =
                tables.chain(tables.named(window.table), entity.type, window.table, window.via);
            At from = at;
            for (std::size_t n = chain.size(); n-- > 0;) {
                const auto [table, place] = chain[n];
                from.hop = follow(from, number(table, tables[table].foreign[place]));
                parents(from.hop);
                from.key = n > 0 ? number(table, tables[table].own) : none;
            }
        }
    }

    [[nodiscard]] bool has_examples() const { return has_examples_; }

    /// The rows of all that a hop's rows name, and of all that those name.
    void parents(std::size_t hop, std::set<std::string> passed = {}) {
        const std::size_t table = hops_[hop].table;
        const auto own = keys_.where(
            [&](const TableKey& key) { return key.table == table && !passed.contains(key.type); });
        for (const std::size_t key : own) {
            const std::string type = keys_[key].type;
            const At at =
                key == hops_[hop].key && keys_[key].is_single() ? hops_[hop].from : At{hop, key};
            vertices(at, type);
            if (const auto listing = keys_.listing(type);
                listing && follow(at, *listing, true) != hop) {
                std::set<std::string> with_this = passed;
                with_this.insert(type);
                parents(follow(at, *listing, true), with_this);
            }
        }
    }

    /// For a sample: the rows that name these vertices, and the rows that name those. The first
    /// table on the way that is_large() gives only a share of its rows, unless those are the
    /// vertices' own.
    void children(At at, const std::string& type, double share,
                  const std::function<bool(std::size_t)>& is_large,
                  std::set<std::string> passed = {}) {
        passed.insert(type);
        for (const std::size_t key : keys_.naming(type)) {
            if (key == at.key) {
                continue;
            }
            const std::size_t table = keys_[key].table;
            const std::size_t hop = follow(at, key);
            divided.insert(table);
            const bool thinned = is_large(table) && !keys_.is_unique(key);
            hops_[hop].share = thinned ? share : 1;
            parents(hop);
            for (const std::size_t own : keys_.where([&](const TableKey& other) {
                     return other.table == table && other.lists && !passed.contains(other.type);
                 })) {
                if (2 * keys_.distinct({own}) >= keys_.tables()[table].rows) {
                    children({hop, own}, std::string(keys_[own].type), thinned ? 1 : share,
                             is_large, passed);
                }
            }
        }
    }

    /// For a sample: a share of a table's rows, whatever they name.
    std::size_t some_rows(std::size_t table, double share) {
        hops_.push_back({.table = table, .share = share});
        divided.insert(table);
        return hops_.size() - 1;
    }

private:
    std::vector<At> step(At at, const EdgeSource& edges, bool reversed, int depth) {
        std::vector<At> ends;
        for (const bool back : {false, true}) {
            if (back == reversed || edges.symmetric) {
                const EndSource& start = edges.ends[back ? 1 : 0];
                const EndSource& end = edges.ends[back ? 0 : 1];
                ends.push_back({follow(at, keys_.number(edges.table, start.cells, start.type)),
                                keys_.number(edges.table, end.cells, end.type)});
                vertices(ends.back(), end.type, depth);
            }
        }
        return ends;
    }

    const Manifest& manifest_;
    TableKeys& keys_;
    std::vector<Hop> hops_;
    bool has_examples_ = false;
};

}  // namespace hgnn::detail
