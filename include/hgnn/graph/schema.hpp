// The named vertex and edge types of a heterogeneous graph.
#pragma once

#include <algorithm>
#include <compare>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hgnn/core/error.hpp"
#include "hgnn/core/matrix.hpp"

namespace hgnn {

struct EdgeType {
    std::string name{};
    Index from = 0;  ///< a vertex type
    Index to = 0;
    /// An edge holds both ways, so the type gives one first-order relation and not two.
    bool symmetric = false;
    bool one_way = false;  ///< it is followed only from `from` to `to`

    bool operator==(const EdgeType&) const = default;
};

/// A first-order relation: an edge type, followed along or against its direction.
struct Step {
    Index edge_type = 0;
    bool reversed = false;

    auto operator<=>(const Step&) const = default;
};

/// Types are numbered in the order in which they are added.
class Schema {
public:
    /// Returns the type's number, which is the old one if the name is known.
    Index add_vertex_type(std::string_view name) {
        detail::require(!name.empty(), "a vertex type needs a name");
        if (!has_vertex_type(name)) {
            vertex_types_.emplace_back(name);
        }
        return vertex_type(name);
    }

    /// Returns the type's number. Adding the same type again changes nothing.
    Index add_edge_type(const EdgeType& type) {
        // Relations are named like "~writes/cites", which must read in only one way.
        detail::require(
            !type.name.empty() && type.name[0] != '~' && type.name.find('/') == std::string::npos,
            "edge type '", type.name, "': a name must not be empty, start with '~' or contain '/'");
        detail::require_in_range(type.from, vertex_type_count(), "vertex type");
        detail::require_in_range(type.to, vertex_type_count(), "vertex type");
        detail::require(!type.symmetric || type.from == type.to, "edge type '", type.name,
                        "' cannot be symmetric: it joins two vertex types, '",
                        vertex_types_[type.from], "' and '", vertex_types_[type.to], "'");
        detail::require(!type.symmetric || !type.one_way, "edge type '", type.name,
                        "' cannot be both symmetric and without a reverse");
        if (!has_edge_type(type.name)) {
            edge_types_.push_back(type);
        }
        const Index number = edge_type(type.name);
        detail::require(edge_types_[number] == type, "edge type '", type.name,
                        "' is declared twice, with different ends or symmetry");
        return number;
    }

    [[nodiscard]] const std::vector<std::string>& vertex_types() const { return vertex_types_; }
    [[nodiscard]] const std::vector<EdgeType>& edge_types() const { return edge_types_; }
    [[nodiscard]] Index vertex_type_count() const { return std::ssize(vertex_types_); }
    [[nodiscard]] Index edge_type_count() const { return std::ssize(edge_types_); }

    [[nodiscard]] bool has_vertex_type(std::string_view name) const {
        return std::ranges::find(vertex_types_, name) != vertex_types_.end();
    }
    [[nodiscard]] bool has_edge_type(std::string_view name) const {
        return std::ranges::find(edge_types_, name, &EdgeType::name) != edge_types_.end();
    }

    [[nodiscard]] Index vertex_type(std::string_view name) const {
        if (!has_vertex_type(name)) {
            detail::fail("unknown vertex type '", name, "'; the types are ",
                         detail::join(vertex_types_));
        }
        return std::ranges::find(vertex_types_, name) - vertex_types_.begin();
    }
    [[nodiscard]] Index edge_type(std::string_view name) const {
        if (!has_edge_type(name)) {
            std::vector<std::string> names(edge_types_.size());
            std::ranges::transform(edge_types_, names.begin(), &EdgeType::name);
            detail::fail("unknown edge type '", name, "'; the types are ", detail::join(names));
        }
        return std::ranges::find(edge_types_, name, &EdgeType::name) - edge_types_.begin();
    }

    /// Every first-order relation: each edge type, and then its reverse unless it is symmetric
    /// or one-way.
    [[nodiscard]] std::vector<Step> steps() const {
        std::vector<Step> all;
        for (Index type = 0; type < edge_type_count(); ++type) {
            all.push_back({type, false});
            if (!edge_types_[type].symmetric && !edge_types_[type].one_way) {
                all.push_back({type, true});
            }
        }
        return all;
    }

    [[nodiscard]] const EdgeType& type_of(Step step) const {
        detail::require_in_range(step.edge_type, edge_type_count(), "edge type");
        return edge_types_[step.edge_type];
    }
    [[nodiscard]] Index from(Step step) const {
        return step.reversed ? type_of(step).to : type_of(step).from;
    }
    [[nodiscard]] Index to(Step step) const { return from({step.edge_type, !step.reversed}); }

    /// "writes", or "~writes" against the direction.
    [[nodiscard]] std::string name(Step step) const {
        return detail::concat(step.reversed ? "~" : "", type_of(step).name);
    }

    bool operator==(const Schema&) const = default;

private:
    std::vector<std::string> vertex_types_;
    std::vector<EdgeType> edge_types_;
};

namespace detail {

/// A relation as an edge type can be named, since / and a leading ~ have a meaning in paths.
inline std::string edge_type_name(std::string_view relation) {
    std::string name(relation);
    std::ranges::replace(name, '/', ':');
    if (name.starts_with('~')) {
        name[0] = '_';
    }
    return name;
}

/// The name of a relation between two types, where it also holds between others.
inline std::string qualified_name(const Schema& schema, const EdgeType& type) {
    return edge_type_name(concat(schema.vertex_types()[type.from], ".", type.name, ".",
                                 schema.vertex_types()[type.to]));
}

/// The edge type of `trained` that is `type` of `given`. A relation from a column has its ends in
/// its name only where it joins several pairs of types, which may be so on one side alone.
inline std::optional<Index> same_edge_type(const Schema& trained, const Schema& given,
                                           const EdgeType& type) {
    std::optional<Index> found;
    for (Index number = 0; number < trained.edge_type_count(); ++number) {
        const EdgeType& own = trained.edge_types()[number];
        if (trained.vertex_types()[own.from] != given.vertex_types()[type.from] ||
            trained.vertex_types()[own.to] != given.vertex_types()[type.to]) {
            continue;
        }
        if (own.name == type.name) {
            return number;
        }
        if (own.name == qualified_name(given, type) || type.name == qualified_name(trained, own)) {
            found = number;
        }
    }
    return found;
}

}  // namespace detail
}  // namespace hgnn
