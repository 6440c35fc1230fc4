// The part of an edited graph that the answers for some vertices depend on.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <optional>
#include <span>
#include <unordered_set>
#include <utility>
#include <vector>

#include "hgnn/graph/derive_features.hpp"
#include "hgnn/run/detail/graph_edits.hpp"

namespace hgnn::detail {

/// As GraphEdits::graph_of takes it.
struct Vicinity {
    VerticesByType kept;
    VerticesByType inner;
    Index size = 0;  ///< of `kept`
};

/// Goes outwards from some vertices a ring at a time, and adds what it meets to a Vicinity.
class Rings {
public:
    Rings(const GraphEdits& edits, Vicinity& vicinity) : edits_(edits), vicinity_(vicinity) {}

    [[nodiscard]] const std::vector<TypedVertex>& ring() const { return ring_; }

    void meet(TypedVertex one) {
        if (met_.insert(static_cast<std::uint64_t>(one.type) << 32U | one.vertex).second) {
            ring_.push_back(one);
            vicinity_.kept[one.type].push_back(one.vertex);
            ++vicinity_.size;
        }
    }

    /// False once the vicinity has more than `most` vertices.
    bool advance(Index most) {
        const Schema& schema = edits_.schema();
        const std::vector<Step> steps = schema.steps();
        for (const TypedVertex one : std::exchange(ring_, {})) {
            vicinity_.inner[one.type].push_back(one.vertex);
            for (const Step step : steps) {
                if (schema.from(step) == one.type && vicinity_.size <= most) {
                    edits_.for_each_neighbor(step, one.vertex, [&](Vertex other, double) {
                        meet({schema.to(step), other});
                    });
                }
            }
        }
        return vicinity_.size <= most;
    }

private:
    const GraphEdits& edits_;
    Vicinity& vicinity_;
    std::unordered_set<std::uint64_t> met_;
    std::vector<TypedVertex> ring_;
};

/// All within `reach` steps of the vertices, and for one that lacks features, all as far as the
/// nearest that have them. has_vector(type, vertex) says whether PartialFeatures starts with a
/// vector for it when it completes that type. Nothing if that is over `most` vertices, or if one
/// would get the mean of its whole type.
template <std::predicate<Index, TypedVertex> HasVector>
std::optional<Vicinity> find_vicinity(const GraphEdits& edits, Index type,
                                      std::span<const Vertex> vertices, Index reach, Index most,
                                      const HasVector& has_vector) {
    const Index types = edits.schema().vertex_type_count();
    Vicinity vicinity{VerticesByType(types), VerticesByType(types)};
    Rings read(edits, vicinity);
    for (const Vertex vertex : vertices) {
        read.meet({type, vertex});
    }
    // Even a model that follows no edge asks whether there is one, as evidence.
    for (Index step = 0; step < std::max<Index>(reach, 1); ++step) {
        if (!read.advance(most)) {
            return std::nullopt;
        }
    }
    const VerticesByType read_vertices = vicinity.kept;
    for (Index own = 0; own < types; ++own) {
        const auto gives = [&](TypedVertex one) { return has_vector(own, one); };
        for (const Vertex vertex : read_vertices[own]) {
            if (gives({own, vertex})) {
                continue;
            }
            Rings search(edits, vicinity);
            search.meet({own, vertex});
            for (int rings = 0; std::ranges::none_of(search.ring(), gives); ++rings) {
                if (rings == most_feature_rings || !search.advance(most)) {
                    return std::nullopt;
                }
            }
        }
    }
    for (auto* lists : {&vicinity.kept, &vicinity.inner}) {
        for (std::vector<Vertex>& list : *lists) {
            std::ranges::sort(list);
            list.erase(std::ranges::unique(list).begin(), list.end());
        }
    }
    return vicinity;
}

}  // namespace hgnn::detail
