// Descriptions of high-order relations. They hold a schema and no edges, so they can be expanded
// on any graph with that schema (see expand.hpp).
#pragma once

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/graph/schema.hpp"

namespace hgnn {

/// A product of first-order relations, from left to right.
using RelationPath = std::vector<Step>;

namespace detail {

inline std::string path_name(const Schema& schema, const RelationPath& path) {
    std::string name;
    for (const Step step : path) {
        name.append(name.empty() ? "" : "/").append(schema.name(step));
    }
    return name;
}

/// Walks the tree of the paths' prefixes depth first: each is computed once, by extend(prefix, the
/// value of the prefix before it or null), and only the chain of those in hand is alive. It calls
/// take(number, value) once for each path, in an order of its own.
template <class Value>
void walk_prefixes(const std::map<RelationPath, Index>& numbers, const auto& extend,
                   const auto& take) {
    RelationPath prefix;
    std::vector<std::pair<Value, Index>> chain;  // with -1 for a prefix that is not itself a path
    const auto unwind_to = [&](std::size_t depth) {
        for (; chain.size() > depth; chain.pop_back(), prefix.pop_back()) {
            if (chain.back().second >= 0) {
                take(chain.back().second, std::move(chain.back().first));
            }
        }
    };
    for (const auto& [path, number] : numbers) {
        unwind_to(std::ranges::mismatch(prefix, path).in1 - prefix.begin());
        while (prefix.size() < path.size()) {
            prefix.push_back(path[prefix.size()]);
            Value next = extend(prefix, chain.empty() ? nullptr : &chain.back().first);
            chain.emplace_back(std::move(next), -1);
        }
        chain.back().second = number;
    }
    unwind_to(0);
}

}  // namespace detail

/// A list of distinct paths. Each is named by its edge types and directions, as in "~writes/cites".
class RelationPaths {
public:
    RelationPaths(Schema schema, std::vector<RelationPath> paths)
        : schema_(std::move(schema)), paths_(std::move(paths)) {
        std::set<RelationPath> seen;
        for (Index n = 0; n < size(); ++n) {
            RelationPath& path = paths_[n];
            detail::require(!path.empty(), "a relation path needs at least one step");
            for (Step& step : path) {
                step.reversed = step.reversed && !schema_.type_of(step).symmetric;
                detail::require(!step.reversed || !schema_.type_of(step).one_way, "the edge type '",
                                schema_.type_of(step).name,
                                "' is one-way, so no path can follow it in reverse");
            }
            for (std::size_t k = 1; k < path.size(); ++k) {
                const Index reached = schema_.to(path[k - 1]);
                if (reached != schema_.from(path[k])) {
                    detail::fail("relation '", name(n), "': '", schema_.name(path[k]),
                                 "' does not start at '", schema_.vertex_types()[reached],
                                 "', where the step before it ends");
                }
            }
            if (!seen.insert(path).second) {
                detail::fail("relation '", name(n), "' is listed twice");
            }
        }
    }

    [[nodiscard]] const Schema& schema() const { return schema_; }
    [[nodiscard]] Index size() const { return std::ssize(paths_); }

    [[nodiscard]] const RelationPath& operator[](Index n) const {
        detail::require_in_range(n, size(), "relation");
        return paths_[n];
    }

    /// The vertex types of the rows and of the columns.
    [[nodiscard]] Index from(Index n) const { return schema_.from((*this)[n].front()); }
    [[nodiscard]] Index to(Index n) const { return schema_.to((*this)[n].back()); }

    [[nodiscard]] std::string name(Index n) const { return detail::path_name(schema_, (*this)[n]); }
    [[nodiscard]] std::vector<std::string> names() const {
        std::vector<std::string> all;
        all.reserve(paths_.size());
        for (Index n = 0; n < size(); ++n) {
            all.push_back(name(n));
        }
        return all;
    }

    /// The steps of the longest.
    [[nodiscard]] Index order() const {
        Index most = 0;
        for (const RelationPath& path : paths_) {
            most = std::max(most, std::ssize(path));
        }
        return most;
    }

    bool operator==(const RelationPaths&) const = default;

private:
    Schema schema_;
    std::vector<RelationPath> paths_;
};

/// The paths with these names, such as the meta-path {"writes/~writes"}.
inline RelationPaths named_paths(const Schema& schema, const std::vector<std::string>& names) {
    std::vector<RelationPath> paths;
    for (const std::string_view name : names) {
        RelationPath& path = paths.emplace_back();
        for (std::size_t start = 0; start <= name.size();) {
            const std::string_view step = name.substr(start, name.find('/', start) - start);
            const bool reversed = step.starts_with('~');
            path.push_back({schema.edge_type(step.substr(reversed ? 1 : 0)), reversed});
            start += step.size() + 1;
        }
    }
    return {schema, std::move(paths)};
}

}  // namespace hgnn
