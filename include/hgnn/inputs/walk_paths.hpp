// Chooses the relation paths along which `walks` ranks candidates.
#pragma once

#include <algorithm>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include "hgnn/graph/link_graph.hpp"
#include "hgnn/relations/relation_paths.hpp"

namespace hgnn::detail {

/// Whether all the steps lead from one type to one type.
inline bool have_same_ends(const Schema& schema, std::span<const Step> steps) {
    return std::ranges::all_of(steps, [&](Step step) {
        return schema.from(step) == schema.from(steps[0]) && schema.to(step) == schema.to(steps[0]);
    });
}

inline bool has_trait(const Schema& schema, const RelationPath& path) {
    return std::ranges::any_of(path, [&](Step step) { return is_trait(schema.type_of(step)); });
}

/// A path follows the marks of one feature at most.
inline bool mixes_marks(const Schema& schema, const RelationPath& path, Step next) {
    return is_mark(schema.type_of(next)) && std::ranges::any_of(path, [&](Step step) {
               return step.edge_type != next.edge_type && is_mark(schema.type_of(step));
           });
}

/// The paths between the ends of `asked`, shortest first: all of each length up to `order`, while
/// they are few. A single step that is asked also gets its own zigzags of 3, 5, ... steps.
inline RelationPaths walk_paths(const Schema& schema, std::span<const Step> asked, Index order,
                                std::size_t longest_zigzag) {
    constexpr std::size_t usual = 32;
    constexpr std::size_t most = 128;
    require(!asked.empty() && have_same_ends(schema, asked),
            "`model` walks needs links between one pair of vertex types; use `model` nbfnet");
    const Index target = schema.to(asked[0]);
    std::vector<RelationPath> found;
    std::vector<RelationPath> through_traits;
    std::vector<RelationPath> open = {{}};
    for (Index length = 1; length <= order && open.size() <= most * usual; ++length) {
        std::vector<RelationPath> longer;
        std::vector<RelationPath> ending;
        for (const RelationPath& path : open) {
            for (const Step step : schema.steps()) {
                if (schema.from(step) ==
                        (path.empty() ? schema.from(asked[0]) : schema.to(path.back())) &&
                    !mixes_marks(schema, path, step)) {
                    longer.emplace_back(path).push_back(step);
                    // The asked step alone leads to what is known already.
                    if (schema.to(step) == target &&
                        (length > 1 || asked.size() > 1 || step != asked[0])) {
                        ending.push_back(longer.back());
                    }
                }
            }
        }
        // Those through traits are not counted, so that they take the place of no other.
        const auto is_through_trait = [&](const RelationPath& path) {
            return has_trait(schema, path);
        };
        std::ranges::copy_if(ending, std::back_inserter(through_traits), is_through_trait);
        std::erase_if(ending, is_through_trait);
        require<LimitError>(length > 1 || ending.size() <= most, "`model` walks follows at most ",
                            most, " paths, and this graph has ", ending.size(),
                            " of one step; use `model` nbfnet");
        if (found.size() + ending.size() > (found.empty() ? most : usual)) {
            break;
        }
        found.insert(found.end(), ending.begin(), ending.end());
        open = std::move(longer);
    }
    through_traits.resize(std::min(through_traits.size(), usual));
    found.insert(found.end(), through_traits.begin(), through_traits.end());
    RelationPath zigzag = {asked[0]};
    while (asked.size() == 1 && !schema.type_of(asked[0]).one_way &&
           zigzag.size() < longest_zigzag) {
        zigzag.insert(zigzag.end(), {opposite(schema, asked[0]), asked[0]});
        if (std::ranges::find(found, zigzag) == found.end()) {
            found.push_back(zigzag);
        }
    }
    return {schema, std::move(found)};
}

/// Whether a walk along `path` ends at a new link for the query. The search is depth first, so it
/// usually stops after a few edges.
template <Real Scalar>
bool reaches_new_link(const LinkGraph<Scalar>& graph, const LinkQuery& query,
                      const RelationPath& path) {
    std::set<std::pair<std::size_t, Vertex>> seen;
    std::vector<std::span<const Vertex>> untried = {graph.graph().edges(path[0]).row(query.vertex)};
    while (!untried.empty()) {
        if (untried.back().empty()) {
            untried.pop_back();
            continue;
        }
        const Vertex next = untried.back().front();
        untried.back() = untried.back().subspan(1);
        const std::size_t taken = untried.size();
        if (taken == path.size()) {
            if (graph.is_open(query, next)) {
                return true;
            }
        } else if (seen.emplace(taken, next).second) {
            untried.push_back(graph.graph().edges(path[taken]).row(next));
        }
    }
    return false;
}

}  // namespace hgnn::detail
